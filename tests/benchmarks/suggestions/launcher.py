"""The real server, with a few more requests by which a benchmark chooses its pipeline."""

import asyncio
import time
from contextlib import aclosing

from ai_lsp.completion.offers import Offer, Source
from ai_lsp.completion.pipeline import Pipeline
from ai_lsp.completion.readings import Steering
from ai_lsp.completion.review import survey
from ai_lsp.completion.techniques import Techniques
from ai_lsp.domain.completion import Judged, Silence, Suggestion
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.models.embedded.engine import LocalEngine
from ai_lsp.models.embedded.model import EmbeddedModel
from ai_lsp.models.embedded.prompts import Prompt
from ai_lsp.server.main import serve
from ai_lsp.server.routes import add_routes
from tests.benchmarks.suggestions.memo import RememberingEngine


class ModelAlone(Pipeline):
    """The first line that the model writes, from the same window. Nothing is checked or kept."""

    async def answer(self, context, effort, *, may_import=False):
        text = ""
        cursor = survey(context, self._checkers)
        async with aclosing(self._asker.stream(cursor, Steering())) as pieces:
            async for piece in pieces:
                if "\n" in (text := text + piece.text):
                    break
        if not (line := text.partition("\n")[0].rstrip()):
            return Silence("The model suggested nothing.")
        return [Offer(Judged(Suggestion(line), Verdict(Status.UNCHECKED, ())), Source.MODEL)]

    def shown(self, context, offers, effort):
        pass


class Model(EmbeddedModel):
    """Reads a prompt ahead only when the benchmark says so, and can do without token healing."""

    heals, may_warm = True, False

    async def warm(self, request):
        if self.may_warm:
            await super().warm(request)

    async def _prompt(self, request, deadline):
        prompt = await super()._prompt(request, deadline)
        if self.heals:
            return prompt
        typed = await self._engine.post("/tokenize", {"content": prompt.typed}, deadline)
        return Prompt(prompt.tokens + typed["tokens"], "")


class MeteredEngine(LocalEngine):
    """Notes each request, how much of its prompt was new, and how many tokens were read."""

    def __init__(self, settings):
        super().__init__(settings)
        self.calls = []

    async def events(self, path, body, deadline):
        call = {"at": time.time(), "body": body, "written": 0}
        self.calls.append(call)
        async with aclosing(super().events(path, body, deadline)) as events:
            async for event in events:
                if progress := event.get("prompt_progress"):
                    call.setdefault("evaluated", progress["total"] - progress["cache"])
                else:
                    call["written"] += 1
                yield event


class Bench:
    def __init__(self, make_engine=MeteredEngine):
        self._make_engine = make_engine
        self._engine = self._model = None

    def equip(self, editor):
        add_routes(editor)
        self._editor, on = editor, editor.server.feature
        editor.workspaces.assemble_with(lambda _, *parts: Pipeline(Model(None, 0), *parts))

        @on("benchmark/use")
        async def use(params):
            await self._use(**params)

        @on("benchmark/warm")
        async def warm(params):
            await self._warm(**params)

        @on("benchmark/indexed")
        async def indexed(params):
            index = await self._index()
            return [each.line for each in index.continuations(params["prefix"], params["language"])]

        @on("benchmark/calls")
        def calls(_):
            calls, self._engine.calls = self._engine.calls, []
            return calls

        @on("benchmark/bare")
        async def bare(body):
            began = time.perf_counter()
            await self._engine.post("/completion", body, asyncio.get_running_loop().time() + 600)
            return time.perf_counter() - began

    async def _use(self, techniques, heals=True, remembers=False, new_window=False):
        """Starts a pipeline that knows nothing. Without `techniques`, it is the model alone."""
        workspaces = self._editor.workspaces
        self._engine = self._engine or self._make_engine(workspaces.settings)
        if new_window or self._model is None:
            engine = RememberingEngine(self._engine) if remembers else self._engine
            self._model = Model(engine, workspaces.settings.model_timeout)
        self._model.heals = heals
        kind = ModelAlone if techniques is None else Pipeline
        chosen = Techniques(**techniques or {})
        workspaces.assemble_with(lambda _, *parts: kind(self._model, *parts, chosen))

    async def _warm(self, uri, offset):
        document = self._editor.documents.get(uri)
        await self._index()
        self._model.may_warm = True
        await self._editor.ghost_text.warm(document, document.position(offset))
        self._model.may_warm = False

    async def _index(self):
        workspaces = self._editor.workspaces
        index = workspaces.index(workspaces.folders[0])
        await index.ready()
        return index


if __name__ == "__main__":
    asyncio.run(serve({}, Bench().equip))
