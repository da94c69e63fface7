"""Cursor. It takes an empty reply for a broken one, and has no way to show a note at a stop."""

import codecs
import contextlib
import re
import time
from pathlib import Path, PurePath

from ai_lsp.hosts.adapters import tools
from ai_lsp.hosts.adapters.base import HOST_SECONDS, Host, Json, non_empty
from ai_lsp.hosts.events import Answer, HookEvent


def original_payload(received: bytes, folder: Path) -> bytes:
    """The payload as Cursor wrote it into a file in `folder`, or else as it was received.

    On Windows, Cursor pipes that file through PowerShell, which reads it in the ANSI code page.
    That garbles all but ASCII, and in some code pages loses the byte after it too.
    """
    received = received.removeprefix(codecs.BOM_UTF8).strip()
    if b'"cursor_version"' not in received or (received.isascii() and b"?" not in received):
        return received
    written = []
    for file in folder.glob("cursor-hook-payload-*.json"):
        with contextlib.suppress(OSError):  # Another hook's file is gone again.
            if (age := time.time() - file.stat().st_mtime) < HOST_SECONDS:
                written.append((age, file.read_bytes().strip()))
    return next((each for _, each in sorted(written) if _garbles_to(each, received)), received)


def _garbles_to(original: bytes, received: bytes) -> bool:
    first, *others = re.split(rb"[\x80-\xff]+.", original)
    if not others:
        return original == received
    position = len(first)
    for intact in others:
        if (found := received.find(intact, position)) < 0:
            return False
        position = found + len(intact)
    return received.startswith(first) and received.endswith(others[-1])


def _normalize(payload: Json) -> Json:
    standard = payload | {
        "cwd": _root(payload) or payload.get("cwd"),
        "session_id": payload.get("conversation_id"),
        "stop_hook_active": payload.get("loop_count"),
    }
    if payload.get("hook_event_name") == "beforeReadFile":
        standard |= {"tool_name": "Read", "tool_input": payload}
    if payload.get("status") in ("aborted", "error"):
        standard["hook_event_name"] = (
            "interrupted"  # A follow-up would restart what the user ended.
        )
    return standard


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


def _reply(event: HookEvent, answer: Answer) -> Json:
    if event is HookEvent.STOP:
        return non_empty(followup_message=answer.refusal, user_message=answer.notice)
    if event is HookEvent.PROMPT:
        return {"continue": True}
    if answer.refusal:
        # Versions differ in which of the two reaches the model.
        return {
            "permission": "deny",
            "user_message": answer.refusal,
            "agent_message": answer.refusal,
        }
    return non_empty(additional_context=answer.advice, user_message=answer.notice)


HOST = Host(
    name="cursor",
    title="Cursor",
    settings_file=".cursor/hooks.json",
    events={
        "sessionStart": HookEvent.START,
        "beforeSubmitPrompt": HookEvent.PROMPT,
        "preToolUse": HookEvent.BEFORE_TOOL,
        "postToolUse": HookEvent.AFTER_TOOL,
        "beforeReadFile": HookEvent.BEFORE_TOOL,
        "stop": HookEvent.STOP,
    },
    tools={
        **dict.fromkeys(("Write", "StrReplace", "Edit", "ApplyPatch"), tools.any_edit),
        "EditNotebook": tools.replace_in_cell,
        "Delete": tools.delete,
        "Read": tools.read,
        "Shell": tools.shell,
    },
    reply=_reply,
    entry=lambda command, matcher: non_empty(
        command=command, matcher=matcher, timeout=HOST_SECONDS
    ),
    next_step="Start a new chat in Cursor.",
    normalize=_normalize,
    required_settings={"version": 1},
)
