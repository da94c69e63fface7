"""Which findings a change brings. An old one stays old if its code shifts, moves or is renamed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.changes.difference import Difference, introduced
from ai_lsp.domain.findings import Finding

Findings = Mapping[Path, Sequence[Finding]]
_Likeness = tuple[str, str, str]  # A finding's code, message and source line.

_WORD = re.compile(r"[\w$]+")
_DECLARES = re.compile(
    r"\b(def|class|function|interface|type|enum|namespace|func|const|let|var|as)\s+$"
    r"|^\s*((public|private|protected|static|readonly|async|get|set)\s+)+$|\bdef .*[(,*]\s*$"
)
_DECLARED = re.compile(r"\??:|\s*=(?!=)|[(<].*\{$")
_DEFINITION = re.compile(r"\s*(async )?def \w+[(\[]")
_SIGNATURE = re.compile(r"\s*((async )?def |\) *->)")
# Messages name places, as in `Self@method` or "declared on line 12", and those shift too.
_PLACE_IN_MESSAGE = re.compile(r"(?<=line )\d+|(?<=\w):\d+(:\d+)?")


@dataclass(frozen=True)
class Comparison:
    """In the `mended` files the checker has found a name that it lacked, so it now sees further."""

    new: list[Finding]
    mended: set[Path]


def compare(before: Findings, after: Findings, differences: Sequence[Difference]) -> Comparison:
    """Both sides go by the files' names after the change."""
    changed = {each.change.path: each for each in differences}
    renames = dict(pair for each in differences for pair in _renames(each))
    new: list[Finding] = []
    mended: set[Path] = set()
    gone: defaultdict[_Likeness, list[Path]] = defaultdict(list)
    # Checkers answer in any order, and a report must read the same every time.
    for path in sorted({*after, *before}, key=lambda path: (path not in changed, path)):
        if path not in changed and before.get(path) == after.get(path):
            continue
        # Both sides get the new names, so a finding also stays old if a rename passes it by.
        old = [_reworded(finding, renames) for finding in before.get(path, ())]
        present = [_reworded(finding, renames) for finding in after.get(path, ())]
        difference = changed.get(path)
        unmatched = _unmatched(old, present, difference)
        for finding in old:
            gone[_likeness(finding, renames)].append(path)
        for finding, original in zip(present, after.get(path, ()), strict=True):
            if id(finding) in unmatched:
                new.append(original)
            else:
                _forget(gone, finding, path, renames)
        kept = (each for each in old if not (difference and difference.deletes(each.place)))
        if _unknown_names(kept) - _unknown_names(present):
            mended.add(path)

    brought = []
    for finding in new:
        origins = gone[_likeness(_reworded(finding, renames), renames)]
        # A move may look like one of the code around it, so within a file any line may have moved.
        path = finding.place.path
        origin = path if path in origins else next((p for p in origins if p in changed), None)
        if origin and path in changed:
            origins.remove(origin)
        else:
            brought.append(finding)
    return Comparison(brought, mended)


def is_new_code(error: Finding, difference: Difference) -> bool:
    """Whether the error is in code that the change wrote, and not in old code that it broke.

    A clash between a rewritten signature and the old body or base is reported at the former.
    """
    place = error.place
    hunk = next((hunk for hunk in difference.hunks if place.line - 1 in hunk.new), None)
    if hunk is None:
        return not _DEFINITION.match(place.source_line) and difference.writes(place)
    replaced = [difference.before.content(line) for line in hunk.old]
    if len(hunk.old) == len(hunk.new) and _SIGNATURE.match(place.source_line):
        return not _SIGNATURE.match(replaced[hunk.new.index(place.line - 1)])
    definition = _DEFINITION.match(place.source_line)
    return not (definition and any(line.startswith(definition[0]) for line in replaced))


def _unmatched(
    old: Sequence[Finding], present: Sequence[Finding], difference: Difference | None
) -> set[int]:
    """The `id` of each present finding that has no old one in its place.

    Messages print types, which change. So the same complaint about the same text is old too,
    except in a rewritten line, where it may be about a new value.
    """
    shifts = difference.shifts if difference else ()
    fresh = {id(finding) for finding in introduced(old, present, shifts)}
    # Those that are matched already come first, and so keep their old ones.
    worded = [(each, _by_text(each)) for each in sorted(present, key=lambda f: id(f) in fresh)]
    left = introduced(list(map(_by_text, old)), [by_text for _, by_text in worded], shifts)
    still_fresh = set(map(id, left))

    def is_new(finding: Finding, by_text: Finding) -> bool:
        is_written = difference is not None and difference.writes(finding.place)
        is_about_value = is_written and not finding.is_unknown_name
        return id(by_text) in still_fresh or finding.is_syntax or is_about_value

    return {id(each) for each, by_text in worded if id(each) in fresh and is_new(each, by_text)}


def _by_text(finding: Finding) -> Finding:
    return replace(finding, message=finding.place.text)


def _forget(
    gone: dict[_Likeness, list[Path]], survivor: Finding, path: Path, renames: Mapping[str, str]
) -> None:
    """An old finding that is still in its place cannot have moved as well."""
    exact = _likeness(survivor, renames)
    alike = (key for key in gone if key[:2] == exact[:2] and path in gone[key])
    if key := exact if path in gone.get(exact, ()) else next(alike, None):
        gone[key].remove(path)


def _unknown_names(findings: Iterable[Finding]) -> Counter[str]:
    return Counter(each.message for each in findings if each.is_unknown_name)


def _likeness(finding: Finding, renames: Mapping[str, str]) -> _Likeness:
    return finding.code, finding.message, _renamed(finding.place.source_line.strip(), renames)


def _reworded(finding: Finding, renames: Mapping[str, str]) -> Finding:
    return replace(finding, message=_PLACE_IN_MESSAGE.sub("", _renamed(finding.message, renames)))


def _renamed(text: str, renames: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: renames.get(word[0], word[0]), text) if renames else text


def _renames(difference: Difference) -> Iterator[tuple[str, str]]:
    """Declarations that only change their name. A use that does so is another mistake."""
    if moved_from := difference.change.moved_from:
        yield moved_from.stem, difference.change.path.stem
    for hunk in difference.hunks:
        for old_line, new_line in zip(hunk.old, hunk.new, strict=False):
            old, new = difference.before.content(old_line), difference.after.content(new_line)
            if _WORD.split(old) != _WORD.split(new):
                continue
            for word, successor in zip(_WORD.finditer(old), _WORD.findall(new), strict=True):
                if word[0] != successor and _is_declared(old[: word.start()], old[word.end() :]):
                    yield word[0], successor


def _is_declared(head: str, tail: str) -> bool:
    return bool(_DECLARES.search(head[-200:]) or (not head.strip() and _DECLARED.match(tail)))
