"""Finds the command that was called and turns its result into an exit status.

Each command is a module with `configure(parser)` and `run(arguments)`, which may be async.
"""

import argparse
import contextlib
import gc
import io
import sys
from importlib import import_module

from ai_lsp import __version__
from ai_lsp.cli.output import Exit
from ai_lsp.domain.errors import AiLspError, InputError
from ai_lsp.system.folders import undo_folder
from ai_lsp.system.platforms import ignore_programs_in_current_folder

COMMANDS = {
    "serve": "run the language server on stdio",
    "complete": "print one checked suggestion",
    "replay": "fit and check recorded model outputs",
    "gate": "judge a change without writing it",
    "probe": "show a file's structure, and a symbol's contract and callers",
    "verify": "check the work tree against a commit",
    "next": "list the edits that should follow the uncommitted change",
    "approve": "let one held change through, once",
    "connect": "put the gate in front of a coding agent",
    "hook": "answer one event of a connected agent",
    "mcp": "offer the gate to an agent as an MCP server",
    "task": "have a model repair or build something, verified, in a copy",
    "setup": "download the model and the checkers",
    "doctor": "say what works, what does not, and how to mend it",
}


def run(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # What a command imports lives for good, so searching it for garbage only delays the start.
    gc.disable()
    parser = _parser(argv)
    gc.freeze()
    gc.enable()
    arguments = parser.parse_args(argv)
    ignore_programs_in_current_folder()
    try:
        _undo_killed_tasks()
        status = arguments.run(arguments)
        if not isinstance(status, int):
            import asyncio

            status = asyncio.run(status)
        return int(status)
    except AiLspError as error:
        print(f"ai-lsp: {error}", file=sys.stderr)
        return Exit.WRONG_CALL if isinstance(error, InputError) else Exit.FAILED
    except RecursionError:
        print("ai-lsp: A file is nested too deeply to be read.", file=sys.stderr)
        return Exit.FAILED
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        return Exit.FAILED


def _undo_killed_tasks() -> None:
    with contextlib.suppress(OSError):
        if any(file.suffix == ".json" for file in undo_folder().iterdir()):
            from ai_lsp.task.apply import undo_killed

            for message in undo_killed():
                print(f"ai-lsp: {message}", file=sys.stderr)


def _parser(argv: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ai-lsp", description="A real language server between every model and your code."
    )
    parser.add_argument("--version", action="version", version=f"ai-lsp {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if argv[:1] == [name]:
            module = import_module(f"ai_lsp.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser
