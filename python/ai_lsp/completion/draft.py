"""The draft: how the workspace's own lines go on after the text that is being typed.

Each line that agrees with the cursor's line votes for its ending. A vote weighs more the longer
the agreement, the nearer the line, and if its neighbours are the cursor's too.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.positions import shared_length
from ai_lsp.index.workspace import WorkspaceIndex

_MAX_CHARACTERS_EACH_WAY = 80_000
_MAX_LINE_LENGTH = 200
_MAX_NEIGHBOUR_LENGTH = 40
_LINES_AT_HALF_NEARNESS = 20


@dataclass(frozen=True)
class DraftWeights:
    """What a vote weighs. The defaults are fitted by tests/benchmarks/suggestions/draft.py."""

    per_character: float = 0.0037
    from_line_start: float = 5.1
    other_file: float = 0.91
    nearness: float = 3.6
    same_above_power: float = 0.71
    same_below_power: float = 0.68
    consensus_power: float = 1.5


class Vote(NamedTuple):
    """So many `lines` have the same `shared` characters as the cursor's, and then `ending`."""

    ending: str
    shared: int
    lines: int = 1
    is_from_line_start: bool = True
    is_in_other_file: bool = False
    nearness: float = 0.0  # It is 1 beside the cursor, and falls towards 0.
    # The length of the line above or below, if the cursor has the same one.
    same_above: int = 0
    same_below: int = 0


def draft_odds(context: CompletionContext, index: WorkspaceIndex | None) -> dict[str, float]:
    """Endings of the cursor's line, each with its odds. An empty one says that the line ends."""
    return tally(collect_votes(context, index), DraftWeights())


def collect_votes(context: CompletionContext, index: WorkspaceIndex | None) -> list[Vote]:
    """The votes for endings that fit the rest of the line and do not repeat a neighbour."""
    typed, suffix = context.prefix.lstrip(), context.suffix.strip()
    if len(typed) > _MAX_LINE_LENGTH:
        return []
    above = _stripped_lines(context.above[-_MAX_CHARACTERS_EACH_WAY:])
    below = _stripped_lines(context.below[:_MAX_CHARACTERS_EACH_WAY])
    votes = list(_votes_of_this_file(typed, above, below))
    if index:
        votes += _votes_of_other_files(context, above[-1] if above else "", index)
    is_auto_closed = not suffix.strip(")]}\"'`")
    neighbours = above[-1:] + below[:1]
    return [
        vote
        for vote in votes
        if typed + vote.ending not in neighbours
        and (is_auto_closed or vote.ending.endswith(suffix))
    ]


def tally(votes: Iterable[Vote], weights: DraftWeights) -> dict[str, float]:
    """Each ending's odds against an ending that has no vote."""
    totals: dict[str, float] = defaultdict(float)
    for vote in votes:
        weight = weights.per_character * (1 + vote.shared) * vote.lines
        weight *= weights.nearness**vote.nearness
        weight *= (1 + vote.same_above) ** weights.same_above_power
        weight *= (1 + vote.same_below) ** weights.same_below_power
        if vote.is_from_line_start:
            weight *= weights.from_line_start
        if vote.is_in_other_file:
            weight *= weights.other_file
        totals[vote.ending] += weight
    return {ending: total**weights.consensus_power for ending, total in totals.items()}


def _votes_of_this_file(typed: str, above: list[str], below: list[str]) -> Iterator[Vote]:
    """The votes of lines that begin like the cursor's, or have its last word in their middle."""
    lines, cursor_row = ["", *above, "", *below, ""], len(above) + 1
    found = re.search(r"\w+\W*\Z", typed)
    last_word = found[0] if found else typed
    for row, line in enumerate(lines):
        if last_word not in line or not 0 < len(line) <= _MAX_LINE_LENGTH:
            continue
        same_above = _length_if_same(lines[row - 1], lines[cursor_row - 1])
        same_below = _length_if_same(lines[row + 1], lines[cursor_row + 1])
        if not typed and not same_above and not same_below:
            continue
        is_from_line_start = line.startswith(typed)
        if is_from_line_start:
            end = shared = len(typed)
        elif len(last_word) > 1:
            end = line.find(last_word) + len(last_word)
            shared = shared_length(line[:end][::-1], typed[::-1])
        else:
            continue
        yield Vote(
            line[end:],
            shared,
            is_from_line_start=is_from_line_start,
            nearness=1 / (1 + abs(row - cursor_row) / _LINES_AT_HALF_NEARNESS),
            same_above=same_above,
            same_below=same_below,
        )


def _votes_of_other_files(
    context: CompletionContext, previous: str, index: WorkspaceIndex
) -> Iterator[Vote]:
    """The votes of the indexed lines that begin like the cursor's."""
    typed = context.prefix.lstrip()
    same_above = min(len(previous), _MAX_NEIGHBOUR_LENGTH)
    for found in index.continuations(typed, context.language, previous, excluding=context.path):
        vote = Vote(found.line[len(typed) :], len(typed), is_in_other_file=True)
        if found.after_previous:
            yield vote._replace(lines=found.after_previous, same_above=same_above)
        if typed and found.count > found.after_previous:
            yield vote._replace(lines=found.count - found.after_previous)


def _length_if_same(neighbour: str, ours: str) -> int:
    return min(len(ours), _MAX_NEIGHBOUR_LENGTH) if neighbour == ours else 0


def _stripped_lines(text: str) -> list[str]:
    return [stripped for line in text.split("\n") if (stripped := line.strip())]
