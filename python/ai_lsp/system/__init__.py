"""Files, folders and child processes, alike on every operating system."""
