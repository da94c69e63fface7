"""The checker's own repairs, and the `await` that it finds missing but does not offer."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ai_lsp.domain.edits import TextEdit
from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.languages.editing import editing_of
from ai_lsp.languages.registry import syntax_of
from ai_lsp.next_edit.calls import await_edits
from ai_lsp.next_edit.suggestion import Source, Suggestion
from ai_lsp.next_edit.work import Work, parts_in
from ai_lsp.syntax.parts import WORD

_MAX_ERRORS = 30
_MAX_PRECEDENTS = 20


async def quick_fixes(works: Sequence[Work], errors: Sequence[Finding]) -> list[Suggestion]:
    work, suggestions = works[-1], []
    for error in errors[:_MAX_ERRORS]:
        differences = filter(None, (each.differences.get(error.place.path) for each in works))
        # To bring back a name that the user took out would undo that, or import a namesake.
        is_removed = any(error.name in each.removed_tokens for each in differences)
        if not is_removed and error.kind is not Kind.UNUSED:
            suggestions += [*await _best_fix(work, error), *_awaits(work, error)]
    return suggestions


async def _best_fix(work: Work, error: Finding) -> list[Suggestion]:
    """Of several imports, the one that the workspace uses most. Else the checker's favourite."""
    path, text = error.place.path, work.text(error.place.path)
    fixes = [
        Suggestion.of(path, text, edits, "The checker offers this fix.", Source.QUICK_FIX, error)
        for edits in await work.new.quick_fixes(error)
    ]
    if error.kind is Kind.UNDEFINED_NAME:
        fixes = await asyncio.to_thread(
            lambda: [it for it in fixes if _is_at_hand(it, error, work)]
        )
    if len(fixes) < 2 or error.kind is not Kind.UNDEFINED_NAME:
        return fixes[:1]
    paths = await asyncio.to_thread(work.files_with, error.name, path)
    usual = Counter(_origin(error.name, each, work.text(each)) for each in paths[:_MAX_PRECEDENTS])
    del usual[""]
    return [max(fixes, key=lambda fix: usual[_origin(error.name, path, fix.result)])]


def _is_at_hand(fix: Suggestion, error: Finding, work: Work) -> bool:
    """Almost any word is defined somewhere deep in some package that the project never uses."""
    path = error.place.path
    deep = re.fullmatch(r"(\w+)(\.\w+){2,}", _origin(error.name, path, fix.result))
    return not deep or bool(work.files_with(deep[1], path))


def _origin(name: str, path: Path, text: str) -> str:
    """The module from which a file imports the name, if it does."""
    imports = syntax_of(path).imports
    for statement in parts_in(path, text).children:
        for imported in imports.read(statement.node) if statement.node else ():
            if imported.name == name:
                return imports.origin(imported, path)
    return ""


def _awaits(work: Work, error: Finding) -> Iterator[Suggestion]:
    """Tries the calls in the error's line, and those that gave its variables their values."""
    place = error.place
    if not any(it in error.owner + error.given for it in editing_of(place.path).awaitable_types):
        return
    part, names = work.parts(place.path).at(place.start), WORD.findall(place.source_line)
    function = next((each for each in part.ancestors() if each.field("parameters")), None)
    line_start = place.start - place.column + 1
    tries: list[list[TextEdit]] = []
    for call in (function or work.parts(place.path)).descendants("("):
        if call.field("arguments") and call.parent and call.start <= place.end:
            variable = call.parent.field("left", "name")
            if call.end > line_start or (variable and variable.text in names):
                tries.append(await_edits(call))
    for edits in reversed(tries):
        reason = "The result has to be awaited."
        yield Suggestion.of(place.path, part.source, edits, reason, Source.QUICK_FIX, error)
