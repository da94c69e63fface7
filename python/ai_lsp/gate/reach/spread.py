"""Follows changed names from file to file, through imports and the types that depend on them.

A top-level name is followed through imports. A member is followed by its name alone, since a file
can hold an object without importing its class. Where that finds many files, a second pass takes
each class to change with any of its members, which tells the files that cannot hold one.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from ai_lsp.domain.edits import FileChange, overlays_of
from ai_lsp.gate.reach.declarations import GLOBALS
from ai_lsp.gate.reach.graph import Graph, Source
from ai_lsp.gate.reach.links import EVERYTHING, Link, family_of, links_in
from ai_lsp.gate.reach.namespaces import uses_touching
from ai_lsp.gate.reach.surface import Surface, surface_of
from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.trial import Trial

# These decide which other names a Python module has.
_MODULE_HOOKS = {"__all__", "__getattr__"}
# Checking so few is quicker than a second pass.
_FEW_FILES = 20


@dataclass
class _Seed:
    """What changed in one file: whole top-level `names`, and the `members` of some classes."""

    path: Path
    surface: Surface = field(default_factory=Surface)
    names: set[str] = field(default_factory=set)
    members: dict[str, set[str]] = field(default_factory=dict)


def affected_files(changes: Sequence[FileChange], graph: Graph, trial: Trial) -> set[Path]:
    seeds = [seed for change in changes for seed in _seeds(change) if seed.names or seed.members]
    if not seeds:
        return set()
    _, after = overlays_of(changes)
    graph.update(trial, after)
    narrow, wide = _by_member(seeds, graph), _Spread(graph, searched=())
    for seed in seeds:
        wide.add(seed.path, seed.surface, seed.names.union(seed.members))
    # Either is enough on its own, and one may end long before the other.
    for spread in (narrow, wide):
        if len(found := spread.run(until=lambda files: len(files) > _FEW_FILES)) <= _FEW_FILES:
            break
    else:
        found = narrow.run()
        found = found & wide.run(until=found.issubset)
    return {source.path for source in found}


def _by_member(seeds: Sequence[_Seed], graph: Graph) -> "_Spread":
    families = {family_of(seed.path) or "script" for seed in seeds}
    kindred = [source for source in graph.sources.values() if source.family in families]
    spread = _Spread(graph, kindred)
    for seed in seeds:
        spread.add(seed.path, seed.surface, seed.names)
        for owner, members in seed.members.items():
            spread.members |= members
            spread.edited |= members
            # An object may have to fit a protocol that is declared outside the workspace.
            if not all(member.startswith("_") for member in members):
                spread.affected |= {source for source in kindred if owner in source.words}
            if family_of(seed.path) == "script":
                spread.affected |= set(_imitators(seed.surface.members(owner) - members, kindred))
    return spread


def _imitators(members: set[str], sources: Sequence[Source]) -> Iterator[Source]:
    """An object that stands in for a class lists its members, and lacks one that is added."""
    return (source for source in sources if len(members & source.words) * 2 > len(members))


class _Spread:
    """Members are looked for in the `searched` files. With none, they stand for their class."""

    def __init__(self, graph: Graph, searched: Collection[Source]) -> None:
        self.affected, self.members = set[Source](), set[str]()
        self.edited = set[str]()  # The members that the change itself has altered.
        self._graph, self._searched = graph, searched
        self._followed = set[str]()
        self._pending: dict[Path, set[str]] = {}
        self._known = defaultdict[Path, set[str]](set)
        self._seen = defaultdict[Path, set[str]](set)

    def add(
        self, path: Path, surface: Surface, names: set[str], words: Collection[str] = ()
    ) -> None:
        """The file's `names` have changed, and so has whatever is built on them or on `words`."""
        by_member = bool(self._searched)
        unseen = names.union(words) - self._seen[path]
        self._seen[path] |= unseen
        following, members = surface.depending_on(unseen, by_member=by_member)
        self.members |= members
        self._pass_on(path, names | following)

    def run(self, until: Callable[[set[Source]], bool] = lambda _: False) -> set[Source]:
        """The files affected so far. Another call goes on from there."""
        while not until(self.affected):
            if self._pending:
                path = next(iter(self._pending))
                self._follow_names(path, self._pending.pop(path))
            elif fresh := self.members - self._followed:
                self._followed |= fresh
                self._follow_members(fresh)
            else:
                break
        return self.affected

    def _pass_on(self, path: Path, names: set[str]) -> None:
        if fresh := names - self._known[path]:
            self._known[path] |= fresh
            self._pending.setdefault(path, set()).update(fresh)

    def _follow_members(self, members: set[str]) -> None:
        for source in self._searched:
            if mentioned := members & source.words:
                self.affected.add(source)
                # An interface names an edited member without a dot.
                bare = mentioned & self.edited if source.family == "script" else ()
                self.add(source.path, source.surface, set(), [*_dotted(mentioned), *bare])

    def _follow_names(self, path: Path, names: set[str]) -> None:
        if GLOBALS in names:
            self.affected |= {
                each for each in self._graph.sources.values() if each.family == "script"
            }
        through = self._graph.through_packages(path) if family_of(path) == "python" else ()
        for source, link in chain(self._graph.importers(path, names), through):
            self._take(source, link, names)

    def _take(self, source: Source, link: Link, names: set[str]) -> None:
        is_all = EVERYTHING in names
        if link.alias == EVERYTHING:
            self.add(source.path, source.surface, names - {GLOBALS}, source.words if is_all else ())
        elif (
            not is_all
            and source.family == "script"
            and link.name == EVERYTHING
            and link.alias in source.surface.modules
        ):
            if not (used := source.surface.module_uses & uses_touching(link.alias, names)):
                return
            self.add(source.path, source.surface, set(), used)
        # Any other whole module of a script may be handed on under a name that is not known here.
        elif (
            is_all or link.name in names or (link.name == EVERYTHING and source.family == "script")
        ):
            self.add(source.path, source.surface, {link.alias})
        else:
            if link.name == EVERYTHING:
                self._take_module(source, link.alias, names)
            return
        self.affected.add(source)

    def _take_module(self, importer: Source, alias: str, names: set[str]) -> None:
        for source, name in self._graph.holders(importer, alias):
            if (used := names & source.words) or source.is_package:
                self.add(source.path, source.surface, set(), _dotted(used))
                self._pass_on(source.path, {name})  # Others may reach the module through this one.
                self.affected.add(source)


def _dotted(names: set[str]) -> list[str]:
    return [f".{name}" for name in names]


def _seeds(change: FileChange) -> Iterator[_Seed]:
    path, texts = change.path, (change.before or "", change.after or "")
    if change.moved_from:
        yield from _seeds(FileChange(change.moved_from, change.before, None))
        yield from _seeds(FileChange(path, None, change.after))
    elif language_id(path) == "json":
        yield _Seed(path, names={EVERYTHING})
    elif family_of(path):
        old, new = (surface_of(text, path) for text in texts)
        names, members = new.changed_since(old)
        names |= {link.alias for link in links_in(texts[0], path) ^ links_in(texts[1], path)}
        if change.before is None or change.after is None or names & _MODULE_HOOKS:
            names.add(EVERYTHING)
        if GLOBALS in members:
            names.add(GLOBALS)
        yield _Seed(path, new, names, members)
