"""Holds an agent to the gate from a prompt to its stop. All of this runs in the daemon."""
