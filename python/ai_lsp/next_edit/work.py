"""The work that next edits follow: each changed file token by token, and both of its sides."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from pathlib import Path

from ai_lsp.changes.difference import Difference, Hunk
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.domain.positions import Lines
from ai_lsp.languages.registry import language_of, syntax_of
from ai_lsp.lsp.trial import Trial
from ai_lsp.syntax.parts import TOKEN, WORD, Part, parts_of

Token = re.Match[str]

# A larger hunk counts as rewritten: aligning it would take time by the square of its size.
_MAX_ALIGNED_TOKENS = 1_500


@dataclass(frozen=True)
class Replacement:
    """Tokens that the work took out, and those that it put in their place."""

    hunk: Hunk
    old: Sequence[Token]
    new: Sequence[Token]


class TokenDifference(Difference):
    """A file's change, without regard to layout."""

    @cached_property
    def replacements(self) -> list[Replacement]:
        return [each for each, is_kept in self._runs if not is_kept]

    def forward(self, offset: int) -> int | None:
        """Where the token that began at this old offset is now. None if it was changed."""
        line, column = self.before.position(offset)
        index = bisect_right(self.hunks, line, key=lambda hunk: hunk.old.start) - 1
        if index < 0:
            return self.after.offset(line, column)
        hunk = self.hunks[index]
        if line in hunk.old:
            return self._kept.get(offset)
        return self.after.offset(line + hunk.new.stop - hunk.old.stop, column)

    def has_written(self, start: int, end: int) -> bool:
        """Whether the work put a token into this stretch of the new text."""
        written = (each.new for each in self.replacements if each.new)
        return any(tokens[0].start() < end and start < tokens[-1].end() for tokens in written)

    def rewrites(self, start: int, end: int, apart_from: Collection[str]) -> bool:
        """Whether this stretch of the old text has lost much, even apart from these words.

        In a rewrite, one word stands in another's place by chance.
        """
        words = [
            it for it in WORD.finditer(self.before.text, start, end) if it[0] not in apart_from
        ]
        lost = {word[0] for word in words if self.forward(word.start()) is None}
        return len(lost) > max(1, len({word[0] for word in words}) / 3)

    @cached_property
    def removed_tokens(self) -> set[str]:
        return {token[0] for each in self.replacements for token in each.old}

    @cached_property
    def _kept(self) -> dict[int, int]:
        kept = (zip(each.old, each.new, strict=True) for each, is_kept in self._runs if is_kept)
        return {old.start(): new.start() for pairs in kept for old, new in pairs}

    @cached_property
    def _runs(self) -> list[tuple[Replacement, bool]]:
        return [run for hunk in self.hunks for run in self._align(hunk)]

    def _align(self, hunk: Hunk) -> Iterator[tuple[Replacement, bool]]:
        old, new = tokens_in(self.before, hunk.old), tokens_in(self.after, hunk.new)
        if max(len(old), len(new)) > _MAX_ALIGNED_TOKENS:
            yield Replacement(hunk, old, new), False
            return
        matcher = SequenceMatcher(None, [t[0] for t in old], [t[0] for t in new], autojunk=False)
        for tag, old_start, old_end, start, end in matcher.get_opcodes():
            yield Replacement(hunk, old[old_start:old_end], new[start:end]), tag == "equal"


@lru_cache(maxsize=256)  # Between two pauses in typing, most changed files stay as they are.
def difference_of(change: FileChange) -> TokenDifference:
    return TokenDifference(change)


def tokens_in(lines: Lines, numbers: range) -> list[Token]:
    return list(TOKEN.finditer(lines.text, lines.start(numbers.start), lines.start(numbers.stop)))


def parts_in(path: Path, text: str) -> Part:
    return parts_of(text, syntax_of(path))


class Work:
    """Valid while its trials are. `findings` are all that the work has brought, of any grade."""

    def __init__(
        self,
        differences: Sequence[TokenDifference],
        usable: Sequence[TokenDifference],
        findings: Sequence[Finding],
        old: Trial,
        new: Trial,
        only: Collection[Path] | None = None,
    ) -> None:
        self.findings, self.old, self.new = findings, old, new
        # Those to learn from: they have an old and a new text, which parses and is not private.
        self.edited_files = [each for each in usable if each.change.before and each.change.after]
        self.differences = {each.change.path: each for each in differences}
        self._only = only
        self._by_old_path = {each.change.old_path: each for each in differences}

    def is_in_scope(self, path: Path) -> bool:
        """A quick look edits only a few files."""
        is_near = self._only is None or path in self._only
        return is_near and path.is_relative_to(self.new.files.root)

    def text(self, path: Path) -> str:
        return self.new.readable_text(path) or ""

    def parts(self, path: Path) -> Part:
        return parts_in(path, self.text(path))

    def old_part(self, place: Place) -> Part:
        return parts_in(place.path, self.old.readable_text(place.path) or "").at(place.start)

    def new_path(self, old_path: Path) -> Path:
        difference = self._by_old_path.get(old_path)
        return difference.change.path if difference else old_path

    def forward(self, old_path: Path, offset: int) -> int | None:
        """Where a token of the old side is now. None if it was changed."""
        difference = self._by_old_path.get(old_path)
        return difference.forward(offset) if difference else offset

    def has_written(self, path: Path, start: int, end: int) -> bool:
        return path in self.differences and self.differences[path].has_written(start, end)

    def is_in_hunk(self, place: Place) -> bool:
        return place.path in self.differences and self.differences[place.path].writes(place)

    def files_with(self, word: str, like: Path) -> list[Path]:
        """The files in the language of `like` that have this text. It may read them all."""
        family = language_of(like).family
        alike = (path for path in self._source_files if language_of(path).family == family)
        return sorted(path for path in alike if word in self.new.peek(path))

    @cached_property
    def _source_files(self) -> list[Path]:
        return self.new.source_files() if self._only is None else list(self._only)
