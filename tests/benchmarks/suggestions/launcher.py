"""The real server, with a few more requests by which a benchmark chooses its pipeline."""

import asyncio
import time
from contextlib import aclosing

from ai_lsp.completion.draft import draft_odds
from ai_lsp.completion.model_output import ModelOutput, probability, text_of
from ai_lsp.completion.model_requests import RequestOptions
from ai_lsp.completion.offers import Offer, Origin
from ai_lsp.completion.pipeline import Pipeline
from ai_lsp.completion.ranking import Candidates
from ai_lsp.completion.review import SuggestionChecker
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
        stream = self._requests.stream(self._analyze(context), RequestOptions())
        async with aclosing(stream) as pieces:
            async for piece in pieces:
                if "\n" in (text := text + piece.text):
                    break
        if not (line := text.partition("\n")[0].rstrip()):
            return Silence("The model suggested nothing.")
        return [Offer(Judged(Suggestion(line), Verdict(Status.UNCHECKED, ())), Origin.MODEL)]

    def shown(self, context, offers, effort):
        pass


class NoPrefetch(Pipeline):
    """Leaves the engine idle after an answer, so that the next one is timed by itself."""

    def _prefetch(self, context, suggestion):
        pass


class FirstAttempt(NoPrefetch):
    """Shows the model's first text if it passes, so that an answer is one request to the engine."""

    async def _search(self, cursor, effort, checker):
        replies = self._requests.replies
        reply = replies.find(cursor) or self._requests.start(cursor, only_probable_lines=True)
        candidates = Candidates(cursor, {}, checker)
        outcome = await candidates.add(await reply.read(cursor) or ModelOutput())
        return await candidates.best(1, 0.0, Origin.MODEL) or outcome


class Evidence(Pipeline):
    """Tells what the ranking would be made from, for the fitting of its thresholds."""

    async def gather(self, context):
        cursor = self._analyze(context)
        checker = SuggestionChecker(self._checkers, self._index, may_import=True)
        output = await self._requests.ask(cursor, RequestOptions(), only_probable_lines=True)
        outcome = await Candidates(cursor, {}, checker).add(output)
        is_judged = isinstance(outcome, Judged)
        return {
            "draft_odds": draft_odds(context, self._index),
            "line": text_of(output.first_line),
            "probability": probability(output.first_line),
            "fitted": outcome.suggestion.text if is_judged else "",
            "is_held": is_judged and outcome.verdict.held,
        }


PIPELINES = {
    kind.__name__: kind for kind in (Pipeline, ModelAlone, NoPrefetch, FirstAttempt, Evidence)
}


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
                    call["last_token_at"] = time.time()
                yield event


class Bench:
    def __init__(self, make_engine=MeteredEngine):
        self._make_engine = make_engine
        self._engine = self._model = self._pipeline = None

    def equip(self, editor):
        add_routes(editor)
        self._editor, on = editor, editor.server.feature
        editor.workspaces.pipeline = lambda path: self._pipeline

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

        @on("benchmark/evidence")
        async def evidence(params):
            await self._index()
            await self._use("Evidence")
            document, offset = editor.documents.get(params["uri"]), params["offset"]
            return await self._pipeline.gather(document.context(offset, offset))

        @on("benchmark/calls")
        def calls(_):
            calls, self._engine.calls = self._engine.calls, []
            return calls

        @on("benchmark/bare")
        async def bare(body):
            began = time.perf_counter()
            await self._engine.post("/completion", body, asyncio.get_running_loop().time() + 600)
            return time.perf_counter() - began

    async def _use(self, pipeline="Pipeline", heals=True, remembers=False, new_window=False):
        """Starts a pipeline that knows nothing, from `PIPELINES`."""
        workspaces = self._editor.workspaces
        self._engine = self._engine or self._make_engine(workspaces.settings)
        if new_window or self._model is None:
            engine = RememberingEngine(self._engine) if remembers else self._engine
            self._model = Model(engine, workspaces.settings.model_timeout)
        self._model.heals = heals
        if self._pipeline:
            self._pipeline.stop()
        checkers = workspaces.folder(workspaces.folders[0]).checkers
        self._pipeline = PIPELINES[pipeline](self._model, checkers, workspaces.index(checkers.root))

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
