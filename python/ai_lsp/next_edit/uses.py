"""Where a declaration was used before the work, by the checker's word."""

import asyncio
from pathlib import Path

from ai_lsp.domain.findings import Place
from ai_lsp.next_edit.work import Work


async def uses_of(work: Work, path: Path, offset: int) -> list[Place]:
    """With the declaration, a method's overrides and their uses, and what imports rename it to."""
    direct = await work.old.references(path, offset, declarations=True)
    aliases = [
        (use.path, alias.start)
        for use in direct
        if " as " in use.source_line
        for clause in list(work.old_part(use).ancestors())[:2]
        if (alias := clause.field("alias")) and alias.start > use.start
    ]
    overrides = [(each.path, each.start) for each in await _overrides(work, path, offset, direct)]
    further = await asyncio.gather(
        *(work.old.references(*each, declarations=True) for each in (*aliases, *overrides))
    )
    uses = {use for places in (direct, *further) for use in places}
    inside = (use for use in uses if use.path.is_relative_to(work.old.files.root))
    return sorted(inside, key=lambda use: (use.path, use.start))


async def _overrides(work: Work, path: Path, offset: int, known: list[Place]) -> list[Place]:
    """A class's implementations are its subclasses, which have other names."""
    names = {use.text for use in known if (use.path, use.start) == (path, offset)}
    found = await work.old.implementations(path, offset)
    return [each for each in found if each.text in names and each not in known]
