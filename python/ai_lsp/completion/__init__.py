"""Ghost text, from a cursor to a checked suggestion. It knows no editor. Start at `pipeline`."""
