"""Detects renames among deleted and created files, by the likeness of their lines."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from ai_lsp.domain.edits import FileChange

_SIMILAR = 0.5
_MAX_COMPARED_PAIRS = 2_500


def with_renames(changes: list[FileChange]) -> list[FileChange]:
    """Joins each deleted file with the new one that is most like it, staged or not."""
    deleted = [change for change in changes if change.after is None and change.before]
    created = [change for change in changes if change.before is None and not change.unreadable]
    # By text, because on Windows the paths Cart.ts and cart.ts are equal.
    result = {str(change.path): change for change in changes}
    for _, old, new in sorted(_similar_pairs(deleted, created), key=lambda pair: -pair[0]):
        if str(old.path) in result and result[str(new.path)] is new:
            del result[str(old.path)]
            result[str(new.path)] = replace(new, before=old.before, moved_from=old.path)
    return list(result.values())


def _similar_pairs(
    deleted: list[FileChange], created: list[FileChange]
) -> Iterator[tuple[float, FileChange, FileChange]]:
    """Scores each pair that may be a rename. One that keeps its name beats all that do not."""
    is_few = len(deleted) * len(created) <= _MAX_COMPARED_PAIRS
    for old in deleted:
        matcher = SequenceMatcher(None, b=(old.before or "").splitlines(), autojunk=False)
        for new in created:
            is_respelt = str(old.path).lower() == str(new.path).lower()
            has_same_name = is_respelt or old.path.name == new.path.name
            if is_few or has_same_name or old.before == new.after:
                matcher.set_seq1((new.after or "").splitlines())
                if (similarity := matcher.quick_ratio()) >= _SIMILAR or is_respelt:
                    yield similarity + (1 if has_same_name else 0), old, new
