"""One small description for each kind of language server, and the table that picks one."""
