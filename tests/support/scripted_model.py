"""A model inside the test's own process, with probabilities, and someone who types beside it."""

import asyncio
import math
import re
from contextlib import asynccontextmanager

from ai_lsp.completion.offers import Effort
from ai_lsp.completion.pipeline import Pipeline
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import language_id
from ai_lsp.models.base import Piece
from ai_lsp.system.closing import closing
from tests.support.cursors import context_at
from tests.support.projects import open_checkers


def token(text, probability=1.0, /, **alternatives):
    return Piece(text, math.log(probability), alternatives=tuple(alternatives.items()))


class ScriptedModel:
    """`replies` is a list, whose last entry repeats, or a function of the request.

    A reply is a text without probabilities, an exception, or a list of pieces and of events to
    wait for.
    """

    description = "scripted"

    def __init__(self, replies):
        self._replies = replies
        self.requests, self.running = [], 0

    async def stream(self, request):
        self.requests.append(request)
        if callable(self._replies):
            reply = self._replies(request)
        else:
            reply = self._replies[min(len(self.requests), len(self._replies)) - 1]
        if isinstance(reply, Exception):
            raise reply
        self.running += 1
        try:
            for step in map(Piece, re.findall(r"\w+|\W", reply)) if type(reply) is str else reply:
                if isinstance(step, asyncio.Event):
                    await step.wait()
                else:
                    yield step
        finally:
            self.running -= 1


class Typist:
    def __init__(self, model, checkers, index):
        self.model, self.checkers, self.index, self.root = model, checkers, index, checkers.root
        self.pipeline = Pipeline(model, checkers, index)

    async def sees(self, source, effort=Effort.AUTOMATIC, name="a.py"):
        """The texts that are offered at `$0`. The whole answer is kept in `answer`."""
        context = context_at(source, language_id(self.root / name), self.root / name)
        self.answer = await self.pipeline.answer(context, effort, may_import=True)
        if not isinstance(self.answer, list):
            return []
        self.pipeline.shown(context, self.answer, effort)
        return [offer.judged.suggestion.text for offer in self.answer]


@asynccontextmanager
async def typist(root, replies, *, indexed=False, provider="openai-compatible", **settings):
    async with (
        open_checkers(root, provider=provider, **settings) as checkers,
        closing(WorkspaceIndex(root, checkers.settings)) as index,
    ):
        if indexed:
            await index.ready()
        someone = Typist(ScriptedModel(replies), checkers, index)
        try:
            yield someone
        finally:
            someone.pipeline.stop()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)
