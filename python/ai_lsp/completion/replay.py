"""Recorded model outputs, put through the editor's own review."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ai_lsp.checkers import Checkers
from ai_lsp.completion.review import review
from ai_lsp.domain.completion import CompletionContext, Judged, Silence, Suggestion
from ai_lsp.domain.positions import line_ending
from ai_lsp.domain.progress import Progress, no_progress
from ai_lsp.languages.registry import extension_of
from ai_lsp.settings.schema import Settings
from ai_lsp.system.closing import closing


@dataclass(frozen=True)
class Recording:
    """All that the review may know of a row: never its right answer."""

    id: object
    language: str
    before: str
    after: str
    model: str

    def accepting(self, suggestion: Suggestion) -> str:
        text = suggestion.text.replace("\n", line_ending(self.before + self.after))
        return self.before + text + self.after[suggestion.replaces :]


async def replay(
    recordings: Iterable[Recording], settings: Settings, progress: Progress = no_progress
) -> AsyncIterator[tuple[Recording, Judged | Silence]]:
    """Reviews each recording as the only file of an empty project."""
    with TemporaryDirectory(prefix="ai-lsp-replay-") as folder:
        root = Path(folder).resolve()
        async with closing(Checkers(root, settings, progress=progress)) as checkers:
            for row in recordings:
                path = root / f"case{extension_of(row.language)}"
                context = CompletionContext.between(row.before, row.after, row.language, path)
                yield row, await review(context, row.model, checkers)
