"""Runs a task's commands on the copy, within limits and, where the system can, isolated."""
