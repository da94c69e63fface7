"""Works out what a tool call would make of the files, without writing them."""
