"""The Gate view as a tree of plain rows, which the editor only has to draw."""

import textwrap
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.findings import Place
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import SymbolInfo
from ai_lsp.server.addresses import Addresses
from ai_lsp.server.reviews import SHORT_ID
from ai_lsp.server.verdict_feed import Recent
from ai_lsp.system.workspace import display_path

_MAX_CALLERS = 50
_MAX_VERDICTS = 20
_ROW_WIDTH = 34  # What the side bar shows at its usual width.


@dataclass(frozen=True)
class Link:
    """Lines and columns start at 1."""

    uri: str
    line: int = 1
    column: int = 1


@dataclass(frozen=True)
class Edit:
    """A change that was held or let through, which a click opens for review."""

    root: str
    id: str


@dataclass(frozen=True)
class Row:
    label: str
    kind: str = "note"
    description: str = ""
    tooltip: str = ""
    link: Link | None = None
    edit: Edit | None = None
    children: tuple["Row", ...] = ()
    is_open: bool = False

    def as_json(self) -> dict[str, object]:
        fields = asdict(self) | {"children": [child.as_json() for child in self.children]}
        fields["isOpen"] = fields.pop("is_open")
        return fields


async def symbol_rows(gate: Gate, path: Path, offset: int, addresses: Addresses) -> list[Row]:
    """The symbol at the cursor and its callers, or the reason why there is none."""
    try:
        contracts = (await gate.probe(path, offset)).contracts
    except AiLspError as error:
        return [Row(str(error))]
    if not contracts:
        return [Row("No symbol at the cursor.")]
    return _contract_rows(contracts[0], gate.root, addresses)


def verdict_rows(recent: list[Recent], addresses: Addresses) -> list[Row]:
    return [_verdict_row(each, addresses) for each in recent[:_MAX_VERDICTS]]


def _contract_rows(contract: SymbolInfo, root: Path, addresses: Addresses) -> list[Row]:
    def link(place: Place) -> Link:
        return Link(addresses.uri_of(place.path), place.line, place.column)

    summary = " ".join(contract.hover.split("\n\n")[0].split())
    summary = summary.replace("( ", "(").replace(" )", ")")  # Left by a signature's line breaks.
    symbol = Row(contract.name, "symbol", summary, contract.hover, link(contract.place))
    callers = [
        Row(
            f"{display_path(place.path, root)}:{place.label}",
            "caller",
            place.source_line.strip(),
            link=link(place),
        )
        for place in contract.references[:_MAX_CALLERS]
    ]
    if (unlisted := len(contract.references) - len(callers)) > 0:
        callers.append(Row(f"and {unlisted} more"))
    count = str(len(contract.references))
    return [symbol, Row("Callers", "section", count, children=tuple(callers), is_open=True)]


def _verdict_row(recent: Recent, addresses: Addresses) -> Row:
    root, entry = recent.root, recent.entry
    edit = Edit(str(root), entry.id) if entry.is_reviewable else None
    # A row has one line, which the editor would cut short.
    children = [Row(line, edit=edit) for line in textwrap.wrap(entry.reason, _ROW_WIDTH)]
    for place in entry.places:
        link = Link(addresses.uri_of(root / place.path), place.line, place.column)
        # A line of a proposed text is not that line of the file on disk.
        is_proposed = edit is not None and place.path in entry.files
        children.append(
            Row(
                f"{place.path}:{place.label}",
                "finding",
                " ".join(place.message.split()),
                place.message,
                None if is_proposed else link,
                edit if is_proposed else None,
            )
        )
    word, kind = entry.status.value, entry.status.value
    if entry.is_approved:
        word, kind = "LET THROUGH", "approved"
    elif edit and not recent.is_waiting:
        word, kind = "APPROVED", "approved"
    when = time.strftime("%H:%M", time.localtime(entry.time))
    details = [entry.changed_lines, entry.id[:SHORT_ID] if edit else "", when, entry.caller]
    return Row(
        f"{word} {', '.join(entry.files)}".strip(),
        kind,
        ", ".join(filter(None, details)),
        f"{entry.caller}, {when}: {entry.reason}",
        Link(addresses.uri_of(root / entry.files[0])) if entry.files and not edit else None,
        edit,
        tuple(children),
        is_open=recent.is_waiting or entry.is_approved,
    )
