"""A report as a compiler would print it. Every list is cut short, to fit a model's context."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ai_lsp.domain.findings import Finding, Kind, Place, Symbol
from ai_lsp.domain.phrases import count, listed
from ai_lsp.domain.reports import describe_finding
from ai_lsp.domain.verdicts import ReasonCode
from ai_lsp.gate.report import Probes, Report, SymbolInfo
from ai_lsp.system.workspace import display_path

_MAX_QUOTED = 8
_MAX_NAMED = 30
_MAX_NOTES = 3
_MAX_MESSAGE = 400
_MAX_LINE = 160
_MAX_CONTRACTS = 4
_MAX_CALLERS = 6
_MAX_OUTLINE = 200


def describe(report: Report, root: Path, *, brief: bool = False, next_step: str = "") -> str:
    """`brief` leaves out the source lines and the notes.

    `next_step` replaces the usual advice.
    """
    verdict, quoted = report.verdict, 0 if brief else _MAX_QUOTED
    sections = [
        [f"{verdict.status}: {verdict.reason}"],
        _findings(verdict.findings, root, quoted),
        _titled("Debts, to mend before the work is done:", _findings(report.debts, root, quoted)),
        _titled("Accepted as reviewed:", _findings(report.accepted, root, 0)),
        [] if brief else _titled("Not counted:", _findings(report.notes, root, 0, _MAX_NOTES)),
        list(_probes(report.probes, root)),
        [next_step] if next_step else list(_next_step(report)),
    ]
    return ("\n" if brief else "\n\n").join("\n".join(lines) for lines in sections if lines)


def describe_findings(findings: Sequence[Finding], root: Path) -> str:
    """One line for each."""
    return "\n".join(_findings(findings, root, 0))


def describe_probes(probes: Probes, root: Path) -> str:
    """The symbol that was asked about, with its callers' lines, and the file's outline."""
    lines = []
    for contract in probes.contracts:
        lines.append(f"{contract.name} ({_at(contract.place, root)})")
        lines += [f"  {line}".rstrip() for line in _cut(contract.hover, 1500).splitlines()]
        uses = [
            f"  {_at(use, root)}: {_cut(use.source_line.strip())}" for use in contract.references
        ]
        lines += [f"{count(uses, 'reference')}{':' * bool(uses)}", *_first(uses, _MAX_NAMED), ""]
    outline = _first(list(_outline(probes.outline, "  ")), _MAX_OUTLINE)
    name = display_path(probes.path, root)
    return "\n".join([*lines, f"{name}:" if outline else f"{name} has no symbols.", *outline])


def _findings(
    findings: Sequence[Finding], root: Path, quoted: int, limit: int = _MAX_NAMED
) -> list[str]:
    """The first few have their source lines; the rest get a line each."""
    lines = []
    for index, finding in enumerate(_without_echoes(findings)):
        if index < quoted:
            finding = replace(finding, message=_cut(finding.message, _MAX_MESSAGE))
        else:
            message = _cut(finding.message.partition("\n")[0], _MAX_LINE if index < 10 else 60)
            finding = replace(
                finding, message=message, place=replace(finding.place, source_line="")
            )
        lines.append(describe_finding(finding, display_path(finding.place.path, root)))
    return _first(lines, limit)


def _without_echoes(findings: Sequence[Finding]) -> Iterator[Finding]:
    """A parser that has stumbled goes on complaining to the end of the line."""
    stumbled = set()
    for finding in findings:
        if (line := (finding.place.path, finding.place.line)) not in stumbled:
            yield finding
        if finding.is_syntax:
            stumbled.add(line)


def _probes(probes: Sequence[Probes], root: Path) -> Iterator[str]:
    contracts = [contract for each in probes for contract in each.contracts]
    contracts.sort(key=lambda contract: not contract.references)
    for contract in contracts[:_MAX_CONTRACTS]:
        yield from _contract(contract, root)


def _contract(contract: SymbolInfo, root: Path) -> Iterator[str]:
    yield f"Touches {_cut(contract.name)} ({_at(contract.place, root)})"
    paragraphs = contract.hover.partition("\n---")[0].split("\n\n")
    # The name of its module may come before a declaration.
    declaration = next((each for each in paragraphs[:2] if " " in each), paragraphs[0])
    if signature := " ".join(declaration.split()):
        yield f"  {textwrap.shorten(signature, _MAX_LINE, placeholder=' ...')}"
    if uses := list(dict.fromkeys(_at(use, root) for use in contract.references)):
        yield f"  used at {listed(uses, _MAX_CALLERS)}"


def _next_step(report: Report) -> Iterator[str]:
    if not report.verdict.held:
        return
    if any(_is_of_package(each) for each in report.verdict.findings):
        yield (
            "To use a real package, first declare it in the project's manifest, such as "
            "pyproject.toml, requirements.txt or package.json. Write a module of your own first."
        )
    command = f"`ai-lsp approve {report.change_id}`"
    if report.needs_approval and report.change_id:
        yield f"Next: leave that out, or ask a person to run {command} and then repeat it."
    elif ReasonCode.CHECKER_FAILED in report.verdict.codes or not report.verdict.findings:
        yield "Next: mend that cause and try again. `ai-lsp doctor` tests each checker."
    elif report.change_id:
        yield f"Next: mend these and try again. If they are wrong, a person can run {command}."
    elif not report.needs_approval:
        yield "Next: mend these and try again."


def _is_of_package(finding: Finding) -> bool:
    is_relative = finding.name.startswith(".") or f" .{finding.name}" in finding.place.source_line
    return finding.kind is Kind.MISSING_IMPORT and not is_relative


def _outline(symbols: Sequence[Symbol], indent: str) -> Iterator[str]:
    for symbol in symbols:
        yield f"{indent}{symbol.kind} {_cut(symbol.name)}, {_line_of(symbol.place)}"
        if symbol.kind not in ("function", "method", "constructor") and len(indent) < 6:
            yield from _outline(symbol.children, indent + "  ")


def _titled(title: str, lines: list[str]) -> list[str]:
    return [title, *lines] if lines else []


def _first(lines: list[str], limit: int) -> list[str]:
    return [*lines[:limit], f"... and {len(lines) - limit} more"] if len(lines) > limit else lines


def _at(place: Place, root: Path) -> str:
    return f"{display_path(place.path, root)}:{place.label}"


def _line_of(place: Place) -> str:
    return f"cell {place.cell}, " * bool(place.cell) + f"line {place.shown_line}"


def _cut(text: str, limit: int = _MAX_LINE) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."
