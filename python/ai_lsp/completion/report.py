"""A judged suggestion, written out for people."""

from pathlib import Path
from textwrap import indent

from ai_lsp.domain.completion import CompletionContext, Judged
from ai_lsp.domain.reports import describe_finding
from ai_lsp.system.workspace import display_path


def describe_hold(context: CompletionContext, judged: Judged, root: Path) -> str:
    parts = [f"HOLD: {judged.verdict.reason}"]
    if judged.suggestion.text:
        parts += ["The model suggested:", indent(context.prefix + judged.suggestion.text, "    ")]
    parts += [
        describe_finding(finding, display_path(finding.place.path, root))
        for finding in judged.verdict.findings
    ]
    return "\n\n".join(parts)
