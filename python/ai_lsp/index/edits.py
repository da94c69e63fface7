"""Where the user typed lately. Only places are kept, so deleted text can never come back."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ai_lsp.domain.positions import shared_length
from ai_lsp.index.results import Snippet

_MOST_EDITS = 10
# A longer change is a paste, a reformatting or a reload from the disk.
_LONGEST_EDIT = 1_000


class _Span(NamedTuple):
    path: Path
    start: int
    end: int


class RecentEdits:
    def __init__(self) -> None:
        self._spans: list[_Span] = []  # Whole lines, the newest first.

    def record(self, path: Path, old: str, new: str) -> None:
        head = shared_length(old, new)
        tail = shared_length(old[head:][::-1], new[head:][::-1])
        growth = len(new) - len(old)
        start, end = head, len(new) - tail
        kept = []
        for span in self._spans:
            if span.path != path or span.end < head:
                kept.append(span)
            elif span.start > len(old) - tail:
                kept.append(_Span(path, span.start + growth, span.end + growth))
            elif span.end + growth - span.start < _LONGEST_EDIT:
                start, end = min(start, span.start), max(end, span.end + growth)
        if start < end:
            start = new.rfind("\n", 0, start) + 1
            line_end = new.find("\n", end - 1)
            end = len(new) if line_end < 0 else line_end
            if end - start <= _LONGEST_EDIT:
                kept.insert(0, _Span(path, start, end))
        self._spans = kept[:_MOST_EDITS]

    def forget(self, path: Path) -> None:
        self._spans = [span for span in self._spans if span.path != path]

    def snippets(self, text_of: Callable[[Path], str]) -> Iterator[Snippet]:
        for path, start, end in self._spans:
            text = text_of(path)
            if edited := text[start:end].replace("\r\n", "\n").rstrip():
                yield Snippet(path, edited)
