"""`ai-lsp connect`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ai_lsp.cli.output import Exit
from ai_lsp.hosts.connect import TITLES, connect


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=TITLES, help="the agent that you start in this folder")
    parser.add_argument("--shared", action="store_true", help="write hooks that a team can commit")
    parser.add_argument("--remove", action="store_true", help="take the gate out again")


def run(arguments: Namespace) -> Exit:
    print(connect(arguments.host, Path.cwd(), remove=arguments.remove, shared=arguments.shared))
    return Exit.OK
