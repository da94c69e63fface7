"""Context agents: they report on the cursor's surroundings and never change text."""
