"""Gemini CLI."""

from typing import Any

from ai_lsp.hosts.adapters import tools
from ai_lsp.hosts.adapters.base import (
    BYTE_ORDER_MARK,
    HOST_SECONDS,
    Host,
    Json,
    nested_entry,
    non_empty,
)
from ai_lsp.hosts.events import Action, Answer, HookEvent


def _reply(event: HookEvent, answer: Answer) -> Json | None:
    fields = non_empty(systemMessage=answer.notice)
    if answer.refusal:
        fields |= {"decision": "deny", "reason": answer.refusal}
    elif answer.advice:
        fields["hookSpecificOutput"] = {
            "hookEventName": "AfterTool",
            "additionalContext": answer.advice,
        }
    return fields or None


def _read_many(arguments: Any) -> Action:
    names = arguments.get("include") if isinstance(arguments, dict) else None
    return Action(reads=tuple(map(str, names)) if isinstance(names, list) else ())


HOST = Host(
    name="gemini",
    title="Gemini CLI",
    settings_file=".gemini/settings.json",
    events={
        "SessionStart": HookEvent.START,
        "BeforeAgent": HookEvent.PROMPT,
        "BeforeTool": HookEvent.BEFORE_TOOL,
        "AfterTool": HookEvent.AFTER_TOOL,
        "AfterAgent": HookEvent.STOP,
    },
    tools={
        "write_file": tools.write,
        "replace": tools.replace,
        "read_file": tools.read,
        "read_many_files": _read_many,
        "run_shell_command": tools.shell,
    },
    reply=_reply,
    entry=lambda command, matcher: nested_entry(command, matcher, timeout=HOST_SECONDS * 1000),
    next_step="Start Gemini CLI in this folder and trust the folder. "
    "Until then Gemini CLI does not run its hooks.",
    project_variable="GEMINI_PROJECT_DIR",
    unsupported_syntax=(BYTE_ORDER_MARK,),
)
