"""Learns a rewrite from small changes, and finds where it fits again.

A change replaces a run of a node's children. What it keeps of them becomes the pattern's holes.
Its context is a set of facts, and a place fits if it has all the facts that the examples share.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from ai_lsp.changes.difference import common_prefix_length
from ai_lsp.domain.edits import TextEdit, edited
from ai_lsp.next_edit.work import TokenDifference, parts_in
from ai_lsp.syntax.closing import line_start, margin_at
from ai_lsp.syntax.parts import WORD, Part

Fact = tuple[str, str]

_LONGEST_CHANGE = 600  # In characters. A longer one is not made twice.
_DEEPEST = 100
BRACKETS = ("(", "[", "<")


@dataclass(frozen=True)
class Site:
    """A run of a node's children other than commas. An empty run lies between two of them."""

    parent: Part
    siblings: Sequence[Part]
    first: int
    stop: int

    @property
    def run(self) -> Sequence[Part]:
        return self.siblings[self.first : self.stop]

    @property
    def previous(self) -> Part | None:
        return self.siblings[self.first - 1] if self.first else None

    @property
    def following(self) -> Part | None:
        return self.siblings[self.stop] if self.stop < len(self.siblings) else None

    @property
    def span(self) -> tuple[int, int]:
        if self.run:
            return self.run[0].start, self.run[-1].end
        gap = self.previous.end if self.previous else self.parent.start
        return gap, gap

    def facts(self) -> set[Fact]:
        parent = self.parent
        is_prose = not parent.node or parent.is_comment or parent.type.startswith("string")
        facts = {("inside", parent.type), ("inside", "prose" if is_prose else "code")}
        for side, neighbour in (("after", self.previous), ("before", self.following)):
            facts.add((side, neighbour.bare if neighbour else ""))
            if neighbour and not self.run:
                facts |= {
                    ("inside", f"{side} a {neighbour.type}"),
                    (f"{side} one that begins", _first_word(neighbour)),
                }
        if not self.run:
            facts.add(("in one that begins", _first_word(parent)))
        # Of `f(a, b)` or `List[a]`, for a run in the brackets.
        listed = next(
            (
                it
                for it in (parent, parent.parent)
                if it and it.source.startswith(BRACKETS, it.start)
            ),
            None,
        )
        if listed and listed.parent and (listed is parent or len(parent.children) == 1):
            callee = WORD.findall(parent.source[listed.parent.start : listed.start])
            facts.add(("call of", "".join(callee[-1:])))
        return facts


