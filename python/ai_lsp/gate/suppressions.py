"""Finds the suppressions that a change adds. One that moves with its code is not added."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.findings import Place
from ai_lsp.domain.positions import Lines
from ai_lsp.languages.checking import Suppressions, built_in_for
from ai_lsp.languages.registry import syntax_of

_LONG_QUOTE = re.compile(r'"{3}|\'{3}|`|\\$')
# A suppressed line that is edited keeps its suppression if this much of it stays.
_SIMILAR = 0.6
_MAX_COMPARED = 200


@dataclass(frozen=True)
class Suppression:
    place: Place
    directive: str
    form: str  # The name of its group in the language's pattern.
    rules: frozenset[str]  # Empty for all.
    code: str  # The line that it excuses; empty for a whole file.

    def covers(self, other: "Suppression") -> bool:
        is_as_wide = not self.rules or (bool(other.rules) and other.rules <= self.rules)
        return _kind(self.directive) == _kind(other.directive) and is_as_wide


def added_suppressions(differences: Sequence[Difference]) -> list[Suppression]:
    old, new = list[Suppression](), list[Suppression]()
    for difference in differences:
        before, after = (list(_candidates(difference, is_old=side)) for side in (True, False))
        # Most edits leave them alone, and so are spared the parsing of both texts.
        if not _are_alike(before, after) or (after and _needs_parsing(difference, after)):
            old += _outside_strings(before, difference.before.text, difference.change.old_path)
            new += _outside_strings(after, difference.after.text, difference.change.path)
    for is_same in (_is_unchanged, _is_edited):
        new = [each for each in new if not _take(old, each, is_same)]
    return new


def without(suppressions: Iterable[Suppression], text: str) -> str:
    """The text with their directives blanked out, and everything else in its place."""
    for each in suppressions:
        start, end, filler = (
            each.place.start,
            each.place.end,
            " " if each.form == "decorator" else "_",
        )
        text = text[:start] + filler * (end - start) + text[end:]
    return text


def _kind(directive: str) -> str:
    return "".join(directive.split()).replace("expect-error", "ignore")


def _take(
    old: list[Suppression],
    new: Suppression,
    is_same: Callable[[Suppression, Suppression], bool],
) -> bool:
    for index, candidate in enumerate(old):
        if is_same(candidate, new) and candidate.covers(new):
            del old[index]
            return True
    return False


def _is_unchanged(old: Suppression, new: Suppression) -> bool:
    # A whole file's suppression hides other errors in another file.
    return old.code == new.code and (bool(new.code) or old.place.path == new.place.path)


def _is_edited(old: Suppression, new: Suppression) -> bool:
    matcher = SequenceMatcher(None, old.code[:_MAX_COMPARED], new.code[:_MAX_COMPARED])
    return old.place.path == new.place.path and matcher.ratio() >= _SIMILAR


def _are_alike(old: list[Suppression], new: list[Suppression]) -> bool:
    return len(old) == len(new) and all(
        _is_unchanged(one, other) and one.covers(other) for one, other in zip(old, new, strict=True)
    )


def _needs_parsing(difference: Difference, found: list[Suppression]) -> bool:
    """Whether one of them may have left a string."""
    lines = (
        side.content(line)
        for hunk in difference.hunks
        for side, changed in ((difference.before, hunk.old), (difference.after, hunk.new))
        for line in changed
    )
    is_written = any(difference.writes(each.place) for each in found)
    return is_written or any(map(_LONG_QUOTE.search, lines))


def _candidates(difference: Difference, *, is_old: bool) -> Iterator[Suppression]:
    """Both sides go by the file's name after the change."""
    change, lines = difference.change, difference.before if is_old else difference.after
    checking = built_in_for(change.old_path if is_old else change.path)
    if not checking or not checking.suppressions:
        return
    for match in _near_clues(checking.suppressions, lines):
        groups = match.groupdict()
        form = next(name for name in ("line", "below", "decorator", "file") if groups.get(name))
        place = Place.at(change.path, lines, *match.span(form))
        rules = frozenset(re.findall(r"[\w:-]+", groups.get("rules") or ""))
        if form == "line":
            code = lines.text[lines.start(place.line - 1) : match.start()].partition("#")[0]
        else:
            code = "" if form == "file" else _next_code(lines, place.line - 1)
        yield Suppression(place, match[form], form, rules, code.strip())


def _near_clues(suppressions: Suppressions, lines: Lines) -> list[re.Match[str]]:
    """The matches of a language's pattern. It is slow, so it gets only the lines around clues."""
    clues = (found for clue in suppressions.clues for found in re.finditer(clue, lines.text))
    rows = sorted({lines.position(clue.start())[0] for clue in clues})
    stretches = ((lines.start(max(0, row - 1)), lines.start(row + 2)) for row in rows)
    matches = (it for span in stretches for it in suppressions.pattern.finditer(lines.text, *span))
    return list({match.end(): match for match in matches}.values())


def _outside_strings(found: list[Suppression], text: str, path: Path) -> Iterator[Suppression]:
    tree = syntax_of(path).parse(text) if found else None
    for each in found:
        node = tree.node_at(each.place.end - 1) if tree else None
        wanted = "identifier" if each.form == "decorator" else "comment"
        if node is None or node.type in (wanted, "ERROR"):
            yield each


def _next_code(lines: Lines, line: int) -> str:
    following = (lines.content(below).strip() for below in range(line + 1, len(lines)))
    return next((text for text in following if text and not text.startswith("//")), "")
