"""Suggestions as text and as JSON, for the terminal and for agents."""

from difflib import unified_diff
from pathlib import Path

from ai_lsp.domain.phrases import count, listed
from ai_lsp.domain.positions import LINE_END
from ai_lsp.next_edit.finder import Outcome
from ai_lsp.next_edit.suggestion import Suggestion
from ai_lsp.system.workspace import display_path

_MAX_DESCRIBED = 50
_MAX_PLACES = 10


def edits_as_json(outcome: Outcome, root: Path) -> dict[str, object]:
    """The edits are in order, do not overlap, and are all about the files as they are now."""
    edits = [
        {
            "path": display_path(each.path, root),
            **({"cell": place.cell} if place.cell else {}),
            "line": place.shown_line,
            "column": place.column,
            "end_line": place.end_line - place.lines_above_cell,
            "end_column": place.end_column,
            "text": edit.text,
            "reason": each.reason,
            "mends_error": each.is_repair,
        }
        for each, edit, place in sorted(
            (
                (it, *pair)
                for it in outcome.suggestions
                for pair in zip(it.edits, it.places, strict=True)
            ),
            key=lambda row: (row[0].path, row[1]),
        )
    ]
    return {"edits": edits, "errors_left": len(outcome.errors_left), "problems": outcome.problems}


def describe_edits(outcome: Outcome, root: Path, *, is_applied: bool) -> str:
    suggestions, repairs = outcome.suggestions, outcome.repairs
    paragraphs = [_describe(each, root) for each in suggestions[:_MAX_DESCRIBED]]
    if (unlisted := len(suggestions) - _MAX_DESCRIBED) > 0:
        paragraphs.append(f"And {count(unlisted, 'more edit')}, which the JSON lists.")
    summary = [] if suggestions else ["No next edit was found."]
    if repairs:
        amount = f"{count(repairs, 'repair')} in {count({it.path for it in repairs}, 'file')}"
        summary.append(f"Applied: {amount}." if is_applied else f"Ready to apply: {amount}.")
    if left := outcome.errors_left:
        places = [f"{display_path(each.place.path, root)}:{each.place.line}" for each in left]
        summary.append(f"No repair for {count(left, 'error')}: {listed(places, _MAX_PLACES)}.")
    return "\n\n".join(filter(None, [*paragraphs, "\n".join([*summary, *outcome.problems])]))


def _describe(suggestion: Suggestion, root: Path) -> str:
    old, new = LINE_END.split(suggestion.text), LINE_END.split(suggestion.result)
    rows = [row for row in unified_diff(old, new, n=0, lineterm="") if row[0] != "@"][2:]
    place = suggestion.places[0]
    title = f"{display_path(place.path, root)}:{place.label}:{place.column}: {suggestion.reason}"
    title += "" if suggestion.is_repair else " (It mends no error, so it is left to you.)"
    return "\n".join([title, *(f"  {row[0]} {row[1:]}" for row in rows)])
