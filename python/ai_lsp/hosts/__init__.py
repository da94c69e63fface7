"""The gate for other coding agents, called hosts: their hooks, and MCP.

A hook's own process (`hook`, `events`, `adapters`) loads only the standard library. It turns a
host's payload into a `HookCall`, which `handler` answers in the daemon.
"""
