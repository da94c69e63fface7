"""The work phase: a short loop over a list of messages that only grows."""

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ai_lsp.domain.errors import AiLspError, InputError
from ai_lsp.models.chat import ChatModel, Message, ToolCall
from ai_lsp.task.draft import Draft
from ai_lsp.task.excerpts import excerpt, one_line
from ai_lsp.task.quotas import Quotas
from ai_lsp.task.stalls import Stalls
from ai_lsp.task.tools.running import FailedCommandError
from ai_lsp.task.tools.table import CAPABILITIES, TOOLS, arguments_of

_NO_CALL = "That was no tool call, and nobody reads it. Call a tool; to stop, call finish."
_GATHER = (
    "You are making no progress. Gather new evidence with read_file, search, probe or run. "
    "Until you have, edits are refused. If you cannot go on, finish as blocked."
)
_REPEATED = "Refused: you did exactly this before, and nothing has changed since. It gave:\n"
_NO_CHANGE = "Refused: nothing is changed, so the work cannot be complete."
_NO_EVIDENCE = (
    "Refused: no test or check has passed since your last edit. Run one, then finish. "
    "Where other tests fail already, run only those that concern your change."
)


@dataclass(frozen=True)
class Claim:
    completion_status: str
    summary: str


@dataclass
class Work:
    """`mends_errors` tells whether the contract check is evidence for the draft as it is."""

    model: ChatModel
    draft: Draft
    quotas: Quotas
    mends_errors: Callable[[], Awaitable[bool]]
    on_step: Callable[[str], None]

    def __post_init__(self) -> None:
        self._stalls = Stalls()
        self._stalls.note_gain(self.draft.changes)
        self._stalls.end_round()

    async def until_claim(self, system_prompt: str, briefing: str) -> Claim:
        """The quotas and the stall policy end it with a `BailoutError`."""
        messages = [Message("system", system_prompt), Message("user", briefing)]
        while True:
            self.quotas.take_step()
            reply = await self.model.ask(messages, TOOLS)
            self.quotas.tokens += reply.tokens
            messages.append(reply.message)
            for call in reply.message.calls:
                self.quotas.take_tool_call()
                if isinstance(result := await self._answer(call), Claim):
                    return result
                messages.append(Message("tool", f"{result}\n{self.quotas.left}", answers=call.id))
            self._stalls.end_round()
            if not reply.message.calls:
                self.on_step("The model called no tool.")
            notes = [_NO_CALL] * (not reply.message.calls) + [_GATHER] * self._stalls.must_gather
            if notes:
                messages.append(Message("user", " ".join(notes)))

    async def _answer(self, call: ToolCall) -> str | Claim:
        try:
            arguments = arguments_of(call)
            self.on_step(one_line(f"{call.name} {next(iter(arguments.values()), '')}"))
            if (perform := CAPABILITIES[call.name].perform) is None:
                return await self._accepted(Claim(**arguments))
            return self._shown(await self._attempt(call.name, perform, arguments))
        except (AiLspError, OSError) as error:
            text = self._shown(str(error))
            # A command's output is for the model; the user is told only how it went.
            cause = re.split(r"(?<=\.)\n|It gave:", text, maxsplit=1)[0]
            self.on_step(f"  {one_line(cause)}")
            return text

    async def _attempt(
        self, name: str, perform: Callable[..., Awaitable[str]], arguments: dict[str, Any]
    ) -> str:
        stalls, gathers = self._stalls, CAPABILITIES[name].gathers_evidence
        action = (name, json.dumps(arguments), self.draft.changes)
        if earlier := stalls.earlier_failure(action):
            raise InputError(_REPEATED + earlier)
        if stalls.must_gather and not gathers:
            raise InputError(f"Refused. {_GATHER}")
        try:
            result = await perform(self.draft, **arguments)
        except (AiLspError, OSError) as error:
            stalls.note_failure(action, str(error))
            if isinstance(error, FailedCommandError):
                self._note_evidence(str(error))
            raise
        finally:
            stalls.note_gain(self.draft.changes)
        if gathers:
            self._note_evidence(result)
        return result

    def _note_evidence(self, result: str) -> None:
        timeless = re.sub(r"\d+\.\d+|\d+ ?ms\b|0x[0-9a-f]+|\d+:\d\d:\d\d", "", result)
        self._stalls.note_gain((timeless, self.draft.changes))

    async def _accepted(self, claim: Claim) -> Claim:
        if claim.completion_status == "complete":
            if not self.draft.changes:
                raise InputError(_NO_CHANGE)
            if not self.draft.checks and not await self.mends_errors():
                raise InputError(_NO_EVIDENCE)
        return claim

    def _shown(self, result: str) -> str:
        return excerpt(self.draft.site.without_root(result))
