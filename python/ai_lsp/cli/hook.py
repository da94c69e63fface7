"""`ai-lsp hook`: what a connected agent runs around each of its steps."""

import os
import sys
from typing import TYPE_CHECKING, NoReturn

from ai_lsp.domain.errors import InputError
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.hook import respond

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace


def answer_and_exit(arguments: list[str]) -> None:
    """Ends the process, without the time that tidying up would take. Returns at a wrong call."""
    if len(arguments) == 1 and arguments[0] in HOSTS and not sys.stdin.isatty():
        reply = respond(HOSTS[arguments[0]], sys.stdin.buffer.read())
        print(reply, end="\n" if reply else "", flush=True)
        os._exit(0)


def configure(parser: "ArgumentParser") -> None:
    parser.add_argument("host", choices=HOSTS, help="the agent whose payload is on standard input")


def run(arguments: "Namespace") -> NoReturn:
    answer_and_exit([arguments.host])
    raise InputError(f"Agents run this command. Try `ai-lsp connect {arguments.host}`.")
