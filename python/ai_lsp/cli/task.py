"""`ai-lsp task`: steps go to standard error; the diff and the evidence go to standard output."""

import asyncio
import contextlib
import json
import signal
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ai_lsp.cli.arguments import add_model_flags, model_flags
from ai_lsp.cli.output import Exit, TerminalProgress
from ai_lsp.domain.errors import InputError
from ai_lsp.models.providers import chat_settings, create_chat_model, download_model, needs_download
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.closing import closing
from ai_lsp.system.workspace import display_path, find_root
from ai_lsp.task.apply import ApplyError, apply_changes
from ai_lsp.task.controller import Mode, Outcome, Status, run_task
from ai_lsp.task.wording import printable

_LIMITS = {
    "max_steps": "replies of the model",
    "max_tool_calls": "tool calls",
    "max_minutes": "minutes for the whole task",
    "max_tokens": "tokens read and written",
    "max_lines_changed": "lines added or removed",
    "max_files_changed": "files changed",
    "command_timeout": "seconds for one command",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("goal", metavar="GOAL", help="what to do, in your own words")
    parser.add_argument(
        "--mode", choices=[*map(str, Mode)], default="repair", help="default: repair"
    )
    parser.add_argument(
        "--apply", action="store_true", help="write a verified change to your files"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--allow-unsandboxed", action="store_true", help="go on where the machine has no sandbox"
    )
    add_model_flags(parser)
    limits = parser.add_argument_group("limits")
    for name, meaning in _LIMITS.items():
        limits.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=meaning)


async def run(arguments: Namespace) -> Exit:
    if not arguments.goal.strip():
        raise InputError("The goal is empty. Say what the task should do.")
    root = find_root(Path.cwd())
    settings = _settings(root, arguments)
    if needs_download(chosen := chat_settings(settings)):
        await download_model(chosen, TerminalProgress())

    async def allow_unsandboxed(warning: str) -> bool:
        return arguments.allow_unsandboxed or await _ask(warning)

    _cancel_when_terminated()
    async with closing(create_chat_model(settings)) as model:
        outcome = await run_task(
            root,
            arguments.goal,
            Mode(arguments.mode),
            settings,
            model,
            on_step=_say,
            allow_unsandboxed=allow_unsandboxed,
        )
    is_applied = arguments.apply and outcome.is_done and _apply(outcome, root)
    print(_as_json(outcome, root, is_applied) if arguments.json else _as_text(outcome, is_applied))
    if outcome.status is Status.CANCELLED:
        return Exit.INTERRUPTED
    return Exit.OK if outcome.is_done and is_applied == arguments.apply else Exit.FAILED


def _settings(root: Path, arguments: Namespace) -> Settings:
    flags = {f"task_{name}": value for name, value in model_flags(arguments).items()}
    flags |= {name: value for name in _LIMITS if (value := getattr(arguments, name)) is not None}
    settings = load_settings(root, flags=flags)
    if settings.task_provider == "none":
        raise InputError("No chat model is chosen. Pass --provider, or set task_provider.")
    return settings


async def _ask(warning: str) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        _say("There is no terminal to ask in. To run without a sandbox, pass --allow-unsandboxed.")
        return False
    # asyncio's own handlers would leave Ctrl-C and `kill` unanswered until the line is read.
    endings = (signal.SIGINT, signal.SIGTERM)
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in endings}
    try:
        print(f"{warning}\nGo on? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    except KeyboardInterrupt:
        raise asyncio.CancelledError from None
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _cancel_when_terminated() -> None:
    if task := asyncio.current_task():
        with contextlib.suppress(NotImplementedError):  # On Windows.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)


def _apply(outcome: Outcome, root: Path) -> bool:
    try:
        apply_changes(outcome.changes, root)
    except ApplyError as error:
        _say(f"ai-lsp: {error}")
        return False
    return True


def _as_text(outcome: Outcome, is_applied: bool) -> str:
    lines = [printable(_patch(outcome).replace("\r\n", "\n")), outcome.evidence]
    lines.append(f"Status: {outcome.status.upper()}")
    if outcome.patch_path:
        lines.append(f"Patch: {outcome.patch_path}")
    lines.append(f"Evidence: {outcome.evidence_path}")
    lines.append("The change is applied." if is_applied else "Your files are as they were.")
    return "\n".join(filter(None, lines))


def _as_json(outcome: Outcome, root: Path, is_applied: bool) -> str:
    return json.dumps(
        {
            "status": outcome.status,
            "summary": outcome.summary,
            "evidence": outcome.evidence,
            "files": [display_path(change.path, root) for change in outcome.changes],
            "diff": _patch(outcome),
            "applied": is_applied,
            "patch_path": outcome.patch_path and str(outcome.patch_path),
            "evidence_path": outcome.evidence_path and str(outcome.evidence_path),
        }
    )


def _patch(outcome: Outcome) -> str:
    return outcome.patch_path.read_bytes().decode(errors="replace") if outcome.patch_path else ""


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
