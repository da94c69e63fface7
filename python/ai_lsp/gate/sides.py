"""The workspace before a change and after it, as the checkers are to see it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ai_lsp.domain.edits import FileChange, Overlay, overlays_of
from ai_lsp.languages.checking import built_in


class Side(NamedTuple):
    """The arguments of a trial."""

    texts: Overlay
    settings: Overlay


def sides_of(
    changes: Sequence[FileChange], others: Sequence[FileChange], root: Path, *, is_whole: bool
) -> tuple[Side, Side]:
    """The old side and the new. `is_whole` is for a check of whole projects.

    `changes` are to files that the checkers read, and `others` to files that may configure them.
    """
    languages = built_in().values() if is_whole else ()
    stand_ins = [each for language in languages for each in language.stand_ins(changes, root)]
    # Only as files in a copy can these be found through a link, as a package's are.
    absent = {each.path: each.after for each in stand_ins if not each.path.exists()}
    # A manifest may declare a package, and compiled code may include any file.
    included = [each for each in others if not each.unreadable]
    old_texts, new_texts = overlays_of([*stand_ins, *changes, *included])
    old_settings, new_settings = overlays_of(settings_changes([*changes, *others]))
    return Side(old_texts, {**absent, **old_settings}), Side(new_texts, {**absent, **new_settings})


def settings_changes(changes: Iterable[FileChange]) -> list[FileChange]:
    """Each side is checked under its own settings. The guards hold looser ones regardless."""
    checkings = built_in().values()
    return [each for each in changes if any(it.changes_settings(each) for it in checkings)]
