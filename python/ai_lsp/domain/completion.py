"""A cursor, and what may be suggested there.

All text here has LF line ends and no BOM. The edges restore the file's own.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from ai_lsp.domain.positions import with_lf
from ai_lsp.domain.verdicts import Verdict


@dataclass(frozen=True)
class CompletionContext:
    """A file split at the cursor: `above`, then its line's `prefix` and `suffix`, then `below`."""

    prefix: str
    suffix: str
    above: str = ""
    below: str = ""
    language: str = "python"
    path: Path | None = None

    @classmethod
    def between(cls, before: str, after: str, language: str, path: Path | None = None) -> Self:
        """The context of a cursor between two texts, as an editor or the disk holds them."""
        before, after = with_lf(before).removeprefix("\ufeff"), with_lf(after)
        line_start = before.rfind("\n") + 1
        suffix, line_end, rest = after.partition("\n")
        return cls(
            before[line_start:], suffix, before[:line_start], line_end + rest, language, path
        )

    @cached_property
    def before(self) -> str:
        return self.above + self.prefix

    @cached_property
    def after(self) -> str:
        return self.suffix + self.below

    @cached_property
    def text(self) -> str:
        return self.before + self.after

    @property
    def offset(self) -> int:
        return len(self.above) + len(self.prefix)


@dataclass(frozen=True)
class Suggestion:
    """Text for the cursor, in place of the first `replaces` characters of the suffix.

    The replaced characters occur in `text` in their order, so accepting loses nothing typed.
    """

    text: str
    replaces: int = 0

    def applied_to(self, context: CompletionContext) -> str:
        return context.before + self.text + context.after[self.replaces :]


@dataclass(frozen=True)
class Silence:
    """Why there is nothing to suggest. Every silence has a reason that the user can read."""

    reason: str


@dataclass(frozen=True)
class Judged:
    """A suggestion and the gate's verdict on it. A held one is never shown as ghost text."""

    suggestion: Suggestion
    verdict: Verdict
