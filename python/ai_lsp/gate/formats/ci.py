"""A report for CI: GitHub's annotations and summary, SARIF 2.1.0, and GitLab's Code Quality.

Paths and messages come from the change under review, so each format keeps them as mere text.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from ai_lsp import __version__
from ai_lsp.domain.findings import Finding, Place, Severity
from ai_lsp.domain.verdicts import ReasonCode
from ai_lsp.gate.formats.annotations import Annotation
from ai_lsp.gate.formats.json import Json
from ai_lsp.gate.guards import GUARD
from ai_lsp.gate.report import Report
from ai_lsp.gate.review import ACCEPTABLE
from ai_lsp.system.workspace import display_path

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MAX_SUMMARY = 200_000  # Characters. GitHub drops a summary of more than 1 MiB.


def next_step(report: Report) -> str:
    """The ways past a HOLD where nobody can run `approve`."""
    verdict = report.verdict
    if not verdict.held:
        return ""
    if ReasonCode.CHECKER_FAILED in verdict.codes:
        return "Next: mend that cause and run the job again. `ai-lsp doctor` tests each checker."
    steps = ["Next: mend these and push again."]
    if any(finding.checker != GUARD for finding in verdict.findings):
        steps.append(
            "If the checker is wrong, add an [[ignore]] with its code, a path and a reason to "
            "ai-lsp.toml."
        )
    own = {finding.code for finding in verdict.findings if finding.checker == GUARD}
    if flags := " ".join(f"--accept {code}" for code in sorted(own & ACCEPTABLE)):
        steps.append(
            f"A reviewer can allow this kind with `verify {flags}`, and an [[accept]] in "
            "ai-lsp.toml allows what is routine."
        )
    if change := report.change_id:
        steps.append(
            f"A reviewer can let this very change through with `verify --accept {change}`."
        )
    return " ".join(steps)


def log(report: Report, root: Path) -> str:
    """The whole report, in lines that no runner takes for a command of its own."""
    lines = (_printable(line).replace("##[", "## [") for line in _lines(report, root))
    return "\n".join(lines)


def github_commands(remarks: Sequence[Annotation]) -> Iterator[str]:
    for remark in remarks:
        finding, place = remark.finding, remark.finding.place
        fields = {"file": remark.path, "line": place.line}
        if place.end_line > place.line:  # GitHub takes columns only within one line.
            fields["endLine"] = place.end_line
        elif place.end > place.start:
            fields |= {"col": place.column, "endColumn": place.end_column}
        fields["title"] = remark.rule
        listed = ",".join(f"{name}={_escaped(str(it), ',:')}" for name, it in fields.items())
        yield f"::{finding.severity} {listed}::{_escaped(finding.message)}"


def github_summary(report: Report, root: Path) -> str:
    """Markdown. The report is one block of code, so that none of it can be markup."""
    text = "\n".join(map(_printable, _lines(report, root)))
    if len(text) > _MAX_SUMMARY:
        text = text[:_MAX_SUMMARY] + "\n... The job's log has the rest."
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"### AI LSP: {report.verdict.status}\n\n{fence}text\n{text}\n{fence}\n"


def sarif(remarks: Sequence[Annotation], root: Path) -> Json:
    rules = [
        {"id": rule, "shortDescription": _sarif_message(rule)}
        for rule in sorted({remark.rule for remark in remarks})
    ]
    results = [
        {
            "ruleId": remark.rule,
            "level": remark.finding.severity.value,
            "message": _sarif_message(remark.finding.message),
            "locations": [_sarif_location(remark.finding.place, root)],
            "relatedLocations": [
                {"id": number, "message": _sarif_message(each.message)}
                | _sarif_location(each.place, root)
                for number, each in enumerate(remark.broken, 1)
            ],
            "partialFingerprints": {"aiLsp/v1": remark.fingerprint},
        }
        for remark in remarks
    ]
    driver = {"name": "AI LSP", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def gitlab(remarks: Sequence[Annotation]) -> list[Json]:
    return [
        {
            "description": remark.finding.message,
            "check_name": remark.rule,
            "fingerprint": remark.fingerprint,
            "severity": "major" if remark.finding.severity is Severity.ERROR else "minor",
            "location": {"path": remark.path, "lines": {"begin": remark.finding.place.line}},
        }
        for remark in remarks
    ]


def _lines(report: Report, root: Path) -> Iterator[str]:
    """Each begins with words of our own."""

    def line(label: str, finding: Finding) -> str:
        place, rule = finding.place, f"{finding.checker} {finding.code}".strip()
        at = f"{display_path(place.path, root)}:{place.label}:{place.column}"
        return f"{label}: {at}: {' '.join(finding.message.split())} [{rule}]"

    yield f"{report.verdict.status}: {report.verdict.reason}"
    yield from (line(finding.severity, finding) for finding in report.verdict.findings)
    yield from (line("accepted as reviewed", finding) for finding in report.accepted)
    yield from (line("not counted", finding) for finding in report.notes)
    if step := next_step(report):
        yield step


def _printable(line: str) -> str:
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in line)


def _escaped(text: str, separators: str = "") -> str:
    return re.sub(f"[%\r\n{separators}]", lambda found: f"%{ord(found[0]):02X}", text)


def _sarif_message(text: str) -> Json:
    # `{0}` would be a placeholder, and `[a](b)` a link.
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", text).replace("](", "] (")}


def _sarif_location(place: Place, root: Path) -> Json:
    region = {"startLine": place.line}
    if place.end > place.start:
        ends = {"endLine": place.end_line, "endColumn": place.end_column}
        region |= {"startColumn": place.column, **ends}
    artifact = {"uri": quote(os.fsencode(display_path(place.path, root))), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
