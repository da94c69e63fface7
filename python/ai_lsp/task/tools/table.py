"""Describes the tools to the model, and checks its calls against that description."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ai_lsp.domain.errors import InputError
from ai_lsp.models.chat import Tool, ToolCall
from ai_lsp.task.tools import editing, reading, running
from ai_lsp.task.wording import one_line

_TEXT = {"type": "string"}
_NUMBER = {"type": "integer"}
_STATUS = {"type": "string", "enum": ["complete", "partial", "blocked"]}


@dataclass(frozen=True)
class ToolSpec:
    """A tool. `perform` takes the session and the arguments, and raises `AiLspError` to fail."""

    description: str
    perform: Callable[..., Awaitable[str]] | None
    required: Mapping[str, Mapping[str, Any]]
    optional: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    gathers_evidence: bool = True


TOOL_SPECS = {
    "read_file": ToolSpec(
        "Shows a file's text. A long file comes in parts: `line` is where to begin.",
        reading.read_file,
        {"path": _TEXT},
        {"line": _NUMBER},
    ),
    "search": ToolSpec(
        "Finds the project's lines that contain a text, or else match it as a regular expression.",
        reading.search,
        {"query": _TEXT},
    ),
    "list_files": ToolSpec(
        "Lists the files below a folder; `.` is the project.",
        reading.list_files,
        {},
        {"path": _TEXT},
    ),
    "probe": ToolSpec(
        "Asks the language server for a file's outline and errors and, given a line and a column "
        "(both start at 1), for that symbol's signature and callers.",
        reading.probe,
        {"path": _TEXT},
        {"line": _NUMBER, "column": _NUMBER},
    ),
    "edit": ToolSpec(
        "Replaces `old`, which must occur exactly once in the file, with `new`.",
        editing.edit,
        {"path": _TEXT, "old": _TEXT, "new": _TEXT},
        gathers_evidence=False,
    ),
    "write_file": ToolSpec(
        "Creates a file, or replaces all of its text.",
        editing.write_file,
        {"path": _TEXT, "content": _TEXT},
        gathers_evidence=False,
    ),
    "run": ToolSpec(
        "Runs one allowed program with no shell, in the project's root or in a `folder` below it.",
        running.run,
        {"command": _TEXT},
        {"folder": _TEXT},
    ),
    "finish": ToolSpec(
        "Ends the work. `complete` is a claim, which is then verified.",
        None,
        {"completion_status": _STATUS, "summary": _TEXT},
        gathers_evidence=False,
    ),
}

TOOLS = tuple(
    Tool(
        name,
        each.description,
        {
            "type": "object",
            "properties": {**each.required, **each.optional},
            "required": list(each.required),
        },
    )
    for name, each in TOOL_SPECS.items()
)


def arguments_of(call: ToolCall) -> dict[str, Any]:
    """The call's known arguments. Anything amiss is an `InputError` that says how to call it."""
    if (spec := TOOL_SPECS.get(call.name)) is None:
        known = ", ".join(TOOL_SPECS)
        raise InputError(f"There is no tool `{one_line(call.name, 40)}`. The tools are {known}.")
    schemas = {**spec.required, **spec.optional}
    usage = f"Call {call.name} with a JSON object that has {', '.join(schemas)}."
    try:
        given = json.loads(call.arguments or "{}", strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The arguments are not valid JSON ({error}). {usage}") from error
    if not isinstance(given, dict):
        raise InputError(usage)
    if missing := [name for name in spec.required if given.get(name) is None]:
        raise InputError(f"`{missing[0]}` is missing. {usage}")
    present = (name for name in schemas if given.get(name) is not None)
    return {name: _checked(name, given[name], schemas[name]) for name in present}


def _checked(name: str, value: object, schema: Mapping[str, Any]) -> str | int:
    if schema is _NUMBER:
        if not (digits := str(value)).isdecimal() or len(digits) > 9:
            raise InputError(f"`{name}` must be a whole number.")
        return int(digits)
    if not isinstance(value, str) or "\0" in value or _has_lone_surrogate(value):
        raise InputError(f"`{name}` must be a string of text.")
    if value not in schema.get("enum", [value]):
        raise InputError(f"`{name}` must be one of {', '.join(schema['enum'])}.")
    return value


def _has_lone_surrogate(text: str) -> bool:
    return text.encode(errors="replace").decode() != text
