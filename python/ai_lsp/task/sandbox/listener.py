"""A script for inside the sandbox: `listener.py DESCRIPTOR PORTS COMMAND...`. See ports.py."""

import contextlib
import os
import socket
import sys


def main(descriptor: str, ports: str, *command: str) -> None:
    listeners = []
    for port in map(int, ports.split(",")):
        try:
            listeners.append(socket.create_server(("127.0.0.1", port)))
        except (OSError, OverflowError):
            sys.exit(f"Port {port} cannot be carried into the sandbox. Use one of 1024 to 65535.")
        with contextlib.suppress(OSError):
            listeners.append(socket.create_server(("::1", port), family=socket.AF_INET6))
    with socket.socket(fileno=int(descriptor)) as channel:
        if sys.platform != "win32":
            socket.send_fds(channel, [b"."], [listener.fileno() for listener in listeners])
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
