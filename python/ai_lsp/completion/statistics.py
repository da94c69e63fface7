"""What ghost text has done since the backend started. It is kept in memory, and sent nowhere."""

from collections import Counter, defaultdict, deque

from ai_lsp.completion.offers import Answer, Source
from ai_lsp.domain.completion import Judged, Silence

_LATENCIES_KEPT = 1_000
_REASONS_LISTED = 8
_REASONS_KEPT = 200


class Statistics:
    def __init__(self) -> None:
        self._shown = self._accepted = 0
        self._held: Counter[str] = Counter()
        self._silent: Counter[str] = Counter()
        self._seconds: dict[Source, deque[float]] = defaultdict(
            lambda: deque(maxlen=_LATENCIES_KEPT)
        )

    def answered(self, answer: Answer, seconds: float) -> None:
        if isinstance(answer, Silence):
            _count(self._silent, answer.reason)
        elif isinstance(answer, Judged):
            _count(self._held, _cause(answer))
        else:
            self._seconds[answer[0].source].append(seconds)
            self._shown += answer[0].source is not Source.RECALLED

    def accepted(self) -> None:
        self._accepted += 1

    def report(self) -> str:
        share = f" ({self._accepted / self._shown:.0%})" if self._shown else ""
        lines = ["Ghost text since AI LSP started. Nothing here leaves this machine.", ""]
        lines += [f"Shown: {self._shown}", f"Accepted: {self._accepted}{share}"]
        for title, reasons in (("Held", self._held), ("Silent", self._silent)):
            lines += ["", f"{title}: {reasons.total()}"]
            lines += [f"{count:6}  {why}" for why, count in reasons.most_common(_REASONS_LISTED)]
        if self._seconds:
            lines += ["", "Time to a suggestion: median, 95th percentile"]
        for source, seconds in self._seconds.items():
            ordered = sorted(seconds)
            median, high = (1000 * ordered[int(len(ordered) * at)] for at in (0.5, 0.95))
            lines.append(f"  {source}: {median:.0f} ms, {high:.0f} ms, of {len(ordered)}")
        return "\n".join(lines)


def _count(reasons: Counter[str], reason: str) -> None:
    reasons[reason if reason in reasons or len(reasons) < _REASONS_KEPT else "Other reasons."] += 1


def _cause(held: Judged) -> str:
    if not held.verdict.findings:
        return held.verdict.reason
    fault = held.verdict.findings[0]
    return "syntax error" if fault.is_syntax else f"{fault.checker} {fault.code}"
