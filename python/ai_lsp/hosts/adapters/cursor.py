"""Cursor. It takes an empty reply for a broken one, and has no way to show a note at a stop."""

import re
from pathlib import PurePath

from ai_lsp.hosts.adapters import tools
from ai_lsp.hosts.adapters.base import HOST_SECONDS, Host, Json, filled
from ai_lsp.hosts.events import Answer, Moment


def _unify(payload: Json) -> Json:
    usual = payload | {
        "cwd": _root(payload) or payload.get("cwd"),
        "session_id": payload.get("conversation_id"),
        "stop_hook_active": payload.get("loop_count"),
    }
    if payload.get("hook_event_name") == "beforeReadFile":
        usual |= {"tool_name": "Read", "tool_input": payload}
    if payload.get("status") in ("aborted", "error"):
        usual["hook_event_name"] = "interrupted"  # A follow-up would restart what the user ended.
    return usual


def _root(payload: Json) -> str:
    """Of a window's folders, the one that has the file in question, else the first."""
    listed = payload.get("workspace_roots")
    # On Windows a folder is written /c:/folder.
    roots = [
        re.sub(r"^/(?=[A-Za-z]:)", "", root)
        for root in (listed if isinstance(listed, list) else ())
        if isinstance(root, str)
    ]
    files = map(PurePath, tools.read(payload.get("tool_input", payload)).reads)
    enclosing = [root for file in files for root in roots if file.is_relative_to(root)]
    return next(iter(enclosing or roots), "")


def _reply(moment: Moment, answer: Answer) -> Json:
    if moment is Moment.STOP:
        return filled(followup_message=answer.refusal, user_message=answer.notice)
    if moment is Moment.PROMPT:
        return {"continue": True}
    if answer.refusal:
        # Versions differ in which of the two reaches the model.
        return {
            "permission": "deny",
            "user_message": answer.refusal,
            "agent_message": answer.refusal,
        }
    return filled(additional_context=answer.advice, user_message=answer.notice)


HOST = Host(
    name="cursor",
    title="Cursor",
    settings_file=".cursor/hooks.json",
    events={
        "sessionStart": Moment.START,
        "beforeSubmitPrompt": Moment.PROMPT,
        "preToolUse": Moment.BEFORE_TOOL,
        "postToolUse": Moment.AFTER_TOOL,
        "beforeReadFile": Moment.BEFORE_TOOL,
        "stop": Moment.STOP,
    },
    tools={
        **dict.fromkeys(("Write", "StrReplace", "Edit", "ApplyPatch"), tools.any_edit),
        "Delete": tools.delete,
        "Read": tools.read,
        "Shell": tools.shell,
    },
    reply=_reply,
    entry=lambda command, matcher: filled(command=command, matcher=matcher, timeout=HOST_SECONDS),
    next_step="Start a new chat in Cursor.",
    unify=_unify,
    required_settings={"version": 1},
)
