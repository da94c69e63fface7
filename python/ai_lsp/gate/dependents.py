"""The projects that a change can reach. Within a project, the checker finds the dependents."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.file_kinds import is_named_minified
from ai_lsp.languages.checking import Checking, family_checking
from ai_lsp.lsp.trial import Trial

Projects = Mapping[Path, Sequence[Path]]  # The source files of each project, by its root.


def projects_of(trial: Trial) -> Mapping[Checking, Projects]:
    """The workspace's projects in each language, without data and minified files."""
    projects = defaultdict[Checking, dict[Path, list[Path]]](dict)
    for path in trial.source_files():
        checking = family_checking(path, trial.files.settings)
        if checking and not checking.is_data and not is_named_minified(path):
            root = checking.project_root(path, trial.files)
            projects[checking].setdefault(root, []).append(path)
    return projects


def reached_files(changes: Sequence[FileChange], trial: Trial) -> list[Path]:
    """The files of each project that has a change, or that uses one that is reached.

    It reads many files, so it belongs in a thread.
    """
    return [
        path
        for checking, sources in projects_of(trial).items()
        for path in _reached_in(checking, sources, changes, trial)
    ]


def _reached_in(
    checking: Checking, projects: Projects, changes: Sequence[FileChange], trial: Trial
) -> Iterator[Path]:
    files = trial.files
    paths = {path for change in changes for path in (change.old_path, change.path)}
    own = [path for path in paths if family_checking(path, files.settings) == checking]
    settings = {change.path for change in changes if checking.changes_settings(change)}
    inputs = settings | {path for path in paths if path.suffix in checking.imported_data}
    reached = {checking.project_root(path, files) for path in (*own, *settings)}
    reached |= {root for root in projects if any(root.is_relative_to(p.parent) for p in settings)}
    if not reached and not inputs:
        return
    unreached = {
        root: checking.dependencies(root, sources, trial)
        for root, sources in projects.items()
        if root not in reached
    }
    # A used path stands for the project that it lies in.
    for used in unreached.values():
        used |= {_owner(each, projects.keys() | reached) for each in used if isinstance(each, Path)}
    targets: set[Path | str] = {*inputs, *checking.module_names(own, files)}
    latest = set(reached)
    while unreached:
        for root in latest:
            targets |= {root, *checking.module_names(projects.get(root, ()), files)}
        latest = {root for root, used in unreached.items() if not targets.isdisjoint(used)}
        if not latest:
            break
        reached |= latest
        unreached = {root: used for root, used in unreached.items() if root not in latest}
    for root, sources in projects.items():
        if root in reached:
            yield from checking.within_reach(sources, [*own, *settings], trial)


def _owner(path: Path, roots: set[Path]) -> Path:
    """The root of the innermost project around a path, or the path itself if there is none."""
    return next((folder for folder in (path, *path.parents) if folder in roots), path)
