"""Changes to files: differences, patch formats, replacements, and the git baseline."""
