"""A small shop, and each host's payloads and replies as its program or its manual has them."""

import contextlib
import json
import time
from typing import NamedTuple

import psutil

from ai_lsp.daemon.address import folder_for, read_address
from tests.support.command import ai_lsp
from tests.support.projects import python_project

SHOP = {
    "prices.py": "def total(amount: int) -> int:\n    return amount * 2\n",
    "cart.py": "from prices import total\n\nDUE = total(3)\n",
    "notes.md": "Keep this.\n",
}
BODY = "    return amount * 2"
BROKEN = (BODY, "    return amount.rate_of_tax")
MENDED = (BODY, "    return amount * 3")
NEW_SIGNATURE = ("def total(amount: int) -> int:", "def total(amount: int, fee: int) -> int:")
NEW_CALL = ("DUE = total(3)", "DUE = total(3, 1)")


def shop(folder, files=None):
    return python_project(folder / "the shop", SHOP | (files or {}))


def stop_daemon(root):
    if address := read_address(folder_for(root)):
        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(address.pid).terminate()
        wait_until(lambda: not is_running(address.pid))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise TimeoutError


def run_hook(host, payload, cwd=None, env=None):
    stdin = payload if isinstance(payload, str) else json.dumps(payload)
    result = ai_lsp("hook", host, stdin=stdin, cwd=cwd, env=env)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout or "null")


class Dialect(NamedTuple):
    """`events` are the names of a prompt, a tool's start and end, and a stop.

    The last three are where a reply has each text, as keys with dots between them.
    """

    hook: str
    events: tuple
    envelope: object
    replace: object
    denial: str
    advice: str
    refused_stop: str

    def payload(self, step, root, tool=None, **fields):
        event = self.events[["prompt", "before", "after", "stop"].index(step)]
        return {**self.envelope(event, str(root), *(tool or (None, None))), **fields}


def field_at(reply, keys):
    for key in keys.split("."):
        reply = (reply or {}).get(key)
    return reply


def _usual(**extra):
    def envelope(event, cwd, tool, arguments):
        call = {"tool_name": tool, "tool_input": arguments} if tool else {}
        return {"hook_event_name": event, "session_id": "one", "cwd": cwd, **call, **extra}

    return envelope


def _cursor(event, cwd, tool, arguments):
    call = {"tool_name": tool, "tool_input": arguments} if tool else {}
    common = {"conversation_id": "one", "workspace_roots": [cwd], "cursor_version": "3.19.7"}
    return {"hook_event_name": event, **common, **call}


def _copilot_camel_case(event, cwd, tool, arguments):
    call = {"toolName": tool, "toolArgs": json.dumps(arguments)} if tool else {}
    return {"sessionId": "one", "timestamp": 1, "cwd": cwd, **call, **event}


def _vs_code(event, cwd, tool, arguments):
    call = {"tool_name": tool, "tool_input": arguments} if tool else {}
    return {"hookEventName": event, "sessionId": "one", "timestamp": "2026", "cwd": cwd, **call}


def _opencode(event, cwd, tool, arguments):
    call = {"tool": tool, "args": arguments} if tool else {}
    return {"hook_event_name": event, "session_id": "one", "cwd": cwd, **call}


def _tool(name, *keys):
    return lambda *values: (name, dict(zip(keys, map(str, values), strict=True)))


def _patch(path, old, new):
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
    return "apply_patch", {"command": patch}


def _whole_file(path, old, new):
    return "Write", {"file_path": str(path), "content": path.read_text().replace(old, new)}


_EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_SNAKE = ("file_path", "old_string", "new_string")
_CAMEL = ("filePath", "oldString", "newString")
_NESTED = ("hookSpecificOutput.permissionDecisionReason", "hookSpecificOutput.additionalContext")
_FLAT = ("permissionDecisionReason", "additionalContext", "reason")
_COPILOT_EDIT = ("path", "old_str", "new_str")

DIALECTS = {
    "claude": Dialect("claude", _EVENTS, _usual(), _tool("Edit", *_SNAKE), *_NESTED, "reason"),
    "codex": Dialect("codex", _EVENTS, _usual(turn_id="1"), _patch, *_NESTED, "reason"),
    "gemini": Dialect(
        "gemini",
        ("BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
        _usual(timestamp="2026"),
        _tool("replace", *_SNAKE),
        *("reason", _NESTED[1], "reason"),
    ),
    "copilot": Dialect(
        "copilot", _EVENTS, _usual(timestamp="2026"), _tool("Edit", *_COPILOT_EDIT), *_FLAT
    ),
    "copilot in camel case": Dialect(
        "copilot",
        ({"prompt": "Go."}, {}, {"toolResult": {}}, {"stopReason": "end_turn"}),
        _copilot_camel_case,
        _tool("edit", *_COPILOT_EDIT),
        *_FLAT,
    ),
    "vs code": Dialect(
        "copilot",
        _EVENTS,
        _vs_code,
        _tool("replace_string_in_file", *_CAMEL),
        *(*_NESTED, "hookSpecificOutput.reason"),
    ),
    "cursor": Dialect(
        "cursor",
        ("beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"),
        _cursor,
        _whole_file,
        *("agent_message", "additional_context", "followup_message"),
    ),
    "opencode": Dialect(
        "opencode",
        ("chat.message", "tool.execute.before", "tool.execute.after", "session.idle"),
        _opencode,
        _tool("edit", *_CAMEL),
        *("refusal", "advice", "refusal"),
    ),
}
