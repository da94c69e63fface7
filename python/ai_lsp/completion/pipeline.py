"""From a cursor to checked suggestions, by the cheapest way that gives a good one.

In order: what is left of a suggestion on the screen, a sure draft, the model, and retries.
Whichever way a text comes, it is checked now, against the workspace as it is now.
"""

from contextlib import suppress

from ai_lsp.agents.retrieval import RetrievalAgent
from ai_lsp.checkers import Checkers
from ai_lsp.completion.attempts import ModelAttempts
from ai_lsp.completion.cursor import Cursor, analyze_cursor, why_refused
from ai_lsp.completion.draft import draft_odds
from ai_lsp.completion.model_requests import ModelRequests
from ai_lsp.completion.offers import Answer, Effort, Offer, Origin, failure
from ai_lsp.completion.ranking import SKIP_MODEL_THRESHOLD, Candidates
from ai_lsp.completion.reuse import Anchor, ShownSuggestions
from ai_lsp.completion.review import SuggestionChecker
from ai_lsp.domain.completion import CompletionContext, Judged, Silence, Suggestion
from ai_lsp.domain.errors import AiLspError, ModelError
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.models.base import CompletionModel

_NO_DRAFT = Silence("The workspace has no line that is likely to fit here.")
_DELETING = Silence("The model is not asked while you delete.")


class Pipeline:
    """Ghost text for one workspace folder."""

    def __init__(
        self, model: CompletionModel, checkers: Checkers, index: WorkspaceIndex | None = None
    ) -> None:
        self._checkers, self._index = checkers, index
        self._requests = ModelRequests(model, checkers.root)
        self._attempts = ModelAttempts(self._requests, RetrievalAgent(checkers, index), checkers)
        self._shown = ShownSuggestions()
        self._last_cursor: Anchor | None = None
        self._is_deleting = False

    async def suggest(self, context: CompletionContext) -> Judged | Silence:
        """The best suggestion that needs no other edit."""
        answer = await self.answer(context, Effort.BEST)
        return answer[0].judged if isinstance(answer, list) else answer

    async def answer(
        self, context: CompletionContext, effort: Effort, *, may_import: bool = False
    ) -> Answer:
        """The suggestions for a cursor, or why there are none."""
        self._track_deleting(context)
        cursor = self._analyze(context)
        if isinstance(cursor, Silence):
            self.stop()
            return cursor
        checker = SuggestionChecker(self._checkers, self._index, may_import)
        if effort.is_explicit:
            self.stop()
        elif offer := await self._recall(cursor, checker):
            return [offer]
        else:
            self._requests.replies.stop_all(but=self._requests.replies.find(cursor))
        return await self._search(cursor, effort, checker)

    def shown(self, context: CompletionContext, offers: list[Offer], effort: Effort) -> None:
        """Remembers the offers that the editor got, and starts on what would follow the best."""
        if offers[0].origin is Origin.RECALLED:
            return
        for offer in reversed(offers):
            self._shown.remember(context, offer)
        if effort is Effort.AUTOMATIC and not self._is_deleting:
            self._prefetch(context, offers[0].judged.suggestion)

    def stop(self) -> None:
        """Stops whatever the model is writing."""
        self._requests.replies.stop_all()

    async def warm(self, context: CompletionContext) -> None:
        """Readies the checker and the model. The first suggestion will report any failure."""
        checkers = self._checkers
        if context.path is None or why_refused(context, checkers.root, checkers.settings):
            return
        if checkers.covers(context.path):
            with suppress(AiLspError):
                async with checkers.trial({context.path: context.text}) as trial:
                    await trial.findings(context.path)
        await self._requests.warm(context)

    async def _recall(self, cursor: Cursor, checker: SuggestionChecker) -> Offer | None:
        """The rest of a suggestion that is being typed through, if it still passes."""
        recalled = self._shown.recall(cursor)
        if recalled is None:
            return None
        checked = await checker.recheck(cursor.context, *recalled)
        if checked.judged.verdict.held:
            return None
        return Offer(checked.judged, Origin.RECALLED, checked.missing_import)

    async def _search(self, cursor: Cursor, effort: Effort, checker: SuggestionChecker) -> Answer:
        """Looks for a new suggestion, from the draft and from the model."""
        if effort is Effort.RECALL:
            return _NO_DRAFT
        candidates = Candidates(cursor, draft_odds(cursor.context, self._index), checker)
        if effort is Effort.DRAFT:
            return await candidates.best_draft() or _NO_DRAFT
        if effort is Effort.AUTOMATIC:
            if sure := await candidates.best_draft(SKIP_MODEL_THRESHOLD):
                return sure
            if self._is_deleting and not self._requests.replies.find(cursor):
                return await candidates.best_draft() or _DELETING
        may_retry = effort.is_explicit or not self._is_deleting
        try:
            return await self._attempts.answer(candidates, effort, may_retry=may_retry)
        except ModelError as error:
            return await candidates.best_draft() or failure(str(error))

    def _prefetch(self, context: CompletionContext, suggestion: Suggestion) -> None:
        """Has a free model write what follows, in case the suggestion is accepted."""
        ends_line = suggestion.replaces >= len(context.suffix)
        if not ends_line or not self._attempts.is_free:
            return
        accepted = CompletionContext.between(
            context.before + suggestion.text, context.below, context.language, context.path
        )
        cursor = self._analyze(accepted)
        if isinstance(cursor, Cursor) and not self._requests.replies.find(cursor):
            self._requests.start(cursor, only_probable_lines=True)

    def _analyze(self, context: CompletionContext) -> Cursor | Silence:
        return analyze_cursor(context, self._checkers.root, self._checkers.settings)

    def _track_deleting(self, context: CompletionContext) -> None:
        last, now = self._last_cursor, Anchor(context)
        self._last_cursor = now
        if last and last.context != context:  # An editor may ask twice about one key.
            self._is_deleting = last.is_backspaced_to(now)
