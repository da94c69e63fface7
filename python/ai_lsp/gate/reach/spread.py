"""Follows changed names from file to file, through imports and the types that depend on them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from ai_lsp.checkers.trial import Trial
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.languages import language_of
from ai_lsp.gate.reach.graph import Graph, Source
from ai_lsp.gate.reach.links import EVERYTHING, Link, family_of, links_in
from ai_lsp.gate.reach.surface import GLOBALS, surface_of

# These decide which other names a Python module has.
_MODULE_HOOKS = {"__all__", "__getattr__"}


def affected_files(changes: Sequence[FileChange], graph: Graph, trial: Trial) -> set[Path]:
    pending = {path: names for change in changes for path, names in _changed(change) if names}
    if not pending:
        return set()
    graph.update(trial, (path for change in changes for path in (change.path, change.old_path)))
    affected, followed = set[Path](), defaultdict[Path, set[str]](set)
    while pending:
        path, names = pending.popitem()
        followed[path] |= names
        if GLOBALS in names:
            affected |= {each.path for each in graph.sources.values() if each.family == "script"}
        for source, (words, passed_on) in _takers(path, names, graph).items():
            affected.add(source.path)
            if fresh := (passed_on | source.surface.depending_on(words)) - followed[source.path]:
                pending.setdefault(source.path, set()).update(fresh)
    return affected


def _changed(change: FileChange) -> list[tuple[Path, set[str]]]:
    """The names that may now mean something else, for each file that the change has."""
    if change.moved_from:
        gone = FileChange(change.moved_from, change.before, None)
        return [*_changed(gone), *_changed(FileChange(change.path, None, change.after))]
    path, texts = change.path, (change.before or "", change.after or "")
    if not family_of(path):
        return [(path, {EVERYTHING})] if language_of(path) == "json" else []
    old, new = (surface_of(text, path) for text in texts)
    names = {name for name, _ in old.shapes.items() ^ new.shapes.items()}
    names |= {link.alias for link in links_in(texts[0], path) ^ links_in(texts[1], path)}
    if change.before is None or change.after is None or names & _MODULE_HOOKS:
        names.add(EVERYTHING)
    return [(path, names | new.depending_on(names))]


def _takers(path: Path, names: set[str], graph: Graph) -> dict[Source, tuple[set[str], set[str]]]:
    """For each file that takes any of the names: its words for them, and what it passes on."""
    takers: dict[Source, tuple[set[str], set[str]]] = {}
    through = graph.through_packages(path) if family_of(path) == "python" else ()
    for source, link in chain(graph.importers(path, names), through):
        if taken := _taken(source, link, names):
            words, passed_on = takers.setdefault(source, (set(), set()))
            words |= taken[0]
            passed_on |= taken[1]
    return takers


def _taken(source: Source, link: Link, names: set[str]) -> tuple[set[str], set[str]] | None:
    is_all = EVERYTHING in names
    if link.alias == EVERYTHING:
        return set(source.words if is_all else names), names - {GLOBALS}
    if link.name != EVERYTHING:
        return ({link.alias}, {link.alias}) if is_all or link.name in names else None
    # A script may hand a whole module on as a value, and so use a name that it never mentions.
    if is_all or source.family == "script":
        return {link.alias}, {link.alias}
    mentioned = names & source.words
    return (mentioned, {link.alias}) if mentioned or source.path.stem == "__init__" else None
