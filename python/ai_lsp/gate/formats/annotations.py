"""A report as remarks on lines, which every CI service's format is made from.

Review tools hide what lies outside the diff, so a finding there is repeated at its likely cause.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.changes.difference import Difference, Hunk
from ai_lsp.changes.notebooks import as_script
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Place, Severity, Symbol
from ai_lsp.domain.phrases import count
from ai_lsp.domain.verdicts import ReasonCode
from ai_lsp.gate.guards import GUARD
from ai_lsp.gate.report import FileStatus, Probes, Report
from ai_lsp.languages.registry import language_of
from ai_lsp.system.workspace import display_path

_MAX_LISTED = 10


@dataclass(frozen=True)
class Annotation:
    """`fingerprint` stays the same when lines shift. `broken` are the findings that it causes."""

    finding: Finding
    path: str
    fingerprint: str
    broken: tuple[Finding, ...] = ()

    @property
    def rule(self) -> str:
        return "/".join(filter(None, (self.finding.checker, self.finding.code)))


def annotations(report: Report, changes: Sequence[FileChange], root: Path) -> list[Annotation]:
    """What holds the change. Those on changed lines come first, since a service shows only few."""
    differences = {change.path: Difference(as_script(change)) for change in changes}
    edits = [
        _Edit(difference, hunk, report.probes)
        for difference in differences.values()
        for hunk in difference.hunks or [Hunk(range(0), range(0))]  # A mere move has none.
    ]
    inside, outside = list(_failures(report)), []
    caused = defaultdict[Place, list[Finding]](list)
    for finding in report.verdict.findings:
        difference = differences.get(finding.place.path)
        if (
            not edits
            or finding.checker == GUARD
            or (difference and difference.writes(finding.place))
        ):
            inside.append(finding)
        else:
            outside.append(finding)
            likeliest = max(edits, key=lambda edit: edit.likelihood(finding))
            caused[likeliest.place_for(finding)].append(finding)
    causes = {_cause(place, broken, root): tuple(broken) for place, broken in caused.items()}
    seen, result = Counter[str](), []
    for finding in (*causes, *inside, *outside):
        path = display_path(finding.place.path, root)
        message = "" if finding in causes else finding.message  # That of a cause has line numbers.
        identity = json.dumps([path, finding.checker, finding.code, message])
        seen[identity] += 1
        fingerprint = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32]
        broken = causes.get(finding, ())
        result.append(Annotation(finding.in_saved_file(), path, fingerprint, broken))
    return result


class _Edit:
    """One stretch of changed lines, and what it may have broken."""

    def __init__(self, difference: Difference, hunk: Hunk, probes: Sequence[Probes]) -> None:
        change, before, after = difference.change, difference.before, difference.after
        self._path, self._after = change.path, after
        self._old = [_words(before.content(line)) for line in hunk.old]
        self._new = {line: _words(after.content(line)) for line in hunk.new}
        self._line = min(hunk.new.start, after.position(len(after.text.rstrip()))[0])
        self._words = set[str]().union(*self._old) ^ set[str]().union(*self._new.values())
        if change.after is None or change.moved_from:
            self._words.add(change.old_path.stem)
        own = next((each for each in probes if each.path == change.old_path), Probes(Path(), ()))
        start, end = before.start(hunk.old.start), before.start(hunk.old.stop)
        around = list(_around(own.outline, start, end))
        self._owners = {symbol.name for symbol in around}
        places = {symbol.place for symbol in around}
        self._uses = [use for it in own.contracts if it.place in places for use in it.references]

    def likelihood(self, finding: Finding) -> tuple[int, ...]:
        """Greater for a likelier cause. The checker's references weigh most, then shared names."""
        place = finding.place
        lines = [use.line for use in self._uses if use.path == place.path]
        words = _words(finding.message, place.source_line)
        return (
            finding.name in self._words,
            any(place.line <= line <= place.end_line for line in lines),
            len(self._owners & words) + bool(lines),
            len(self._words & words),
            self._path == place.path,
            language_of(self._path).family == language_of(place.path).family,
        )

    def place_for(self, finding: Finding) -> Place:
        """The new line that is most like the finding, or like an old line with its name."""
        words = _words(finding.message, finding.place.source_line)
        words = words.union(*(old for old in self._old if finding.name in old))
        line = max(self._new, key=lambda line: len(self._new[line] & words), default=self._line)
        start = self._after.start(line)
        return Place.at(self._path, self._after, start, start)


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"[\w$]+", text)}


def _around(symbols: Sequence[Symbol], start: int, end: int) -> Iterator[Symbol]:
    for symbol in symbols:
        if start <= symbol.end and symbol.start < end:
            yield symbol
            yield from _around(symbol.children, start, end)


def _cause(place: Place, broken: Sequence[Finding], root: Path) -> Finding:
    lines = [f"This change seems to break {count(broken, 'place')} outside the diff:"]
    for each in broken[:_MAX_LISTED]:
        headline = each.message.partition("\n")[0]
        lines.append(f"{display_path(each.place.path, root)}:{each.place.label}: {headline}")
    if len(broken) > _MAX_LISTED:
        lines.append(f"... and {len(broken) - _MAX_LISTED} more")
    is_error = any(each.severity is Severity.ERROR for each in broken)
    severity = Severity.ERROR if is_error else Severity.WARNING
    return Finding(place, severity, GUARD, "breaks-other-code", "\n".join(lines))


def _failures(report: Report) -> Iterator[Finding]:
    """A checker's failure has no finding, and an empty report would read as a clean one."""
    verdict = report.verdict
    reasons = zip(verdict.reasons, verdict.codes, strict=True)
    if cause := " ".join(reason for reason, code in reasons if code is ReasonCode.CHECKER_FAILED):
        for path, status in report.files.items():
            if status is FileStatus.FAILED:
                yield Finding(Place.of_file(path), Severity.ERROR, GUARD, "checker-failed", cause)
