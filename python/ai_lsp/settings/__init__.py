"""One typed schema of settings, and which source may set what."""
