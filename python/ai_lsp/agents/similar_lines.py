"""The workspace's lines beyond the model's window that look most like the one being written."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, pairwise

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.semantics import PrefixSemantics
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import language_id
from ai_lsp.models.window import FRESH_PREFIX

_REACH = 40_000
_LONGEST_LINE = 110
_MOST_LINES = 3
_RELEVANT = 0.35
_CLOSE_TO_HOME = 1.2
_PROSE = ("#", "*", "/", '"""')
_NAME, _NAME_PART = re.compile(r"\w+"), re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def similar_lines(
    context: CompletionContext, semantics: PrefixSemantics, guess: str, index: WorkspaceIndex | None
) -> list[str]:
    """The best few, by the rare words that they and the lines above them share with ours."""
    stem = context.prefix.lstrip()[-_LONGEST_LINE:]
    seen = _lines(context.above[-FRESH_PREFIX:])
    previous = seen[-1][-_LONGEST_LINE:] if seen else ""
    scope = semantics.scopes[-1].name if semantics.scopes else ""
    query = f"{scope}\n{previous}\n{stem}{guess}"
    rows = [
        (line, above, boost)
        for text, boost in _texts(context, query, index)
        for above, line in pairwise(["", *_lines(text)])
        if len(line) <= _LONGEST_LINE and not line.startswith(_PROSE)
    ]
    counts = Counter(chain.from_iterable(_words(line) for line, _, _ in rows))

    @cache
    def rarity(word: str) -> float:
        return math.log(1 + 10 * len(rows) / (1 + counts[word]))

    def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
        if ours.isdisjoint(theirs):
            return 0
        return sum(map(rarity, ours & theirs)) / sum(map(rarity, ours | theirs))

    wanted, wanted_above = _words(stem + guess), _words(previous)
    begun = re.split(r"\W", stem)[-1]
    finishing = {word for word in counts if len(begun) > 1 and word.startswith(begun)}
    scores: dict[str, float] = {}
    for line, above, boost in rows:
        words = _words(line)
        score = overlap(wanted, words) + overlap(wanted_above, _words(above)) / 2
        score += (not finishing.isdisjoint(words)) / 4
        score += (len(stem) > 1 and line.startswith(stem)) / 4
        if score * boost > max(_RELEVANT, scores.get(line, 0)) and line not in seen:
            scores[line] = score * boost
    return sorted(scores, key=lambda line: (-round(scores[line], 6), line))[:_MOST_LINES]


def _texts(
    context: CompletionContext, query: str, index: WorkspaceIndex | None
) -> Iterator[tuple[str, float]]:
    yield context.above[-_REACH:], _CLOSE_TO_HOME
    yield context.below[:_REACH], _CLOSE_TO_HOME
    if index:
        for snippet in index.similar(query, context.language, excluding=context.path):
            yield snippet.text, 1.0
        for edit in index.recent_edits():
            if edit.path != context.path and language_id(edit.path) == context.language:
                yield edit.text, _CLOSE_TO_HOME


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


@lru_cache(maxsize=4096)
def _words(line: str) -> frozenset[str]:
    """Whole names, and the words that they are made of."""
    return frozenset([*_NAME.findall(line), *map(str.lower, _NAME_PART.findall(line))])
