"""Finds the suppressions that a change adds. One that moves with its code is not added."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.findings import Place
from ai_lsp.domain.positions import Lines
from ai_lsp.languages.registry import language_id, syntax_of

_PYTHON = re.compile(
    r"""\#\s*(?P<name>(type|ty|pyright)\s*:\s*ignore)\b(\s*\[(?P<rules>[^\]\n]*)\])?
      | \#\s*(?P<mode>pyright\s*:[^\n\#]*(\b(basic|standard)\b|=\s*(?i:false|none|warn|info)\w*))
      | (?P<decorator>@\s*(\w+\.)?no_type_check\b|\bno_type_check(?=\s+as\b))""",
    re.VERBOSE,
)
_SCRIPT = re.compile(r"(?:/[/*]|^)[/* \t]*(?P<name>@ts-(ignore|expect-error|(?i:nocheck)))", re.M)
_PATTERNS = {
    "python": _PYTHON,
    **dict.fromkeys(("typescript", "typescriptreact", "javascript", "javascriptreact"), _SCRIPT),
    "yaml": re.compile(r"^\s*#\s*(?P<name>yaml-language-server-disable)", re.MULTILINE),
}
_CLUES = ("ignore", "pyright", "no_type_check", "@ts-", "yaml-language-server")
_LONG_QUOTE = re.compile(r'"{3}|\'{3}|`|\\$')
# A suppressed line that is edited keeps its suppression if this much of it stays.
_SIMILAR = 0.6
_MAX_COMPARED = 200


def added_suppressions(differences: Sequence[Difference]) -> list[tuple[Place, str]]:
    old, new = list[_Suppression](), list[_Suppression]()
    for difference in differences:
        before, after = (list(_candidates(difference, is_old=side)) for side in (True, False))
        # Most edits leave them alone, and so are spared the parsing of both texts.
        if not _are_alike(before, after) or (after and _needs_parsing(difference, after)):
            old += _outside_strings(before, difference.before.text, difference.change.old_path)
            new += _outside_strings(after, difference.after.text, difference.change.path)
    for is_same in (_is_unchanged, _is_edited):
        new = [each for each in new if not _take(old, each, is_same)]
    return [(each.place, each.directive) for each in new]


@dataclass(frozen=True)
class _Suppression:
    place: Place
    directive: str
    rules: frozenset[str]  # Empty for all.
    code: str  # The line that it excuses; empty for a whole file.

    def covers(self, other: "_Suppression") -> bool:
        is_as_wide = not self.rules or (bool(other.rules) and other.rules <= self.rules)
        return _kind(self.directive) == _kind(other.directive) and is_as_wide


def _kind(directive: str) -> str:
    return "".join(directive.split()).replace("expect-error", "ignore")


def _take(
    old: list[_Suppression],
    new: _Suppression,
    is_same: Callable[[_Suppression, _Suppression], bool],
) -> bool:
    for index, candidate in enumerate(old):
        if is_same(candidate, new) and candidate.covers(new):
            del old[index]
            return True
    return False


def _is_unchanged(old: _Suppression, new: _Suppression) -> bool:
    # A whole file's suppression hides other errors in another file.
    return old.code == new.code and (bool(new.code) or old.place.path == new.place.path)


def _is_edited(old: _Suppression, new: _Suppression) -> bool:
    matcher = SequenceMatcher(None, old.code[:_MAX_COMPARED], new.code[:_MAX_COMPARED])
    return old.place.path == new.place.path and matcher.ratio() >= _SIMILAR


def _are_alike(old: list[_Suppression], new: list[_Suppression]) -> bool:
    return len(old) == len(new) and all(
        _is_unchanged(one, other) and one.covers(other) for one, other in zip(old, new, strict=True)
    )


def _needs_parsing(difference: Difference, found: list[_Suppression]) -> bool:
    """Whether one of them may have left a string."""
    lines = (
        side.content(line)
        for hunk in difference.hunks
        for side, changed in ((difference.before, hunk.old), (difference.after, hunk.new))
        for line in changed
    )
    is_written = any(difference.writes(each.place) for each in found)
    return is_written or any(map(_LONG_QUOTE.search, lines))


def _candidates(difference: Difference, *, is_old: bool) -> Iterator[_Suppression]:
    """Both sides go by the file's name after the change."""
    change, lines = difference.change, difference.before if is_old else difference.after
    language = language_id(change.old_path if is_old else change.path)
    if language not in _PATTERNS:
        return
    for match in _near_clues(_PATTERNS[language], lines):
        groups = match.groupdict()
        group = next(name for name in ("name", "mode", "decorator") if groups.get(name))
        start, end = match.span(group)
        line, column = lines.position(start)
        place = Place(change.path, start, end, line + 1, column + 1, lines.content(line))
        rules = frozenset(re.findall(r"[\w:-]+", groups.get("rules") or ""))
        is_inline = language == "python" and group != "decorator"
        code = place.source_line.partition("#")[0] if is_inline else _next_code(lines, line)
        is_whole_file = "nocheck" in match[group].lower()
        yield _Suppression(place, match[group], rules, "" if is_whole_file else code.strip())


def _near_clues(pattern: re.Pattern[str], lines: Lines) -> list[re.Match[str]]:
    """The patterns are slow, so they get only the lines around each clue."""
    clues = (found for clue in _CLUES for found in re.finditer(clue, lines.text))
    rows = sorted({lines.position(clue.start())[0] for clue in clues})
    stretches = ((lines.start(max(0, row - 1)), lines.start(row + 2)) for row in rows)
    found = {each.end(): each for span in stretches for each in pattern.finditer(lines.text, *span)}
    return list(found.values())


def _outside_strings(found: list[_Suppression], text: str, path: Path) -> Iterator[_Suppression]:
    tree = syntax_of(path).parse(text) if found else None
    for each in found:
        node = tree.node_at(each.place.end - 1) if tree else None
        wanted = "identifier" if each.directive.endswith("no_type_check") else "comment"
        if node is None or node.type in (wanted, "ERROR"):
            yield each


def _next_code(lines: Lines, line: int) -> str:
    following = (lines.content(below).strip() for below in range(line + 1, len(lines)))
    return next((text for text in following if text and not text.startswith("//")), "")
