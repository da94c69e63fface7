"""The index's tables, in an SQLite database in memory, and the queries on them.

Each version of a file has a number, which forms the high bits of its rows' ids. Only versions in
`files` are visible, so a file appears or vanishes in one step while its rows are written or
erased in many small ones. Every query reads a bounded number of rows.
"""

import itertools
import math
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ai_lsp.index.digest import Digest, family_of, key_of, storable
from ai_lsp.index.results import Continuation, Definition, Snippet
from ai_lsp.languages.registry import language_id, syntax_of
from ai_lsp.syntax.imports import MODULE, ImportedName

_ROW_BITS = 20
_ROWS_A_STEP = {"lines": 200, "snippets": 30, "definitions": 200, "imports": 200}
_MOST_ROWS = 600
_MOST_RESULTS = 50
_MOST_WORDS = 20
_MOST_SNIPPETS = 5
_MOST_PLACES = 200
_MOST_CANDIDATES = 40
_WORD = re.compile(r"[^\W\d]\w+")

_SCHEMA = """
PRAGMA temp_store = MEMORY;
PRAGMA journal_mode = OFF;
PRAGMA secure_delete = OFF;
CREATE TABLE files (version INTEGER PRIMARY KEY, family);
CREATE TABLE lines (family, text, previous);
CREATE INDEX lines_by_text ON lines (family, text, previous);
CREATE INDEX lines_by_previous ON lines (previous);
CREATE TABLE definitions (name, signature, role);
CREATE INDEX definitions_by_name ON definitions (name);
CREATE INDEX definitions_by_role ON definitions (role, name) WHERE role != '';
CREATE TABLE imports (module, name, template, origin, anchor, uses);
CREATE INDEX imports_by_name ON imports (name);
CREATE VIRTUAL TABLE snippets USING fts5 (
    text, detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'"
);
-- Small pages make for short merges, which run on the event loop.
INSERT INTO snippets (snippets, rank) VALUES ('pgsz', 500);
"""
_COLUMNS = {
    "lines": "family, text, previous",
    "snippets": "text",
    "definitions": "name, signature, role",
    "imports": "module, name, template, origin, anchor, uses",
}
# Joined to a table called `t`. CROSS makes SQLite begin with that table's index.
_VISIBLE = f"""CROSS JOIN files ON version = t.rowid >> {_ROW_BITS} AND version != :excluded
    AND :family IN (0, files.family)"""


