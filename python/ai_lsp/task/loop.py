"""The work phase: a short loop over a list of messages that only grows."""

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ai_lsp.domain.errors import AiLspError, InputError
from ai_lsp.models.chat import ChatModel, Message, ToolCall
from ai_lsp.task.limits import Quotas, Stalls
from ai_lsp.task.session import EditSession
from ai_lsp.task.tools.running import FailedCommandError
from ai_lsp.task.tools.table import TOOL_SPECS, TOOLS, arguments_of
from ai_lsp.task.wording import excerpt, one_line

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
    """The arguments of the model's call to finish."""

    completion_status: str
    summary: str


@dataclass
class AgentLoop:
    """Asks the model and runs its calls. `mends_errors` tells whether checker errors are gone."""

    model: ChatModel
    session: EditSession
    quotas: Quotas
    mends_errors: Callable[[], Awaitable[bool]]
    on_step: Callable[[str], None]

    def __post_init__(self) -> None:
        self._stalls = Stalls()
        self._stalls.note_gain(self.session.changes)
        self._stalls.end_round()

    async def run(self, system_prompt: str, briefing: str) -> Claim:
        """Loops until the model calls finish. A quota or a stall raises `BailoutError`."""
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
            notes = [_GATHER] if self._stalls.must_gather else []
            if not reply.message.calls:
                self.on_step("The model called no tool.")
                notes.insert(0, _NO_CALL)
            if notes:
                messages.append(Message("user", " ".join(notes)))

    async def _answer(self, call: ToolCall) -> str | Claim:
        try:
            arguments = arguments_of(call)
            self.on_step(one_line(f"{call.name} {next(iter(arguments.values()), '')}"))
            if (perform := TOOL_SPECS[call.name].perform) is None:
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
        stalls, gathers = self._stalls, TOOL_SPECS[name].gathers_evidence
        action = (name, json.dumps(arguments), self.session.changes)
        if earlier := stalls.earlier_failure(action):
            raise InputError(_REPEATED + earlier)
        if stalls.must_gather and not gathers:
            raise InputError(f"Refused. {_GATHER}")
        try:
            result = await perform(self.session, **arguments)
        except (AiLspError, OSError) as error:
            stalls.note_failure(action, str(error))
            if isinstance(error, FailedCommandError):
                self._note_evidence(str(error))
            raise
        finally:
            stalls.note_gain(self.session.changes)
        if gathers:
            self._note_evidence(result)
        return result

    def _note_evidence(self, result: str) -> None:
        timeless = re.sub(r"\d+\.\d+|\d+ ?ms\b|0x[0-9a-f]+|\d+:\d\d:\d\d", "", result)
        self._stalls.note_gain((timeless, self.session.changes))

    async def _accepted(self, claim: Claim) -> Claim:
        if claim.completion_status == "complete":
            if not self.session.changes:
                raise InputError(_NO_CHANGE)
            if not self.session.checks and not await self.mends_errors():
                raise InputError(_NO_EVIDENCE)
        return claim

    def _shown(self, result: str) -> str:
        return excerpt(self.session.checkout.without_root(result))
