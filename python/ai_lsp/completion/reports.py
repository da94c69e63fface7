"""Ghost text written out for people: a held suggestion, and the statistics."""

from collections import Counter, defaultdict, deque
from pathlib import Path
from textwrap import indent

from ai_lsp.completion.offers import Answer, Origin
from ai_lsp.domain.completion import CompletionContext, Judged, Silence
from ai_lsp.domain.reports import describe_finding
from ai_lsp.system.workspace import display_path

_LATENCIES_KEPT = 1_000
_REASONS_LISTED = 8
_REASONS_KEPT = 200


def describe_hold(context: CompletionContext, judged: Judged, root: Path) -> str:
    """The reason for a HOLD, with the suggestion and its findings."""
    parts = [f"HOLD: {judged.verdict.reason}"]
    if judged.suggestion.text:
        parts += ["The model suggested:", indent(context.prefix + judged.suggestion.text, "    ")]
    parts += [
        describe_finding(finding, display_path(finding.place.path, root))
        for finding in judged.verdict.findings
    ]
    return "\n\n".join(parts)


class Statistics:
    """What ghost text has done since the backend started. It stays in memory."""

    def __init__(self) -> None:
        self._shown = self._accepted = 0
        self._was_just_accepted = False
        self._held: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()
        self._silent: Counter[str] = Counter()
        self._seconds: dict[Origin, deque[float]] = defaultdict(
            lambda: deque(maxlen=_LATENCIES_KEPT)
        )

    def answered(self, answer: Answer, seconds: float) -> None:
        if isinstance(answer, Silence):
            _count(self._silent, answer.reason)
        elif isinstance(answer, Judged):
            _count(self._held if answer.suggestion.text else self._failed, _cause(answer))
        else:
            self._seconds[answer[0].origin].append(seconds)
            # What is recalled after an Undo can be accepted again, so it is shown anew.
            if answer[0].origin is not Origin.RECALLED or self._was_just_accepted:
                self._shown += 1
            self._was_just_accepted = False

    def accepted(self) -> None:
        # The editor may show an item again without asking for it.
        self._accepted += 1
        self._shown = max(self._shown, self._accepted)
        self._was_just_accepted = True

    def report(self) -> str:
        share = f" ({self._accepted / self._shown:.0%})" if self._shown else ""
        lines = ["Ghost text since AI LSP started. Nothing here leaves this machine.", ""]
        lines += [f"Shown: {self._shown}", f"Accepted: {self._accepted}{share}"]
        for title, reasons in (
            ("Held", self._held),
            ("Failed", self._failed),
            ("Silent", self._silent),
        ):
            lines += ["", f"{title}: {reasons.total()}"]
            lines += [f"{count:6}  {why}" for why, count in reasons.most_common(_REASONS_LISTED)]
        if self._seconds:
            lines += ["", "Time to a suggestion: median, 95th percentile"]
        for origin, seconds in self._seconds.items():
            ordered = sorted(seconds)
            median, high = (1000 * ordered[int(len(ordered) * at)] for at in (0.5, 0.95))
            lines.append(f"  {origin}: {median:.0f} ms, {high:.0f} ms, of {len(ordered)}")
        return "\n".join(lines)


def _count(reasons: Counter[str], reason: str) -> None:
    if reason not in reasons and len(reasons) >= _REASONS_KEPT:
        reason = "Other reasons."
    reasons[reason] += 1


def _cause(held: Judged) -> str:
    if not held.verdict.findings:
        return held.verdict.reason
    error = held.verdict.findings[0]
    return "syntax error" if error.is_syntax else f"{error.checker} {error.code}"
