"""The gate for other coding agents, called hosts: their hooks, and MCP.

A hook's own process (`hook`, `events`, `adapters`) loads only the standard library. It turns a
host's payload into an event, which the daemon answers (`contract`).
"""
