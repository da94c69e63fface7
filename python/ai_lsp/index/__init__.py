"""What the workspace defines, imports and says, kept in memory and up to date."""
