"""`ai-lsp hook`: what a connected agent runs around each of its steps."""

import sys
from argparse import ArgumentParser, Namespace

from ai_lsp.cli.exits import Exit
from ai_lsp.domain.errors import InputError
from ai_lsp.hosts.adapters import HOSTS
from ai_lsp.hosts.hook import respond


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=HOSTS, help="the agent whose payload is on standard input")


def run(arguments: Namespace) -> Exit:
    if sys.stdin.isatty():
        raise InputError(f"Agents run this command. Try `ai-lsp connect {arguments.host}`.")
    if reply := respond(HOSTS[arguments.host], sys.stdin.buffer.read()):
        print(reply)
    return Exit.OK