class Store:
    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.executescript(_SCHEMA)
        self._numbers = itertools.count(1)
        self._versions: dict[Path, int] = {}
        self._paths: dict[int, Path] = {}
        self._sizes: dict[int, dict[str, int]] = {}
        self._hidden: list[int] = []
        self._snippets = 0

    def write(self, path: Path, digest: Digest) -> Iterator[None]:
        """Stores a file, in steps of about a millisecond. Hiding it meanwhile makes this void."""
        self.hide(path)
        version = self._versions[path] = next(self._numbers)
        self._paths[version] = path
        self._sizes[version] = {table: len(rows) for table, rows in digest.tables.items()}
        self._snippets += len(digest.tables["snippets"])
        for table, rows in digest.tables.items():
            marks = ", ?" * len(_COLUMNS[table].split())
            insert = f"INSERT INTO {table} (rowid, {_COLUMNS[table]}) VALUES (?{marks})"
            for start in range(0, len(rows), step := _ROWS_A_STEP[table]):
                numbered = enumerate(rows[start : start + step], (version << _ROW_BITS) + start)
                self._db.executemany(insert, [(number, *row) for number, row in numbered])
                yield
        if version in self._paths:
            family = family_of(language_id(path))
            self._db.execute("INSERT INTO files VALUES (?, ?)", (version, family))
        self._db.commit()

    def hide(self, path: Path) -> None:
        if version := self._versions.pop(path, 0):
            self._db.execute("DELETE FROM files WHERE version = ?", (version,))
            del self._paths[version]
            self._hidden.append(version)

    def erase_hidden(self) -> Iterator[None]:
        """Deletes the rows of hidden files, in steps. No `write` may be under way."""
        while self._hidden:
            version = self._hidden.pop()
            sizes, first = self._sizes.pop(version), version << _ROW_BITS
            self._snippets -= sizes["snippets"]
            for table, size in sizes.items():
                for start in range(first, first + size, step := _ROWS_A_STEP[table]):
                    erase = f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?"
                    self._db.execute(erase, (start, start + step - 1))
                    yield
            self._db.commit()

    def close(self) -> None:
        self._db.close()

    def named(self, name: str, language: str | None) -> list[Definition]:
        return self._definitions("name = :name", self._scope(language) | {"name": storable(name)})

    def with_role(self, role: str, beginning: str) -> list[Definition]:
        return self._definitions(
            "role != '' AND role = :role AND name >= :low AND name < :high",
            self._scope(None) | {"role": role} | _range_of(beginning),
        )

    def imports_of(self, name: str, into: Path) -> list[str]:
        rows = self._db.execute(
            f"""SELECT *, sum(uses) FROM (SELECT t.* FROM imports t {_VISIBLE} WHERE name = :name
            LIMIT {_MOST_ROWS}) GROUP BY origin, template, module, anchor, uses
            ORDER BY sum(uses) DESC LIMIT {_MOST_RESULTS}""",
            self._scope(language_id(into)) | {"name": storable(name)},
        )
        return _statements(((ImportedName(*row[:5]), row[-1]) for row in rows), into)

    def continuations(
        self, prefix: str, language: str, previous: str | None, excluding: Path | None
    ) -> list[Continuation]:
        values = self._scope(language, excluding) | _range_of(prefix.lstrip())
        values["previous"] = -1 if previous is None else key_of(previous)
        begins = "t.family = :family AND text > :low AND text < :high"
        tally = f"""SELECT text, count(*), sum(previous = :previous) FROM ({{}} LIMIT {_MOST_ROWS})
            GROUP BY text ORDER BY 3 DESC, 2 DESC LIMIT {_MOST_RESULTS}"""
        matching = f"SELECT text, previous FROM lines t {_VISIBLE} WHERE {begins} ORDER BY text"
        # One line may fill the whole allowance; the tally is unfair only if others lie beyond it.
        cut = self._db.execute(f"{matching} LIMIT 1 OFFSET {_MOST_ROWS - 1}", values).fetchone()
        if cut and cut[0] != self._db.execute(f"{matching} DESC LIMIT 1", values).fetchone()[0]:
            matching = f"""SELECT text, previous FROM (SELECT rowid, * FROM lines
                WHERE previous = :previous LIMIT {2 * _MOST_ROWS}) t {_VISIBLE} WHERE {begins}"""
        return [Continuation(*row) for row in self._db.execute(tally.format(matching), values)]

    def similar(self, text: str, language: str, excluding: Path | None) -> list[Snippet]:
        """The snippets most like `text`. Rare words choose the candidates; all words score them."""
        scope = self._scope(language, excluding)
        words = list(dict.fromkeys(reversed(_WORD.findall(text[-2_000:].lower()))))[:_MOST_WORDS]
        weights, votes = dict[str, float](), Counter[int]()
        for word in words:
            places = self._places(word, scope)
            is_rare = len(places) < _MOST_PLACES
            share = (len(places) + 1) / (self._snippets + 1) if is_rare else 0.1
            weights[word] = math.log(1 + 1 / share)
            if is_rare:
                votes.update(dict.fromkeys(places, round(100 * weights[word])))
            elif not votes:
                votes.update(places[:_MOST_CANDIDATES])
        scores = {}
        for place, _ in votes.most_common(_MOST_CANDIDATES):
            read = "SELECT text FROM snippets WHERE rowid = ?"
            [lines] = self._db.execute(read, (place,)).fetchone()
            shared = weights.keys() & _WORD.findall(lines.lower())
            scores[place, lines] = sum(weights[word] for word in sorted(shared))
        best = sorted(scores, key=lambda each: -scores[each])[:_MOST_SNIPPETS]
        return [Snippet(self._paths[place >> _ROW_BITS], lines) for place, lines in best]

    def _definitions(self, condition: str, values: dict[str, object]) -> list[Definition]:
        rows = self._db.execute(
            f"""SELECT name, signature, role, version FROM definitions t
            {_VISIBLE} WHERE {condition} LIMIT {_MOST_RESULTS}""",
            values,
        )
        return [Definition(name, header, role, self._paths[at]) for name, header, role, at in rows]

    def _places(self, word: str, scope: dict[str, object]) -> list[int]:
        rows = self._db.execute(
            f"""SELECT t.rowid FROM (SELECT rowid FROM snippets(:query) LIMIT {3 * _MOST_PLACES}) t
            {_VISIBLE} LIMIT {_MOST_PLACES}""",
            scope | {"query": f'"{word}"'},
        )
        return [place for (place,) in rows]

    def _scope(self, language: str | None, excluding: Path | None = None) -> dict[str, object]:
        return {
            "family": (family_of(language) or -1) if language else 0,
            "excluded": self._versions.get(excluding, 0) if excluding else 0,
        }


def _statements(uses: Iterable[tuple[ImportedName, int]], into: Path) -> list[str]:
    """One statement for each origin that is used or the only one, in its commonest spelling."""
    spellings = defaultdict[str, Counter[str]](Counter)
    for imported, count in uses:
        if (module := syntax_of(into).imports.module_from(imported, into)) is not None:
            spellings[imported.origin][imported.template.replace(MODULE, module)] += count
    found = []
    for texts in sorted(spellings.values(), key=Counter.total, reverse=True):
        # Where some import a class for its type alone, the plain import serves every use.
        plain = [text for text in texts if "type" not in text.split()]
        if texts.total() or len(spellings) == 1:
            found.append(max(plain or texts, key=texts.__getitem__))
    return found


def _range_of(beginning: str) -> dict[str, object]:
    return {"low": storable(beginning), "high": storable(beginning) + "\U0010ffff"}