@dataclass(frozen=True, eq=False)
class Example:
    """One small change. `within` are the larger changes that it is a part of."""

    path: Path
    old: Site
    new: Site
    within: tuple["Example", ...] = ()

    @cached_property
    def holes(self) -> list[str]:
        """The texts that the change keeps, each as large as it can be."""
        kept = {part.bare for each in self.new.run for part in _values(each)}
        holes: list[Part] = []
        for part in (part for each in self.old.run for part in _values(each)):
            if part.bare in kept and (not holes or holes[-1].end <= part.start):
                holes.append(part)
        return list(dict.fromkeys(part.bare for part in holes))

    @cached_property
    def pattern(self) -> Hashable:
        """Equal for two examples that make the same change."""
        return tuple(tuple(map(self._shape, side.run)) for side in (self.old, self.new))

    @cached_property
    def fixed_words(self) -> list[str]:
        """The words that a place must have in order to match."""
        start, end = self.old.span
        blanks = [TextEdit(part.start, part.end, " ") for part in self._holes_in(self.old)]
        return WORD.findall(edited(self.old.parent.source, blanks, start, end))

    def facts(self) -> set[Fact]:
        return self.old.facts() | {(f"hole {n}", text) for n, text in enumerate(self.holes)}

    def rewrite(self, site: Site, facts: set[Fact]) -> TextEdit | None:
        """The same change at another site, if that matches and has these facts."""
        filled: dict[str, Part] = {}
        if not self._match(self.old.run, site.run, filled):
            return None
        found = {(f"hole {n}", filled[text].bare) for n, text in enumerate(self.holes)}
        if not facts <= site.facts() | found or self._is_made(site):
            return None
        if not self.new.run:
            return _deletion(site)
        return self._written(site, filled)

    def _shape(self, part: Part) -> Hashable:
        if self._is_hole(part):
            return self.holes.index(part.bare)
        return tuple(map(self._shape, _children(part))) or part.text

    def _is_hole(self, part: Part) -> bool:
        return part.bare in self.holes and _is_value(part)

    def _holes_in(self, site: Site) -> Iterator[Part]:
        pending = list(site.run)
        while pending:
            if self._is_hole(part := pending.pop()):
                yield part
            else:
                pending += part.children

    def _match(
        self, models: Sequence[Part], parts: Sequence[Part], filled: dict[str, Part]
    ) -> bool:
        def matches(model: Part, part: Part) -> bool:
            if self._is_hole(model):
                return part.is_named and filled.setdefault(model.bare, part).bare == part.bare
            if not model.children:
                return model.text == part.text
            return self._match(_children(model), _children(part), filled)

        return len(models) == len(parts) and all(map(matches, models, parts))

    def _is_made(self, site: Site) -> bool:
        """Whether the place is like the change's result already."""
        if not self.old.run:
            return all(new.bare in {it.bare for it in site.siblings} for new in self.new.run)
        around = [*site.run[:1], site.parent, *islice(site.parent.ancestors(), 2)]
        return any(self._match(self.new.run, [part], {}) for part in around if self.fixed_result)

    @cached_property
    def fixed_result(self) -> bool:
        return not all(map(self._is_hole, self.new.run))

    def _written(self, site: Site, filled: dict[str, Part]) -> TextEdit:
        source, (start, end) = self.new.parent.source, self.new.span
        at, target = site.span[0], site.parent.source
        beside = site.run[0] if site.run else _neighbour(site)
        margins = margin_at(source, start), margin_at(target, beside.start if beside else at)

        def indented(text: str) -> str:
            return text.replace(f"\n{margins[0]}", f"\n{margins[1]}")

        text = ""
        for hole in sorted(self._holes_in(self.new), key=lambda part: part.start):
            text += indented(source[start : hole.start]) + filled[hole.bare].text
            start = hole.end
        text += indented(source[start:end])
        if site.run:
            return TextEdit(*site.span, text)
        return self._insertion(site, text, indented(_separator(self.new)))

    def _insertion(self, site: Site, text: str, separator: str) -> TextEdit:
        neighbour = _neighbour(site)
        is_list = site.parent.text[0] in "([{" and ("," in separator or not _neighbour(self.new))
        if is_list and neighbour:
            margin = neighbour.source[
                line_start(neighbour.source, neighbour.start) : neighbour.start
            ]
            separator = ", " if margin.strip() else f",\n{margin}"
        if neighbour and neighbour is site.following:
            return TextEdit(neighbour.start, neighbour.start, text + separator)
        return TextEdit(*site.span, text if is_list and not neighbour else separator + text)


@lru_cache(maxsize=256)
def examples_in(difference: TokenDifference) -> list[Example]:
    """The file's small changes, each before its own parts."""
    change = difference.change
    old = parts_in(change.old_path, difference.before.text)
    found = _compare(change.path, old, parts_in(change.path, difference.after.text), (), 0)
    return [example for example in found if not _is_in_rewrite(example, difference)]


def sites_of(parents: Iterable[Part], length: int) -> Iterator[Site]:
    """Every run of so many children."""
    for parent in dict.fromkeys(parents):
        siblings = _children(parent)
        for first in range(len(siblings) - length + 1) if siblings else ():
            yield Site(parent, siblings, first, first + length)


def _is_in_rewrite(example: Example, difference: TokenDifference) -> bool:
    lines, (start, end) = difference.before, example.old.span
    first, last = lines.position(start)[0], lines.position(end)[0]
    own = WORD.findall(lines.text, start, end)
    hunks = (hunk.old for hunk in difference.hunks if first in hunk.old)
    return any(
        difference.rewrites(lines.start(each.start), lines.start(each.stop), own)
        for each in (range(first, last + 1), *hunks)
    )


