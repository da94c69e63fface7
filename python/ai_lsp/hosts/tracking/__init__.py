"""Tracks what an agent changes on disk from a prompt to its stop. It runs in the daemon."""
