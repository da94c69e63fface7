"""Finds the files that use a changed name and that no checker reads, such as templates."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.errors import InputError
from ai_lsp.gate.file_kinds import is_prose
from ai_lsp.gate.report import Probes
from ai_lsp.system import git

_MAX_MODULES = 5
_PACKAGE_FILES = ("__init__", "index", "mod", "lib")


def unread_mentions(
    differences: Sequence[Difference],
    probes: Sequence[Probes],
    root: Path,
    covers: Callable[[Path], bool],
) -> list[Path]:
    """Each names both a declaration that has changed and its module. It belongs in a thread."""
    paths = []
    for module, names in list(_changed_names(differences, probes))[:_MAX_MODULES]:
        any_name = [word for name in names for word in ("-e", name)]
        asked = ("grep", "--untracked", "-lzIwF", "--all-match", "-e", module, "(", *any_name, ")")
        try:
            paths += [root / name for name in git.names(git.git(root, *asked))]
        except InputError:  # Nothing matches, or there is no repository.
            continue
    return [it for it in paths if not (covers(it) or is_prose(it))]


def _changed_names(
    differences: Sequence[Difference], probes: Sequence[Probes]
) -> Iterator[tuple[str, list[str]]]:
    contracts = {each.path: each.contracts for each in probes}
    for difference in differences:
        change, path = difference.change, difference.change.old_path
        names = [
            contract.name.rpartition(".")[2]
            for contract in contracts.get(path, ())
            if change.moved_from or contract.place.source_line.strip() not in (change.after or "")
        ]
        if names:
            yield path.parent.name if path.stem in _PACKAGE_FILES else path.stem, names
