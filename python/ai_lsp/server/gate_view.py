"""The Gate view as a tree of plain rows, which the editor only has to draw."""

import time
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.findings import Place
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.journal import Entry
from ai_lsp.gate.report import SymbolInfo
from ai_lsp.server.addresses import Addresses
from ai_lsp.system.workspace import display_path

_MAX_CALLERS = 50
_MAX_VERDICTS = 20


@dataclass(frozen=True)
class Link:
    """Lines and columns start at 1."""

    uri: str
    line: int = 1
    column: int = 1


@dataclass(frozen=True)
class Held:
    root: str
    id: str


@dataclass(frozen=True)
class Row:
    label: str
    kind: str = "note"
    description: str = ""
    tooltip: str = ""
    link: Link | None = None
    held: Held | None = None
    children: tuple["Row", ...] = ()


async def symbol_rows(gate: Gate, path: Path, offset: int, addresses: Addresses) -> list[Row]:
    """The symbol at the cursor and its callers, or the reason why there is none."""
    try:
        contracts = (await gate.probe(path, offset)).contracts
    except AiLspError as error:
        return [Row(str(error))]
    if not contracts:
        return [Row("No symbol at the cursor.")]
    return _contract_rows(contracts[0], gate.root, addresses)


def verdict_rows(recent: list[tuple[Path, Entry]], addresses: Addresses) -> list[Row]:
    rows = [_verdict_row(root, entry, addresses) for root, entry in recent[:_MAX_VERDICTS]]
    none_yet = Row("None yet", description="Connect a coding agent to see its edits here.")
    return [Row("Recent verdicts", "section", children=tuple(rows or [none_yet]))]


def _contract_rows(contract: SymbolInfo, root: Path, addresses: Addresses) -> list[Row]:
    def link(place: Place) -> Link:
        return Link(addresses.uri_of(place.path), place.line, place.column)

    summary = " ".join(contract.hover.split("\n\n")[0].split())
    summary = summary.replace("( ", "(").replace(" )", ")")  # Left by a signature's line breaks.
    symbol = Row(contract.name, "symbol", summary, contract.hover, link(contract.place))
    callers = [
        Row(
            f"{display_path(place.path, root)}:{place.line}",
            "caller",
            place.source_line.strip(),
            link=link(place),
        )
        for place in contract.references[:_MAX_CALLERS]
    ]
    if (unlisted := len(contract.references) - len(callers)) > 0:
        callers.append(Row(f"and {unlisted} more"))
    count = str(len(contract.references))
    return [symbol, Row("Callers", "section", count, children=tuple(callers))]


def _verdict_row(root: Path, entry: Entry, addresses: Addresses) -> Row:
    findings = tuple(
        Row(
            f"{place.path}:{place.line}",
            "finding",
            place.message,
            place.message,
            Link(addresses.uri_of(root / place.path), place.line, place.column),
        )
        for place in entry.places
    )
    is_held = entry.status is Status.HOLD and bool(entry.id)
    is_approved = is_held and Approvals(root).is_granted(entry.id)
    when = time.strftime("%H:%M", time.localtime(entry.time))
    first_file = Link(addresses.uri_of(root / entry.files[0])) if entry.files else None
    return Row(
        f"{entry.status} {', '.join(entry.files)}".strip(),
        entry.status,
        ", ".join([entry.caller, when, *(["approved"] if is_approved else [])]),
        entry.reason,
        findings[0].link if findings else first_file,
        Held(str(root), entry.id) if is_held and not is_approved else None,
        findings,
    )
