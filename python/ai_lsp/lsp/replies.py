"""Turns a server's replies into the domain's values."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ai_lsp.domain.edits import TextEdit
from ai_lsp.domain.findings import Place, Severity, Symbol
from ai_lsp.domain.positions import Lines
from ai_lsp.lsp.connection import Json

UNNECESSARY = 1  # The protocol's tag for code that editors grey out.
SEVERITIES = {1: Severity.ERROR, 2: Severity.WARNING}

_MAX_DEPTH = 30  # Of an outline. Data can nest deeper than Python can recurse.
_SYMBOL_KINDS = (
    *("symbol", "file", "module", "namespace", "package", "class", "method", "property", "field"),
    *("constructor", "enum", "interface", "function", "variable", "constant", "string", "number"),
    *("boolean", "array", "object", "key", "null", "enum member", "struct", "event", "operator"),
    "type parameter",
)


@dataclass(frozen=True)
class Document:
    """A file's text, which the server may hold with `added_lines` of ours before it."""

    path: Path
    text: str
    added_lines: int = 0

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self.text)

    def position(self, offset: int) -> Json:
        line, column = self._lines.utf16_position(min(max(offset, 0), len(self.text)))
        return {"line": line + self.added_lines, "character": column}

    def offset(self, position: Json) -> int:
        line = position["line"] - self.added_lines
        return self._lines.offset_from_utf16(line, position["character"]) if line >= 0 else 0

    def place(self, span: Json) -> Place:
        start, end = self.offset(span["start"]), self.offset(span["end"])
        return Place.at(self.path, self._lines, start, end)

    def edit(self, entry: Json) -> TextEdit:
        span = entry["range"]
        return TextEdit(self.offset(span["start"]), self.offset(span["end"]), entry["newText"])


def malformed(document: Document, spans: Iterable[tuple[int, int]], code: str) -> list[Json]:
    """Diagnostics for a grammar's errors, in a file that its server passes over."""
    ranges = ({"start": document.position(a), "end": document.position(b)} for a, b in spans)
    return [{"range": each, "code": code, "message": "malformed code"} for each in ranges]


def is_serious(diagnostic: Json) -> bool:
    """Whether it is an error or a warning."""
    return (diagnostic.get("severity") or 1) in SEVERITIES


def to_symbol(entry: Json, document: Document, depth: int = 0) -> Symbol:
    whole = entry.get("range") or entry["location"]["range"]
    kind = entry["kind"]
    return Symbol(
        name=entry["name"],
        kind=_SYMBOL_KINDS[kind if kind < len(_SYMBOL_KINDS) else 0],
        place=document.place(entry.get("selectionRange") or whole),
        start=document.offset(whole["start"]),
        end=document.offset(whole["end"]),
        children=to_symbols(entry.get("children"), document, depth + 1)
        if depth < _MAX_DEPTH
        else (),
    )


def to_symbols(reply: Json, document: Document, depth: int = 0) -> tuple[Symbol, ...]:
    symbols = (to_symbol(entry, document, depth) for entry in reply or ())
    return tuple(sorted(symbols, key=lambda symbol: symbol.start))


def to_locations(reply: Json) -> list[tuple[str, Json]]:
    """Each location's URI and range."""
    return [
        (entry["uri"], entry["range"])
        if "uri" in entry
        else (entry["targetUri"], entry["targetSelectionRange"])
        for entry in ([reply] if isinstance(reply, dict) else reply or ())
    ]


def to_hover(reply: Json) -> str:
    contents = reply["contents"] if reply else []
    parts = contents if isinstance(contents, list) else [contents]
    text = "\n".join(part if isinstance(part, str) else part["value"] for part in parts)
    return "\n".join(line for line in text.splitlines() if not line.startswith("```")).strip()


def to_names(reply: Json) -> list[str]:
    items = reply["items"] if isinstance(reply, dict) else reply or ()
    ranked = sorted(items, key=lambda item: item.get("sortText") or item["label"])
    # TypeScript labels an optional member `name?`.
    return list(dict.fromkeys(item["label"].removesuffix("?") for item in ranked))


def to_signature(reply: Json) -> str:
    signatures = reply["signatures"] if reply else []
    if not signatures:
        return ""
    return str(signatures[min(reply.get("activeSignature") or 0, len(signatures) - 1)]["label"])
