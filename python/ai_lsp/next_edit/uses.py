"""Where a declaration was used before the work, by the checker's word."""

import asyncio
from pathlib import Path

from ai_lsp.domain.findings import Place
from ai_lsp.next_edit.work import Work
from ai_lsp.syntax.parts import Part


async def uses_of(work: Work, path: Path, name: Part) -> list[Place]:
    """With the declaration, a member's overrides and their uses, and what imports rename it to."""
    direct = await work.old.references(path, name.start, declarations=True)
    aliases = [
        (use.path, alias.start)
        for use in direct
        if " as " in use.source_line and work.is_in_scope(use.path)
        for clause in list(work.old_part(use).ancestors())[:2]
        if (alias := clause.field("alias")) and alias.start > use.start
    ]
    # Subclasses count as implementations too, and so do the variables that fill a property.
    overrides = [
        (each.path, each.start)
        for each in (await work.old.implementations(path, name.start) if is_member(name) else ())
        if each not in direct and (each.text, work.old_part(each).type) == (name.text, name.type)
    ]
    further = await asyncio.gather(
        *(work.old.references(*each, declarations=True) for each in (*aliases, *overrides))
    )
    uses = {use for places in (direct, *further) for use in places}
    inside = (use for use in uses if work.is_in_scope(use.path))
    return sorted(inside, key=lambda use: (use.path, use.start))


def is_member(name: Part) -> bool:
    is_attribute = name.source[name.start - 1] == "."
    return is_attribute or any("class" in scope.type for scope in scopes_of(name)[:1])


def scopes_of(name: Part) -> list[Part]:
    """The functions and classes around a declared name, the innermost first."""
    named = (each for each in name.ancestors() if each.field("body") and each.field("name"))
    return [each for each in named if each.field("name") is not name]
