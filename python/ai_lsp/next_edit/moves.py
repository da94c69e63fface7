"""Makes imports follow the files that were moved."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from ai_lsp.domain.edits import TextEdit
from ai_lsp.domain.phrases import count
from ai_lsp.languages.editing import editing_of
from ai_lsp.languages.registry import language_of
from ai_lsp.next_edit.suggestion import Source, Suggestion
from ai_lsp.next_edit.work import Work
from ai_lsp.system.workspace import display_path

_Edits = Mapping[Path, list[TextEdit]]


async def follow_moves(work: Work) -> list[Suggestion]:
    by_language = defaultdict[object, dict[Path, Path]](dict)
    for path, difference in work.differences.items():
        if old_path := difference.change.moved_from:
            by_language[language_of(path).family][old_path] = path
    suggestions = []
    for moves in by_language.values():
        if editing_of(next(iter(moves))).follows_moves:
            edits = await asyncio.to_thread(_by_syntax, work, moves)
        else:
            edits = await _by_checker(work, moves)
        reason = _describe(moves, work.new.files.root)
        suggestions += [
            Suggestion.of(path, work.text(path), own, reason, Source.CONSEQUENCE)
            for path, own in edits.items()
        ]
    return suggestions


def _by_syntax(work: Work, moves: Mapping[Path, Path]) -> _Edits:
    like = next(iter(moves))
    # A folder that moves keeps its files' names.
    names = {old.stem for old in moves} | {
        a.parent.name for a, b in moves.items() if a.name == b.name
    }
    paths = {path for name in names for path in work.files_with(name, like)} | {*moves.values()}
    follow = editing_of(like).edits_for_moves
    earlier = {path: work.differences[path].before.text for path in moves.values()}
    return {
        path: list(follow(work.parts(path), path, moves, earlier.get(path, "")))
        for path in sorted(paths)
    }


async def _by_checker(work: Work, moves: Mapping[Path, Path]) -> _Edits:
    def still_due(path: Path, edits: list[TextEdit]) -> Iterator[TextEdit]:
        old_text, text = work.old.peek(path), work.text(work.new_path(path))
        for edit in edits:
            # The token after it must be in its place too, or the user has lengthened the name.
            start, end = work.forward(path, edit.start), work.forward(path, edit.end)
            if start and end and text[start - 1 : end] == old_text[edit.start - 1 : edit.end]:
                yield TextEdit(start, end, edit.text)

    found = await work.old.edits_for_moves(moves)
    return {work.new_path(path): list(still_due(path, edits)) for path, edits in found.items()}


def _describe(moves: Mapping[Path, Path], root: Path) -> str:
    if len(moves) > 1:
        return f"{count(moves, 'file')} have moved."
    old, new = (display_path(path, root) for path in next(iter(moves.items())))
    return f"{old} is now {new}."
