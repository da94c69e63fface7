"""Copilot CLI and the agent in VS Code, which read the same settings file.

The CLI takes a reply's top-level fields and VS Code those in `hookSpecificOutput`, so a reply
has both. The CLI denies an edit at any exit status but 0.
"""

import json
import os

from ai_lsp.hosts.adapters import claude, tools
from ai_lsp.hosts.adapters.base import (
    BYTE_ORDER_MARK,
    COMMENTS,
    HOST_SECONDS,
    Host,
    Json,
    non_empty,
)
from ai_lsp.hosts.events import Answer, HookEvent

_STANDARD_FIELDS = {
    "hookEventName": "hook_event_name",
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
}
# The CLI's camelCase payloads do not name their event. The first field present tells it.
_EVENT_BY_FIELD = {
    "toolResult": "PostToolUse",
    "toolName": "PreToolUse",
    "stopReason": "Stop",
    "prompt": "UserPromptSubmit",
    "source": "SessionStart",
    "transcriptPath": "Stop",
}
_STANDARD_EVENTS = {"agentStop": "Stop", "userPromptSubmitted": "UserPromptSubmit"}
_EVENT_NAMES = {event: name for name, event in claude.EVENTS.items()}


def _normalize(payload: Json) -> Json:
    implied = next((name for field, name in _EVENT_BY_FIELD.items() if field in payload), None)
    standard = {_STANDARD_FIELDS.get(name, name): value for name, value in payload.items()}
    event = standard.get("hook_event_name", implied)
    return standard | {"hook_event_name": _STANDARD_EVENTS.get(str(event), event)}


def _reply(event: HookEvent, answer: Answer) -> Json | None:
    if not answer.refusal:
        fields = non_empty(additionalContext=answer.advice)
    elif event is HookEvent.BEFORE_TOOL:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    else:
        fields = {"decision": "block", "reason": answer.refusal}
    if fields:
        fields["hookSpecificOutput"] = {"hookEventName": _EVENT_NAMES[event], **fields}
    fields |= non_empty(systemMessage=answer.notice)
    return fields or None


def _progress_line(answer: Answer) -> str:
    """The CLI's only way to show the user something. VS Code could not parse it."""
    if not (answer.notice and os.environ.get("COPILOT_CLI")):
        return ""
    return json.dumps({"type": "progress", "message": answer.notice}) + "\n"


def _entry(command: str, matcher: str) -> Json:
    return non_empty(type="command", command=command, matcher=matcher, timeout=HOST_SECONDS)


HOST = Host(
    name="copilot",
    title="GitHub Copilot",
    settings_file=".github/hooks/ai-lsp.json",
    personal_file=".github/hooks/ai-lsp.json",
    events=claude.EVENTS,
    tools={
        # The CLI, which gives its tools Claude Code's names under these events.
        **dict.fromkeys(("Write", "create"), tools.write),
        **dict.fromkeys(("Edit", "edit", "str_replace_editor"), tools.any_edit),
        **dict.fromkeys(("Read", "view"), tools.read),
        **dict.fromkeys(("Bash", "bash", "powershell"), tools.shell),
        "apply_patch": tools.patch,
        # VS Code.
        "create_file": tools.write,
        "replace_string_in_file": tools.replace,
        "multi_replace_string_in_file": tools.replace_several,
        "insert_edit_into_file": tools.opaque,
        "edit_notebook_file": tools.edit_cell,
        "read_file": tools.read,
        "run_in_terminal": tools.shell,
    },
    reply=_reply,
    entry=_entry,
    next_step="Start a new chat in VS Code, or start Copilot CLI in this folder and trust it.",
    normalize=_normalize,
    preface=_progress_line,
    project_variable="COPILOT_PROJECT_DIR",
    required_settings={"version": 1},
    unsupported_syntax=(COMMENTS, BYTE_ORDER_MARK),
)
