"""Findings as a compiler would print them."""

from ai_lsp.domain.findings import Finding

_WIDEST_EXCERPT = 160


def describe_finding(finding: Finding, file_name: str) -> str:
    """The place, the cause, and the source line with the fault underlined."""
    place = finding.place
    label = " ".join(filter(None, (finding.checker, finding.code)))
    headline = (
        f"{file_name}:{place.label}:{place.column}: {finding.severity}: {finding.message} [{label}]"
    )
    skipped = max(0, place.column - _WIDEST_EXCERPT // 2)
    excerpt = place.source_line[skipped : skipped + _WIDEST_EXCERPT].replace("\t", " ")
    if not excerpt.strip():
        return headline
    indent = place.column - 1 - skipped
    width = max(1, min(place.end - place.start, len(excerpt) - indent))
    gutter = " " * len(str(place.shown_line))
    return f"{headline}\n  {place.shown_line} | {excerpt}\n  {gutter} | {' ' * indent}{'^' * width}"
