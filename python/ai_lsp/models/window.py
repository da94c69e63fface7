"""Which part of a file a model sees.

A model re-reads a prompt from the first token that differs from the last prompt's. So a window
keeps its beginning while the user types, and moves only in rare, large steps. Sizes are in
characters; line ends are always LF.
"""

import re
from dataclasses import dataclass, replace

from ai_lsp.models.base import InfillRequest
from ai_lsp.models.templates import comment

FRESH_PREFIX = 2000
_SHORTEST_PREFIX = 800
_LONGEST_SCOPE = 3200
_LONGEST_PREFIX = 6000
_LONGEST_SUFFIX = 800
_LONGEST_RECENT = 600
_LANDMARK = 200
_FILES_REMEMBERED = 32
# Half of a surrogate pair cannot be encoded, and a NUL would end the text inside the engine.
_UNSENDABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Window:
    """`settled + recent` ends at the cursor. Typing changes only `recent`."""

    settled: str
    recent: str
    suffix: str

    @property
    def prefix(self) -> str:
        return self.settled + self.recent


class Windows:
    """Remembers each file's last window, to stay as close to it as possible."""

    def __init__(self) -> None:
        self._last: dict[str, Window] = {}

    def around(self, request: InfillRequest) -> Window:
        before = _plain(request.before[-3 * _LONGEST_PREFIX :])[-_LONGEST_PREFIX - 1 :]
        suffix = _whole_lines(_plain(request.after[: 3 * _LONGEST_SUFFIX]))
        last = self._last.pop(request.name, None)
        prefix = before[_beginning(before, last, _scope_lengths(request)) :]
        split = _split(prefix, suffix, last)
        window = self._last[request.name] = Window(prefix[:split], prefix[split:], suffix)
        if len(self._last) > _FILES_REMEMBERED:
            del self._last[next(iter(self._last))]
        return _with_notes(window, request) if request.notes else window


def _with_notes(window: Window, request: InfillRequest) -> Window:
    """Puts the notes just above the cursor's line, so that what the model has read stays valid."""
    above, line_end, line = window.prefix.rpartition("\n")
    start = len(above + line_end)
    if start < len(window.settled):
        return window
    margin = line[: len(line) - len(line.lstrip())]
    comments = (comment(_plain(note), request.language) for note in request.notes)
    notes = "".join(margin + each for each in comments if each)
    return replace(window, recent=window.prefix[len(window.settled) : start] + notes + line)


def _plain(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _UNSENDABLE.sub("\ufffd", text)


def _whole_lines(after: str) -> str:
    if len(after) <= _LONGEST_SUFFIX:
        return after
    return after[: after.rfind("\n", 0, _LONGEST_SUFFIX) + 1 or _LONGEST_SUFFIX]


def _scope_lengths(request: InfillRequest) -> list[int]:
    """How far back each nearby enclosing scope's first line begins, outermost first."""
    before = request.before
    nearby = [start for start in request.scope_starts if len(before) - start <= 2 * _LONGEST_SCOPE]
    lengths = (len(_plain(before[before.rfind("\n", 0, start) + 1 :])) for start in nearby)
    return [length for length in lengths if length <= _LONGEST_SCOPE]


def _beginning(before: str, last: Window | None, scope_lengths: list[int]) -> int:
    if len(before) <= _SHORTEST_PREFIX:
        return 0
    kept = _find_beginning(before, last.prefix) if last else None
    # Reading everything again is worth it to see the signature of the function being written.
    if kept is not None and len(before) - kept >= min(scope_lengths, default=0):
        return kept
    if scope_lengths and scope_lengths[0] > FRESH_PREFIX:
        return len(before) - scope_lengths[0]
    if len(before) <= FRESH_PREFIX:
        return 0
    start = len(before) - FRESH_PREFIX
    return before.find("\n", start - 1, len(before) - _SHORTEST_PREFIX) + 1 or start


def _find_beginning(before: str, last_prefix: str) -> int | None:
    """Finds it by its text, since edits further up move it. Longer matches go first."""
    for landmark in (last_prefix[:-_LANDMARK], last_prefix[:_LANDMARK]):
        if len(landmark) >= _LANDMARK:
            start = before.find(landmark, max(0, len(before) - _LONGEST_PREFIX))
            if 0 <= start <= len(before) - _SHORTEST_PREFIX:
                return start
    return None


def _split(prefix: str, suffix: str, last: Window | None) -> int:
    if (
        last
        and last.suffix == suffix
        and prefix.startswith(last.settled)
        and len(prefix) - len(last.settled) <= _LONGEST_RECENT
    ):
        return len(last.settled)
    return max(prefix.rfind("\n") + 1, len(prefix) - _LONGEST_RECENT // 2)
