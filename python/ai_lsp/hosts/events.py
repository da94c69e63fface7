"""A hook's call and its answer, in a form that is the same for every host."""

from enum import StrEnum
from typing import Any, Literal, NamedTuple

# Hosts send a refused stop back as a prompt. These words tell it from one of the user's.
REFUSED_STOP = "AI LSP: the work is not finished."


class HookEvent(StrEnum):
    """The point in an agent's turn at which a hook runs."""

    START = "start"
    PROMPT = "prompt"
    BEFORE_TOOL = "before"
    AFTER_TOOL = "after"
    STOP = "stop"


class Edit(NamedTuple):
    """One edit of a tool call.

    `new` is the whole file, the replacement, the insertion or the patch.
    A patch's `path` is the folder in which it applies. The result of an `opaque` edit is known
    only once it is written. An edit with a `cell` is of that cell of a notebook, and an insertion
    goes below it. It is the cell's id, `cell-` and its index, `TOP` or `BOTTOM`.
    """

    kind: Literal["write", "replace", "insert", "delete", "patch", "opaque"]
    path: str
    new: str = ""
    old: str = ""
    everywhere: bool = False
    line: int = 0
    cell: str = ""
    cell_type: str = ""  # Empty for the type that the cell has, or else for code.


class Action(NamedTuple):
    """What one tool call does."""

    edits: tuple[Edit, ...] = ()
    reads: tuple[str, ...] = ()
    command: str = ""


class HookCall(NamedTuple):
    """One run of a hook. It is sent to the daemon as a JSON list, in the order of its fields.

    Paths are relative to `folder`. A follow-up is a prompt or a stop after a refused stop.
    """

    host: str
    event: HookEvent
    session: str
    folder: str
    action: Action = Action()
    is_follow_up: bool = False

    @classmethod
    def from_json(cls, fields: list[Any]) -> "HookCall":
        host, event, session, folder, (edits, reads, command), is_follow_up = fields
        action = Action(tuple(Edit(*edit) for edit in edits), tuple(reads), command)
        return cls(host, HookEvent(event), session, folder, action, is_follow_up)


class Answer(NamedTuple):
    """What a hook tells its host. If it is empty, the host goes on as it would without us."""

    refusal: str = ""  # For the model, which may not go on.
    advice: str = ""  # For the model, after a tool ran.
    notice: str = ""  # For the user.
