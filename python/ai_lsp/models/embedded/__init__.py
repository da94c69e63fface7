"""The model that runs on this machine: its download, its engine and its prompts."""
