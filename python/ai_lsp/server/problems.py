"""The errors that the uncommitted work has brought, for the Problems panel and the Gate view."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.domain.findings import Finding, Place
from ai_lsp.domain.phrases import count
from ai_lsp.domain.positions import utf16_length
from ai_lsp.server.addresses import Addresses
from ai_lsp.server.gate_view import Link, Row
from ai_lsp.system.workspace import display_path

Errors = Mapping[Finding, Place | None]  # Each with the change that caused it.

_MAX_PUBLISHED = 1_000
_MAX_ROWS = 100


class Problems:
    def __init__(self, server: LanguageServer, addresses: Addresses) -> None:
        self._server, self._addresses = server, addresses
        self._by_root: dict[Path, Errors] = {}
        self._published: dict[str, list[types.Diagnostic]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._by_root.values()))

    def show(self, root: Path, errors: Errors, checked: Collection[Path] | None = None) -> None:
        """If only some files were `checked`, the others keep their errors."""
        errors = {error.in_saved_file(): cause for error, cause in errors.items()}
        if checked is not None:
            earlier = self._by_root.get(root, {}).items()
            errors |= {error: cause for error, cause in earlier if error.place.path not in checked}
        if errors == self._by_root.get(root, {}):
            return
        self._by_root[root] = errors
        diagnostics = defaultdict[str, list[types.Diagnostic]](list)
        for own in self._by_root.values():
            for error in list(own)[:_MAX_PUBLISHED]:
                uri = self._addresses.uri_of(error.place.path)
                diagnostics[uri].append(self._diagnostic(error, own[error]))
        for uri in {*diagnostics, *self._published}:
            if (found := diagnostics.get(uri, [])) != self._published.get(uri, []):
                params = types.PublishDiagnosticsParams(uri, found)
                self._server.text_document_publish_diagnostics(params)
        self._published = diagnostics
        self._server.protocol.notify("aiLsp/verdictsChanged")

    def rows(self) -> list[Row]:
        """One section, in which the errors stand below their causes."""
        rows = [row for root, errors in self._by_root.items() for row in self._rows(root, errors)]
        title, total = "Broken by your change", count(len(self), "error")
        return [Row(title, "section", total, children=tuple(rows), is_open=True)] if rows else []

    def _rows(self, root: Path, errors: Errors) -> list[Row]:
        def row(place: Place, kind: str, text: str, children: tuple[Row, ...] = ()) -> Row:
            link = Link(self._addresses.uri_of(place.path), place.line, place.column)
            label = f"{display_path(place.path, root)}:{place.line}"
            return Row(label, kind, " ".join(text.split()), text, link, None, children, True)

        by_cause = defaultdict[Place | None, list[Row]](list)
        for error in list(errors)[:_MAX_ROWS]:
            by_cause[errors[error]].append(row(error.place, "finding", error.message))
        rows = by_cause.pop(None, [])
        for cause, own in by_cause.items():
            rows += [row(cause, "cause", cause.source_line.strip(), tuple(own))] if cause else []
        if (unlisted := len(errors) - _MAX_ROWS) > 0:
            rows.append(Row(f"and {unlisted} more"))
        return rows

    def _diagnostic(self, error: Finding, cause: Place | None) -> types.Diagnostic:
        related = []
        if cause:
            location = types.Location(self._addresses.uri_of(cause.path), _first_line(cause))
            related.append(types.DiagnosticRelatedInformation(location, "Caused by this change"))
        return types.Diagnostic(
            _first_line(error.place),
            error.message,
            types.DiagnosticSeverity.Error,
            code=error.code or None,
            source="AI LSP",
            related_information=related,
        )


def _first_line(place: Place) -> types.Range:
    start = utf16_length(place.source_line[: place.column - 1])
    ends = (types.Position(place.line - 1, at) for at in (start, start + utf16_length(place.text)))
    return types.Range(*ends)
