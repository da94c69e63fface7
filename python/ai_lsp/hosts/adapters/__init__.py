"""One adapter for each host: its events, tools, replies and settings file, as data."""
