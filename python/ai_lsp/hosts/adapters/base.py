"""What an adapter says about its host, and the reading of payloads that all hosts share."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ai_lsp.domain.errors import InputError
from ai_lsp.hosts.events import REFUSED_STOP, Action, Answer, HookCall, HookEvent

Json = dict[str, Any]
Tool = Callable[[Any], Action]

COMMENTS, BYTE_ORDER_MARK = "comments", "a byte order mark"

# Hosts let an edit through when a hook is late, so this exceeds every deadline of ours.
HOST_SECONDS = 120


class Host(NamedTuple):
    """Describes one coding agent.

    `entry` makes one item of the settings' `hooks.EVENT`, from a command and a tool matcher.
    A host without one loads a plugin instead. `normalize` gives a payload the standard field names.
    `preface` is printed before the reply.
    """

    name: str
    title: str
    settings_file: str
    events: Mapping[str, HookEvent]
    tools: Mapping[str, Tool]
    reply: Callable[[HookEvent, Answer], Json | None]
    entry: Callable[[str, str], Json] | None
    next_step: str
    normalize: Callable[[Json], Json] = dict
    preface: Callable[[Answer], str] = lambda answer: ""
    required_settings: Mapping[str, object] = {}
    unsupported_syntax: tuple[str, ...] = ()  # With these, it ignores the whole file of settings.
    project_variable: str = ""
    personal_file: str = ""  # A file of hooks that holds nothing of the team's.
    follows_shell: bool = False  # Its hooks run in whatever folder its shell has entered.
    reports_reads: bool = True

    def event_of(self, payload: Json) -> HookEvent | None:
        """The event that a payload names; None if we do not handle it."""
        name = text(payload, "hook_event_name").lower()
        if not (name.isascii() and name.replace(".", "_").isidentifier()):
            raise InputError(f"The hook's input names no event: {name!r}.")
        return next((event for key, event in self.events.items() if key.lower() == name), None)

    def read_call(self, event: HookEvent, payload: Json) -> HookCall:
        is_follow_up = bool(payload.get("stop_hook_active")) or (
            REFUSED_STOP in str(payload.get("prompt"))
        )
        session, folder = str(payload.get("session_id") or ""), text(payload, "cwd", default="")
        return HookCall(
            self.name, event, session, folder, self._action(event, payload), is_follow_up
        )

    def _action(self, event: HookEvent, payload: Json) -> Action:
        if event not in (HookEvent.BEFORE_TOOL, HookEvent.AFTER_TOOL):
            return Action()
        if (tool := self.tools.get(text(payload, "tool_name"))) is None:
            return Action()
        arguments = payload.get("tool_input")
        if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
            arguments = parse(arguments)
        return tool(arguments)


def parse(source: str) -> Json:
    try:
        payload = json.loads(source)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The hook's input is not JSON: {error}.") from error
    if not isinstance(payload, dict):
        raise InputError("The hook's input is not a JSON object.")
    return payload


def text(fields: object, *names: str, default: str | None = None) -> str:
    """The first of these fields that is present, which must be a string."""
    given = fields if isinstance(fields, dict) else {}
    value = next((given[name] for name in names if given.get(name) is not None), default)
    if not isinstance(value, str):
        raise InputError(f"The hook's input has no text in `{names[0]}`.")
    return value


def nested_entry(command: str, matcher: str, timeout: int = HOST_SECONDS) -> Json:
    hook = {"type": "command", "command": command, "timeout": timeout}
    return {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}


def non_empty(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}
