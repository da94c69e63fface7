"""From a cursor to checked suggestions, by the cheapest way that gives a good one.

In order: what is left of a suggestion on the screen, a sure draft, the model, and second tries.
Whichever way a text comes, it is checked now, against the workspace as it is now.
"""

from contextlib import suppress

from ai_lsp.agents.retrieval import RetrievalAgent
from ai_lsp.checkers import Checkers
from ai_lsp.completion.anchors import Anchor
from ai_lsp.completion.asking import Asker
from ai_lsp.completion.consultation import Consultation
from ai_lsp.completion.draft import draft_odds
from ai_lsp.completion.examination import Examiner
from ai_lsp.completion.limits import refusal
from ai_lsp.completion.offers import Answer, Effort, Offer, Source, failure
from ai_lsp.completion.ranking import SURE
from ai_lsp.completion.review import Cursor, survey
from ai_lsp.completion.search import Search
from ai_lsp.completion.shown import Shown
from ai_lsp.completion.techniques import Techniques
from ai_lsp.domain.completion import CompletionContext, Judged, Silence, Suggestion
from ai_lsp.domain.errors import AiLspError, ModelError
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.models.base import CompletionModel

_NO_DRAFT = Silence("The workspace has no line that is likely to fit here.")
_DELETING = Silence("The model is not asked while you delete.")


class Pipeline:
    def __init__(
        self,
        model: CompletionModel,
        checkers: Checkers,
        index: WorkspaceIndex | None = None,
        techniques: Techniques | None = None,
    ) -> None:
        self._checkers, self._index = checkers, index
        self._uses = techniques or Techniques()
        self._asker = Asker(model, checkers.root, weighs=self._uses.surroundings)
        retrieval = RetrievalAgent(checkers, index)
        self._consultation = Consultation(self._asker, retrieval, checkers, self._uses)
        self._shown = Shown()
        self._last: Anchor | None = None
        self._is_deleting = False

    async def suggest(self, context: CompletionContext) -> Judged | Silence:
        """The best suggestion that needs no other edit."""
        answer = await self.answer(context, Effort.BEST)
        return answer[0].judged if isinstance(answer, list) else answer

    async def answer(
        self, context: CompletionContext, effort: Effort, *, may_import: bool = False
    ) -> Answer:
        self._follow(context)
        cursor = survey(context, self._checkers)
        if isinstance(cursor, Silence):
            self.stop()
            return cursor
        examiner = Examiner(self._checkers, self._index, self._uses.repair, may_import)
        if effort.is_asked or not self._uses.reuse:
            self.stop()
        elif offer := await self._recall(cursor, examiner):
            return [offer]
        else:
            self._asker.replies.stop_all(but=self._asker.replies.serving(cursor))
        has_draft = self._uses.draft and effort is not Effort.RECALL
        search = Search(cursor, draft_odds(context, self._index) if has_draft else {}, examiner)
        is_deleting = self._is_deleting and not effort.is_asked
        if not effort.has_model:
            return await search.drafts() or _NO_DRAFT
        if not effort.is_asked:
            if sure := await search.drafts(SURE):
                return sure
            if is_deleting and not self._asker.replies.serving(cursor):
                return await search.drafts() or _DELETING
        try:
            return await self._consultation.answer(search, effort, may_retry=not is_deleting)
        except ModelError as error:
            return await search.drafts() or failure(str(error))

    def shown(self, context: CompletionContext, offers: list[Offer], effort: Effort) -> None:
        """Hears what the editor was given."""
        if offers[0].source is Source.RECALLED:
            return
        for offer in reversed(offers):
            self._shown.remember(context, offer.judged.suggestion)
        if effort is Effort.AUTOMATIC and not self._is_deleting:
            self._fetch_ahead(context, offers[0].judged.suggestion)

    def stop(self) -> None:
        self._asker.replies.stop_all()

    async def warm(self, context: CompletionContext) -> None:
        """Readies the checker and the model. The first suggestion will report any failure."""
        if refusal(context, self._checkers.root, self._checkers.settings) or context.path is None:
            return
        if self._checkers.covers(context.path):
            with suppress(AiLspError):
                async with self._checkers.trial({context.path: context.text}) as trial:
                    await trial.findings(context.path)
        await self._asker.warm(context)

    def _fetch_ahead(self, context: CompletionContext, suggestion: Suggestion) -> None:
        """Has a free model write what follows, in case the suggestion is accepted."""
        ends_line = not context.suffix[suggestion.replaces :]
        if not (ends_line and self._consultation.is_free and self._uses.prefetch):
            return
        accepted = CompletionContext.between(
            context.before + suggestion.text, context.below, context.language, context.path
        )
        cursor = survey(accepted, self._checkers)
        if isinstance(cursor, Cursor) and not self._asker.replies.serving(cursor):
            self._asker.start(cursor, is_brief=True)

    def _follow(self, context: CompletionContext) -> None:
        last, self._last = self._last, Anchor(context)
        if last and last.context != context:  # An editor may ask twice about one key.
            self._is_deleting = last.is_backspaced_to(self._last)

    async def _recall(self, cursor: Cursor, examiner: Examiner) -> Offer | None:
        if not (rest := self._shown.recall(cursor)):
            return None
        examined = await examiner.examine(cursor.context, rest)
        offer = Offer(examined.judged, Source.RECALLED, examined.missing_import)
        return None if examined.judged.verdict.held else offer
