"""A report as JSON. Paths are relative to the workspace; lines and columns start at 1."""

from pathlib import Path
from typing import Any

from ai_lsp.domain.findings import Finding, Place, Symbol
from ai_lsp.gate.report import Probes, Report, SymbolInfo
from ai_lsp.system.workspace import display_path

Json = dict[str, Any]

# Findings are listed in full. Probes are cut short, and say how many there were.
_MAX_SYMBOLS = 100
_MAX_REFERENCES = 50
_MAX_TEXT = 1_000


def as_json(report: Report, root: Path) -> Json:
    criterion = report.criterion
    return {
        "verdict": report.verdict.status.value,
        "reasons": list(report.verdict.reasons),
        "reason_codes": [code.value for code in report.verdict.codes],
        "files": [
            {"path": display_path(path, root), "status": status.value}
            for path, status in report.files.items()
        ],
        "findings": [_finding(finding, root) for finding in report.verdict.findings],
        "debts": [_finding(finding, root) for finding in report.debts],
        "notes": [_finding(finding, root) for finding in report.notes],
        "accepted": [_finding(finding, root) for finding in report.accepted],
        "probes": [probes_as_json(probes, root) for probes in report.probes],
        "policy": report.policy,
        "criterion": {
            "id": "lsp_diagnostics_zero",
            "threshold": {
                "max_errors": criterion.max_errors,
                "max_warnings": criterion.max_warnings,
            },
            "weight": "HARD",
            "result": {
                "passed": not report.verdict.held,
                "errors": criterion.errors,
                "warnings": criterion.warnings,
            },
        },
        "id": report.change_id or None,
        "needs_approval": report.needs_approval,
    }


def probes_as_json(probes: Probes, root: Path) -> Json:
    return {
        "path": display_path(probes.path, root),
        "symbols": [_symbol(symbol, depth=1) for symbol in probes.outline[:_MAX_SYMBOLS]],
        "symbol_count": len(probes.outline),
        "contracts": [_contract(contract, root) for contract in probes.contracts],
    }


def _finding(finding: Finding, root: Path) -> Json:
    return _place(finding.place, root) | {
        "severity": finding.severity.value,
        "checker": finding.checker,
        "code": finding.code,
        "message": finding.message,
    }


def _contract(contract: SymbolInfo, root: Path) -> Json:
    return {
        "name": contract.name,
        **_line(contract.place),
        "column": contract.place.column,
        "hover": contract.hover[:_MAX_TEXT],
        "references": [_place(use, root) for use in contract.references[:_MAX_REFERENCES]],
        "reference_count": len(contract.references),
    }


def _symbol(symbol: Symbol, depth: int) -> Json:
    children = symbol.children[:_MAX_SYMBOLS] if depth else ()
    return {
        "name": symbol.name[:_MAX_TEXT],
        "kind": symbol.kind,
        **_line(symbol.place),
        "children": [_symbol(child, depth - 1) for child in children],
    }


def _line(place: Place) -> Json:
    """In a notebook, the cell and the line within it."""
    return {"cell": place.cell, "line": place.shown_line} if place.cell else {"line": place.line}


def _place(place: Place, root: Path) -> Json:
    return {
        "path": display_path(place.path, root),
        **_line(place),
        "column": place.column,
        "end_line": max(1, place.end_line - place.lines_above_cell),
        "end_column": place.end_column,
        "source": place.source_line[:_MAX_TEXT],
    }
