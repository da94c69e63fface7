"""The three probes: a file's structure, and the contract and callers of what an edit touches."""

import asyncio
import hashlib
import json
import math
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Place, Symbol
from ai_lsp.domain.positions import Lines, indent_of
from ai_lsp.gate.report import Probes, SymbolInfo
from ai_lsp.languages.checking import is_data
from ai_lsp.lsp.trial import Trial

_T = TypeVar("_T")
_MAX_ANSWERS = 500
# A change to many files shares these out, and gets at least one for each file.
_MAX_SYMBOLS = 40
# What is declared inside these is local, so no other code can depend on it.
_OPAQUE_KINDS = ("function", "method", "constructor", "variable", "constant", "property", "field")
_WORD = re.compile(r"[\w$]+")


class _Stretch(NamedTuple):
    """What an edit replaces. An insertion is no part of a symbol that has its `indent`."""

    start: int
    end: int
    indent: float


class ProbeCache:
    """Answers by the sha256 of all that they depend on. A failure is never kept."""

    def __init__(self) -> None:
        self.misses = 0
        self._answers: dict[str, Any] = {}  # The longest unused comes first.

    async def answer(self, key: object, ask: Callable[[], Awaitable[_T]]) -> _T:
        digest = _sha256(key)
        if digest in self._answers:
            answer = self._answers.pop(digest)
        else:
            self.misses += 1
            answer = await ask()
        self._answers[digest] = answer
        if len(self._answers) > _MAX_ANSWERS:
            del self._answers[next(iter(self._answers))]
        return cast(_T, answer)


class Prober:
    """Probes within one trial. A search for references that outlasts `seconds` is given up."""

    def __init__(self, cache: ProbeCache, trial: Trial, seconds: float | None = None) -> None:
        self._cache, self._trial, self._seconds = cache, trial, seconds

    async def all_touched(self, differences: Sequence[Difference]) -> list[Probes]:
        """What each edit touches. A file whose checker fails is left to the assessment."""
        limit = max(1, _MAX_SYMBOLS // max(1, len(differences)))

        async def probe(difference: Difference) -> Probes | None:
            with suppress(CheckerError):
                return await self._touched(difference, limit)
            return None

        covered = (each for each in differences if self._trial.covers(each.change.old_path))
        return [probes for probes in await asyncio.gather(*map(probe, covered)) if probes]

    async def at(self, path: Path, offset: int | None) -> Probes:
        outline = await self._outline(path)
        place = None if offset is None else _word_at(path, self._trial.text(path) or "", offset)
        if place is None or is_data(path):
            return Probes(path, outline)
        return Probes(path, outline, (await self._symbol_info(place.text, place),))

    async def _touched(self, difference: Difference, limit: int) -> Probes:
        change = difference.change
        path = change.path if change.before is None else change.old_path
        outline = await self._outline(path)
        if is_data(path):
            return Probes(path, outline)
        is_whole = change.before is None or change.after is None or change.moved_from
        symbols = outline if is_whole else _touched(outline, _stretches(difference))
        asked = [self._symbol_info(symbol.name, symbol.place) for symbol in list(symbols)[:limit]]
        return Probes(path, outline, tuple(await asyncio.gather(*asked)))

    async def _outline(self, path: Path) -> tuple[Symbol, ...]:
        key = ("outline", path, _sha256(self._trial.text(path)))
        return tuple(await self._cache.answer(key, lambda: self._trial.symbols(path)))

    async def _symbol_info(self, name: str, place: Place) -> SymbolInfo:
        trial, path, offset = self._trial, place.path, place.start
        key = (path, offset, await trial.state(path))

        async def references() -> list[Place]:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._seconds):
                    ask = partial(trial.references, path, offset)
                    return await self._cache.answer(("references", key), ask)
            return []

        hover = self._cache.answer(("hover", key), partial(trial.hover, path, offset))
        text, uses = await asyncio.gather(hover, references())
        return SymbolInfo(name, place, text, tuple(uses))


def _stretches(difference: Difference) -> list[_Stretch]:
    """An indented insertion belongs to the code above it."""
    stretches = []
    for hunk in difference.hunks:
        start, end = map(difference.before.start, (hunk.old.start, hunk.old.stop))
        added = (difference.after.content(line) for line in hunk.new if not hunk.old)
        indent = next((indent_of(line) for line in added if line.strip()), math.inf)
        if 0 < indent < math.inf:
            start = len(difference.before.text[:start].rstrip()) - 1
        stretches.append(_Stretch(start, end, indent or math.inf))
    return stretches


def _touched(
    symbols: Sequence[Symbol], stretches: Sequence[_Stretch], owner: str = ""
) -> Iterator[Symbol]:
    """The innermost symbols that other code can name, and a class whose own line changes."""
    for symbol in symbols:
        margin = indent_of(symbol.place.source_line)
        within = [
            each
            for each in stretches
            if each.start < symbol.end and symbol.start < each.end and each.indent > margin
        ]
        if not within:
            continue
        name = owner + symbol.name
        members = () if symbol.kind in _OPAQUE_KINDS else symbol.children
        inner = list(_touched(members, within, f"{name}."))
        if not inner or any(each.start <= symbol.place.start < each.end for each in within):
            yield replace(symbol, name=name)
        yield from inner


def _word_at(path: Path, text: str, offset: int) -> Place | None:
    lines = Lines(text)
    line, column = lines.position(offset)
    start, content = lines.start(line), lines.content(line)
    for word in _WORD.finditer(content):
        if word.start() <= column <= word.end():
            return Place.at(path, lines, start + word.start(), start + word.end())
    return None


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()
