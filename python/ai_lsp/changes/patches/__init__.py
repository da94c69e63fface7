"""The patch formats that we read: the unified diff, and that of Codex."""
