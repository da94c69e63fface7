"""What the model should see from beyond its window, as a few single lines.

The intent says what to fetch, the prefix's semantics say where to look, and the suffix's
constraints say how much. Nothing comes from a private file, and a late source is left out.
"""

import asyncio
import re
from contextlib import suppress

from ai_lsp.agents.framework_parts import framework_parts
from ai_lsp.agents.semantics import PrefixSemanticAgent
from ai_lsp.agents.similar_lines import similar_lines
from ai_lsp.checkers import Checkers
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.constraints import SuffixConstraints
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.findings import Place
from ai_lsp.domain.intent import EditIntent, IntentType
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.lexing import Kind, open_at_end
from ai_lsp.system.privacy import why_private

_REACH = 100
_MOST_MEMBERS, _MOST_LOOKUPS = 8, 100
_WANTS_TYPES = (IntentType.ARGUMENT, IntentType.SYMBOL)
_WANTS_NOTHING = (IntentType.COMMENT, IntentType.DOCSTRING)
_TOKENS_MID_LINE, _TOKENS = 40, 64
_OWN_SIGNATURE = re.compile(r"(?!.*\bclass\b)[\w\s*]*[\w$#]\s*[(<[]")
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,8}|\S")


class RetrievalAgent:
    def __init__(
        self, checkers: Checkers, index: WorkspaceIndex | None, seconds: float = 0.15
    ) -> None:
        self._checkers, self._index, self._seconds = checkers, index, seconds

    async def retrieve(
        self,
        context: CompletionContext,
        intent: EditIntent,
        constraints: SuffixConstraints,
        guess: str | None = None,
    ) -> tuple[str, ...]:
        """The notes for the prompt, the most relevant last.

        `guess` is what the embedded model wrote without them. That one is told no members,
        because guidance holds it to them.
        """
        if intent.type in _WANTS_NOTHING or not _takes_comments(context):
            return ()
        notes = []
        if intent.type in _WANTS_TYPES:
            with suppress(TimeoutError, AiLspError):
                async with asyncio.timeout(self._seconds):
                    notes += await self._members(context) if guess is None else []
                    notes += await self._signature(context)
        semantics = await asyncio.to_thread(PrefixSemanticAgent().analyze, context)
        notes += framework_parts(context, semantics, self._index) if self._index else []
        guessed_line = (guess or "").strip().partition("\n")[0]
        notes += similar_lines(context, semantics, guessed_line, self._index)
        kept, budget = [], _TOKENS_MID_LINE if constraints.forbidden_newlines else _TOKENS
        for note in notes:
            if (cost := len(_TOKEN.findall(note))) <= budget:
                kept.append(note)
                budget -= cost
        return tuple(reversed(kept))

    async def _members(self, context: CompletionContext) -> list[str]:
        """A note with the members that can follow the dot, as far as the index knows them.

        A model knows a library's already, and a private file's stay out.
        """
        path, index = context.path, self._index
        dot = re.search(r"(\w*)\.(\w*)\Z", context.prefix[-_REACH:])
        if not (dot and index and path and self._checkers.covers(path)):
            return []
        async with self._checkers.trial({path: context.text}, urgent=True) as trial:
            names = await trial.members(path, context.offset)
        begun = [name for name in names if name.startswith(dot[2]) and not name.startswith("__")]
        ours = [name for name in begun[:_MOST_LOOKUPS] if index.definitions(name, context.language)]
        return [f"{dot[1]}.{{{', '.join(ours[:_MOST_MEMBERS])}}}"] if ours else []

    async def _signature(self, context: CompletionContext) -> list[str]:
        path, checkers = context.path, self._checkers
        opened = open_at_end(context.before, syntax_for(context.language).lexicon)
        if not (path and checkers.covers(path) and opened and opened[-1].opener == "("):
            return []
        bracket = opened[-1].offset
        callee = re.search(r"\w+\Z", context.before[max(0, bracket - _REACH) : bracket])
        if not callee:
            return []
        async with checkers.trial({path: context.text}, urgent=True) as trial:
            homes = await trial.definitions(path, bracket - 1)
            if not homes or not all(map(self._is_public, homes)):
                return []
            signature = " ".join((await trial.signature(path, context.offset)).split())
        return [callee[0] + signature[signature.find("(") :]] if "(" in signature else []

    def _is_public(self, home: Place) -> bool:
        """Whether a model may see the signature of what is defined there.

        An alias or a subclass has the signature of something else, which may be excluded.
        """
        root, exclude = self._checkers.root, self._checkers.settings.exclude
        is_own = _OWN_SIGNATURE.match(home.source_line) is not None
        return not why_private(home.path, root, exclude) and (is_own or not exclude)


def _takes_comments(context: CompletionContext) -> bool:
    """Whether a comment can stand above the line. In a string or markup it would be text."""
    opened = open_at_end(context.above, syntax_for(context.language).lexicon)
    return not opened or opened[-1].kind is Kind.BRACKET
