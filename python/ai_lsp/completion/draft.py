"""The draft: how the workspace's own lines go on after the text that is being typed.

Each line that agrees votes for its ending, with a weight that grows with the agreement. The
weights are odds against "something else", fitted on the benchmark's tuning packages.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.index.workspace import WorkspaceIndex

_REACH = 80_000
_LONGEST_LINE = 200
_LONGEST_NEIGHBOUR = 40
_HALF_NEAR_LINES = 20

_PER_CHARACTER = 0.0045
_AT_LINE_START = 5.0
_IN_ANOTHER_FILE = 0.67
_NEARBY = 2.5
_SAME_ABOVE, _SAME_BELOW = 0.8, 0.7  # Powers of the neighbouring line's length.
_CONSENSUS = 1.5


def draft_odds(context: CompletionContext, index: WorkspaceIndex | None) -> dict[str, float]:
    """Endings of the cursor's line. An empty one says that the line ends here."""
    stem, rest = context.prefix.lstrip(), context.suffix.strip()
    if len(stem) > _LONGEST_LINE:
        return {}
    above = _filled(context.above[-_REACH:].split("\n"))
    below = _filled(context.below[:_REACH].split("\n"))
    votes: dict[str, float] = defaultdict(float)
    for ending, weight in _in_this_file(stem, above, below):
        votes[ending] += weight
    if index:
        for ending, weight in _in_other_files(context, above[-1] if above else "", index):
            votes[ending] += weight
    is_auto_closed = not rest.strip(")]}\"'`")
    neighbours = (*above[-1:], *below[:1])
    return {
        ending: weight**_CONSENSUS
        for ending, weight in votes.items()
        if stem + ending not in neighbours and (is_auto_closed or ending.endswith(rest))
    }


def _in_this_file(stem: str, above: list[str], below: list[str]) -> Iterator[tuple[str, float]]:
    """Here a line may also agree in its middle, from the last word on."""
    lines, cursor = ["", *above, "", *below, ""], len(above) + 1
    previous, following = lines[cursor - 1], lines[cursor + 1]
    found = re.search(r"\w+\W*\Z", stem)
    last_word = found[0] if found else stem
    for row, line in enumerate(lines):
        if last_word not in line or not 0 < len(line) <= _LONGEST_LINE:
            continue
        weight = _likeness(lines[row - 1], previous) ** _SAME_ABOVE
        weight *= _likeness(lines[row + 1], following) ** _SAME_BELOW
        if not stem and weight == 1:
            continue
        weight *= _PER_CHARACTER * _NEARBY ** (1 / (1 + abs(row - cursor) / _HALF_NEAR_LINES))
        if line.startswith(stem):
            yield line[len(stem) :], weight * (1 + len(stem)) * _AT_LINE_START
        elif len(last_word) > 1:
            end = line.find(last_word) + len(last_word)
            yield line[end:], weight * (1 + _shared_ending(line[:end], stem))


def _in_other_files(
    context: CompletionContext, previous: str, index: WorkspaceIndex
) -> Iterator[tuple[str, float]]:
    stem = context.prefix.lstrip()
    weight = _PER_CHARACTER * (1 + len(stem)) * _AT_LINE_START * _IN_ANOTHER_FILE
    for each in index.continuations(stem, context.language, previous, excluding=context.path):
        votes = each.after_previous * _likeness(previous, previous) ** _SAME_ABOVE
        votes += each.count - each.after_previous if stem else 0
        if votes:
            yield each.line[len(stem) :], weight * votes


def _shared_ending(one: str, other: str) -> int:
    pairs = enumerate(zip(reversed(one), reversed(other), strict=False))
    return next((count for count, (a, b) in pairs if a != b), min(len(one), len(other)))


def _likeness(neighbour: str, ours: str) -> int:
    return 1 + min(len(ours), _LONGEST_NEIGHBOUR) if neighbour == ours else 1


def _filled(lines: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, lines)))
