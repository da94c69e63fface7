"""Words a held suggestion in terms of what is on the screen, not of what the checker was shown."""

from dataclasses import replace
from pathlib import Path

from ai_lsp.domain.completion import Judged
from ai_lsp.domain.findings import Finding
from ai_lsp.domain.notebooks import notebook_behind
from ai_lsp.server.items import Slot


def as_on_screen(held: Judged, slot: Slot) -> Judged:
    """The hold with the editor's names and lines, and the suggest list's part in it."""
    verdict = held.verdict
    reasons, findings = verdict.reasons, verdict.findings
    if findings and not slot.document.is_file:
        findings = tuple(_relocated(finding, slot) for finding in findings)
        old, new = (f"line {each[0].place.line})" for each in (verdict.findings, findings))
        reasons = tuple(reason.replace(old, new) for reason in reasons)
    if slot.selected and slot.selected != slot.document.text[slot.start : slot.end]:
        cause = f"The suggest list has `{slot.selected}` selected, and the model went on from it."
        reasons = (cause, *reasons)
    return replace(held, verdict=replace(verdict, reasons=reasons, findings=findings))


def _relocated(finding: Finding, slot: Slot) -> Finding:
    """Checkers see a cell as the end of a script, and an untitled file under a name of ours."""
    document, place = slot.document, finding.place
    lines_above = slot.context.above.count("\n") - document.position(slot.start).line
    if notebook := notebook_behind(document.path):
        name = f"{notebook.name}:cell {document.cell_number}"
    else:
        name = document.uri.rpartition(":")[2].rpartition("/")[2]
    line = max(1, place.line - lines_above)
    return replace(finding, place=replace(place, path=Path(name), line=line))
