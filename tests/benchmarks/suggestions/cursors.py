"""The seeded places that the suggestion benchmarks use. They were fixed before any tuning.

Thresholds and prompts are chosen on the tuning packages; figures come from the reporting ones.
"""

import random
import re
from dataclasses import dataclass
from itertools import accumulate

from ai_lsp.domain.positions import with_lf
from ai_lsp.languages.registry import syntax_of
from ai_lsp.system.files import read_text
from tests.benchmarks.corpus import PACKAGES

SETS = {
    "tuning": ("click", "httpx", "immer", "react-calendar"),
    "reporting": ("flask", "rich", "rxjs", "@tanstack/query-core"),
}
STRETCHES_IN_A_PACKAGE = {"tuning": 6, "reporting": 10}
# Neighbouring cursors share the beginning of their prompts, which spares most of the reading.
CURSORS_IN_A_STRETCH = 8

_STRETCH_CHARACTERS = 1200
_STRETCH_LINES = 12
_INSIDE_A_WORD = 2 / 3
_BODY_CHARACTERS = range(100, 260)
# Tables that a program wrote, and nobody types.
_GENERATED = re.compile(r"_emoji_codes|_unicode_data")


@dataclass(frozen=True)
class Hole:
    """A file from which `truth` has been removed."""

    name: str
    before: str
    truth: str
    after: str


def packages(which):
    return [package for name in SETS[which] for package in PACKAGES if package.name == name]


def stretches(package, which):
    """Lists of holes, each the rest of a line of code. Comments and docstrings have none."""
    chance = random.Random(f"cursors of {package.name}")
    files = sources(package)
    starts = [(source, start) for source in files for start, _ in source.code_lines]
    chance.shuffle(starts)
    taken, found = set(), []
    for source, first in starts:
        lines = [line for line in source.code_lines if 0 <= line[0] - first < _STRETCH_CHARACTERS]
        places = {(source.name, line) for line in lines}
        if len(lines) >= _STRETCH_LINES and taken.isdisjoint(places):
            taken |= places
            chosen = sorted(chance.sample(lines, CURSORS_IN_A_STRETCH))
            found.append([source.hole(_cursor(source, line, chance), line[1]) for line in chosen])
        if len(found) == STRETCHES_IN_A_PACKAGE[which]:
            break
    return found


def scattered(package, count):
    """Holes like those of `stretches`, but anywhere in the package."""
    chance = random.Random(f"scattered cursors of {package.name}")
    lines = [(source, line) for source in sources(package) for line in source.code_lines]
    return [
        source.hole(_cursor(source, line, chance), line[1])
        for source, line in chance.sample(lines, count)
    ]


def function_bodies(package):
    """Holes in a seeded order, each the few lines of code that make a function's body."""
    files = sources(package)
    holes = [source.hole(*body) for source in files for body in source.bodies()]
    random.Random(f"functions of {package.name}").shuffle(holes)
    return holes


def sources(package):
    return [
        Source(package.root, path) for path in package.files() if not _GENERATED.search(str(path))
    ]


def _cursor(source, line, chance):
    text, offsets = source.text, range(*line)
    inside = [offset for offset in offsets if re.fullmatch(r"\w\w", text[offset - 1 : offset + 1])]
    others = [offset for offset in offsets if offset not in inside]
    return chance.choice(inside if chance.random() < _INSIDE_A_WORD else others)


class Source:
    """A file, with the spans of its lines of code."""

    def __init__(self, root, path):
        self.name, self.text = path.relative_to(root).as_posix(), with_lf(read_text(path))
        self._nodes = [syntax_of(path).parse(self.text).root]
        for node in self._nodes:
            self._nodes += node.children
        self._lines = self.text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._prose = {
            row
            for node in self._nodes
            if node.type == "comment" or _is_docstring(node)
            for row in range(node.start_point.row, node.end_point.row + 1)
        }
        self.code_lines = [
            self._span(row)
            for row, line in enumerate(self._lines)
            if row not in self._prose and re.search(r"\w\w", line)
        ]

    def hole(self, start, end):
        return Hole(self.name, self.text[:start], self.text[start:end], self.text[end:])

    def bodies(self):
        for node in self._nodes:
            is_function = re.fullmatch(r"(function|method)_(definition|declaration)", node.type)
            body = node.child_by_field_name("body") if is_function else None
            code = [each for each in body.named_children if not _is_docstring(each)] if body else []
            if not code:
                continue
            first, last = code[0].start_point.row, code[-1].end_point.row
            keys = sum(len(line.strip()) + 1 for line in self._lines[first : last + 1])
            is_plain = self._prose.isdisjoint(range(first, last + 1))
            if node.start_point.row < first < last and is_plain and keys in _BODY_CHARACTERS:
                yield self._span(first)[0], self._span(last)[1]

    def _span(self, row):
        line, start = self._lines[row], self._starts[row]
        return start + len(line) - len(line.lstrip()), start + len(line.rstrip())


def _is_docstring(node):
    return node.type == "expression_statement" and node.children[0].type == "string"