def _compare(
    path: Path, old: Part, new: Part, within: tuple[Example, ...], depth: int
) -> Iterator[Example]:
    olds, news = _children(old), _children(new)
    for was, now in _differing_runs(olds, news) if depth < _DEEPEST else ():
        sites = Site(old, olds, was.start, was.stop), Site(new, news, now.start, now.stop)
        example = Example(path, *sites, within)
        is_small = all(end - start <= _LONGEST_CHANGE for start, end in (s.span for s in sites))
        if not (len(was) == len(now) == 1 and _are_versions(olds[was.start], news[now.start])):
            yield from [example] if is_small else ()
            continue
        pair = olds[was.start], news[now.start]
        # Changes to several children of a node may be one change, or each its own.
        is_whole = is_small and len(list(_differing_runs(*map(_children, pair)))) > 1
        yield from [example] if is_whole else ()
        yield from _compare(path, *pair, (*within, example) if is_whole else within, depth + 1)


def _differing_runs(olds: Sequence[Part], news: Sequence[Part]) -> Iterator[tuple[range, range]]:
    """Aligns the children that are equal, and among the rest those of one type."""
    for tag, was, now in _aligned([it.bare for it in olds], [it.bare for it in news]):
        if tag == "equal":
            continue
        items = [*(olds[at] for at in was), *(news[at] for at in now)]
        if len(was) != len(now) and all(WORD.fullmatch(item.text) for item in items):
            yield was, now  # Nothing says which of these names stands for which.
            continue
        types = [olds[at].type for at in was], [news[at].type for at in now]
        for inner_tag, one, other in _aligned(*types):
            one, other = was[one.start : one.stop], now[other.start : other.stop]
            if inner_tag == "equal":
                yield from ((one[n : n + 1], other[n : n + 1]) for n in range(len(one)))
            else:
                yield one, other


def _aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, range, range]]:
    """Among equal items, the matcher alone would pair the first that it finds."""
    head = common_prefix_length(old, new)
    tail = common_prefix_length(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    yield "equal", range(head), range(head)
    matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end], autojunk=False)
    for tag, old_start, old_stop, start, stop in matcher.get_opcodes():
        yield tag, range(head + old_start, head + old_stop), range(head + start, head + stop)
    yield "equal", range(old_end, len(old)), range(new_end, len(new))


def _are_versions(old: Part, new: Part) -> bool:
    """Whether the new node is the old one with changes inside, and not one around the other."""
    if old.type != new.type or not (old.children and new.children):
        return False
    inner, outer = sorted((old, new), key=lambda part: len(part.bare))
    return not any(part.bare == inner.bare for part in outer.descendants(inner.text))


def _first_word(part: Part) -> str:
    word = WORD.search(part.source, part.start, part.end)
    return word[0] if word else ""


def _children(part: Part) -> list[Part]:
    return [child for child in part.children if child.type != ","]


def _is_value(part: Part) -> bool:
    """Whether it can stand for any expression: no word of a string, and no member's name."""
    is_member = part.source[part.start - 1 : part.start] == "."
    return bool(part.node) and part.is_named and not is_member and "string_" not in part.type


def _values(part: Part) -> Iterator[Part]:
    return filter(_is_value, part.descendants())


def _neighbour(site: Site) -> Part | None:
    """The item beside the run that its separator belongs to."""
    return next((it for it in (site.previous, site.following) if it and it.is_named), None)


def _separator(site: Site) -> str:
    start, end = site.span
    if site.following and _neighbour(site) is site.following:
        return site.parent.source[end : site.following.start]
    return site.parent.source[site.previous.end : start] if site.previous else ""


def _deletion(site: Site) -> TextEdit:
    start, end = site.span
    if site.following and _neighbour(site) is site.following:
        return TextEdit(start, site.following.start, "")
    return TextEdit(site.previous.end if site.previous else start, end, "")
