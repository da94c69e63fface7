"""The text of hosts' settings files. Nothing here reads or writes one."""
