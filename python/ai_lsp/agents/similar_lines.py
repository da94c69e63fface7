"""The workspace's lines beyond the model's window that look most like the one being written."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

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


def similar_lines(
    context: CompletionContext, semantics: PrefixSemantics, guess: str, index: WorkspaceIndex | None
) -> list[str]:
    """The best first. Lines are alike by the rare words in them and in the lines above them."""
    stem = context.prefix.lstrip()[-_LONGEST_LINE:]
    seen = _lines(context.above[-FRESH_PREFIX:])
    previous = seen[-1][-_LONGEST_LINE:] if seen else ""
    scope = semantics.scopes[-1].name if semantics.scopes else ""
    query = f"{scope}\n{previous}\n{stem}{guess}"
    rows = [
        (line, above, boost)
        for text, boost in _texts(context, query, index)
        for above, line in zip(["", *_lines(text)], _lines(text), strict=False)
        if len(line) <= _LONGEST_LINE and not line.startswith(_PROSE)
    ]
    counts = Counter(word for line, _, _ in rows for word in _words(line))
    rarity = {word: math.log(1 + 10 * len(rows) / (1 + count)) for word, count in counts.items()}
    rarest = math.log(1 + 10 * len(rows))

    def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
        shared = sum(rarity.get(word, rarest) for word in ours & theirs)
        return shared and shared / sum(rarity.get(word, rarest) for word in ours | theirs)

    wanted, begun = _words(stem + guess), re.split(r"\W", stem)[-1]
    finishing = {word for word in counts if len(begun) > 1 and word.startswith(begun)}
    scores: dict[str, float] = {}
    for line, above, boost in rows:
        score = overlap(wanted, _words(line)) + overlap(_words(previous), _words(above)) / 2
        score += (not finishing.isdisjoint(_words(line))) / 4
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
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", line)
    return frozenset([*re.findall(r"\w+", line), *map(str.lower, parts)])
