"""What a change broke, and the checked edits that should follow it."""
