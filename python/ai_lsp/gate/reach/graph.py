"""Who imports whom. It is kept between changes, and a file is read again only when it changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ai_lsp.domain.edits import Overlay
from ai_lsp.gate.reach.declarations import words_in
from ai_lsp.gate.reach.links import EVERYTHING, Family, Link, Module, family_of, links_in, module_of
from ai_lsp.gate.reach.packages import MANIFEST, Packages, package_of
from ai_lsp.gate.reach.surface import Surface, surface_of
from ai_lsp.lsp.trial import Trial


@dataclass(eq=False)
class Source:
    path: Path
    family: Family
    text: str
    links: frozenset[Link]

    @cached_property
    def surface(self) -> Surface:
        return surface_of(self.text, self.path)

    @cached_property
    def is_package(self) -> bool:
        return self.path.stem == "__init__"

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.text)


# For each name of a Python module, the files that import it and what they call it.
_Takers = dict[str, list[tuple[Source, str]]]


class Graph:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._revision, self._overlaid = -1, set[Path]()
        self._begin(Packages({}))

    def update(self, trial: Trial, overlay: Overlay) -> None:
        """Makes it that of the trial's workspace with `overlay` on top."""
        earlier, self._overlaid = self._overlaid, set(overlay)
        suspects, gone = earlier | self._overlaid, set[Path]()
        if trial.revision != self._revision:
            suspects = {*trial.source_files(), *overlay}
            manifests = {
                p: trial.readable_text(p) or "" for p in suspects if MANIFEST.fullmatch(p.name)
            }
            if manifests != self._packages.manifests:
                self._begin(Packages(manifests))
            gone = self._versions.keys() - suspects
        for path in (*suspects, *gone):
            saved = None if path in gone or path in overlay else trial.version(path)
            version = overlay.get(path, saved)
            if version != self._versions.get(path) and (family := family_of(path)):
                text = overlay.get(path) if saved is None else trial.readable_text(path)
                self._set(path, family, text or "")
            self._versions[path] = version
        for path in gone:
            del self._versions[path]
        self._revision = trial.revision

    def importers(self, path: Path, names: Iterable[str]) -> Iterator[tuple[Source, Link]]:
        """Every import that may lead to this file and take one of these names from it."""
        family, module = family_of(path) or "script", module_of(path)
        for start in range(len(module)):
            yield from _pairs(self._importers.get((family, module[start:]), {}))
        if family == "python":
            return
        everything = "*" in (names := set(names))
        for name in list(self._aliased) if everything else ("*", *names):
            for source, link in _pairs(self._aliased.get(name, {})):
                is_by_name = not everything and name not in ("*", "default")
                may_lead = is_by_name or link.module[-1] == module[-1] or self._is_vague(link, path)
                if may_lead and not self._packages.rules_out(link.module, path):
                    yield source, link

    def holders(self, source: Source, alias: str) -> Iterator[tuple[Source, str]]:
        """Python's files that have the module `alias` from `source`, each with its name for it."""
        found = [(source, alias)]
        for holder, name in found:  # It grows as it is read.
            yield holder, name
            takers = self._takers_of(holder)
            starred = [(other, name) for other, _ in takers.get(EVERYTHING, ())]
            found += [pair for pair in (*takers.get(name, ()), *starred) if pair not in found]

    def through_packages(self, path: Path) -> Iterator[tuple[Source, Link]]:
        """Python's `import a`, which reaches `a.b` once something else has imported that."""
        module = module_of(path)
        for end in range(len(self._root.parts), len(module)):
            for start in range(end):
                for source, link in _pairs(self._importers.get(("python", module[start:end]), {})):
                    if link.name == "*" and module[-1] in source.words:
                        yield source, link

    def _begin(self, packages: Packages) -> None:
        self.sources: dict[Path, Source] = {}
        self._packages = packages
        self._versions: dict[Path, object] = {}
        self._importers = defaultdict[tuple[Family, Module], dict[Source, list[Link]]](dict)
        # What scripts import through an alias or a package of the workspace, by the name imported.
        self._aliased = defaultdict[str, dict[Source, list[Link]]](dict)
        self._module_names = Counter[str]()
        self._takers: dict[Source, _Takers] = {}

    def _takers_of(self, source: Source) -> _Takers:
        if (takers := self._takers.get(source)) is None:
            takers = self._takers[source] = {}
            for other, link in self.importers(source.path, ()):
                if link.name != EVERYTHING or link.alias == EVERYTHING:
                    takers.setdefault(link.name, []).append((other, link.alias))
        return takers

    def _is_vague(self, link: Link, path: Path) -> bool:
        """An alias may lead to any script, unless it ends in the name of some other module."""
        is_entry = path.stem in ("index", "main") or "/".join(link.module) == package_of(
            link.module
        )
        return family_of(path) is not None and (is_entry or not self._module_names[link.module[-1]])

    def _set(self, path: Path, family: Family, text: str) -> None:
        old = self.sources.get(path)
        if old and old.text == text:
            return
        self._takers.clear()
        if old:
            del self.sources[path]
            self._module_names[module_of(path)[-1]] -= 1
            for link in old.links:
                self._importers[family, link.module].pop(old, None)
                self._aliased.get(link.name, {}).pop(old, None)
        if text:
            new = self.sources[path] = Source(path, family, text, links_in(text, path))
            self._module_names[module_of(path)[-1]] += 1
            for link in new.links:
                if family == "python" or link.module[:1] == path.parts[:1]:
                    self._importers[family, link.module].setdefault(new, []).append(link)
                elif not self._packages.is_external(link.module, path.parent):
                    self._aliased[link.name].setdefault(new, []).append(link)


def _pairs(importers: dict[Source, list[Link]]) -> Iterator[tuple[Source, Link]]:
    return ((source, link) for source, links in importers.items() for link in links)
