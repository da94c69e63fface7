"""Carries a declaration's new name to its uses."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.edits import TextEdit
from ai_lsp.domain.findings import Place
from ai_lsp.languages.editing import editing_of
from ai_lsp.next_edit.suggestion import Source, Suggestion
from ai_lsp.next_edit.uses import is_member, scopes_of, uses_of
from ai_lsp.next_edit.work import TokenDifference, Work, parts_in, tokens_in
from ai_lsp.syntax.parts import Part

_NAME = re.compile(r"(?!\d)[\w$]+")
# A name of several words, which an object of an unknown type is unlikely to have by chance.
_DISTINCTIVE = re.compile(r"[a-z\d]_[a-z]|[a-z][A-Z]")
_MAX_QUESTIONS = 200


@dataclass(frozen=True)
class Rename:
    difference: TokenDifference
    declaration: Part  # The old name, in the old text.
    name: str
    offset: int  # Of the new name.

    @property
    def old_name(self) -> str:
        return self.declaration.text


async def renames_in(work: Work) -> list[Rename]:
    """The changed names that are declarations. To change a use is to mean something else."""
    changed = [each for difference in work.edited_files for each in _changed_names(difference)]
    changed = changed[:_MAX_QUESTIONS]
    answers = await asyncio.gather(*(_is_declaration(work, each) for each in changed))
    return [each for each, is_declaration in zip(changed, answers, strict=True) if is_declaration]


async def follow_rename(work: Work, rename: Rename) -> list[Suggestion]:
    """One suggestion for each file, since an import and its uses can only change together."""
    change, old_name = rename.difference.change, rename.old_name
    editing = editing_of(change.path)
    uses = await uses_of(work, change.old_path, rename.declaration)
    offsets = defaultdict[Path, set[int]](set)
    for use in uses:
        if use.text == old_name and (offset := work.forward(use.path, use.start)) is not None:
            offsets[work.new_path(use.path)].add(offset)
    if await _lives_on(work, rename, offsets):
        return []
    if not scopes_of(rename.declaration):
        for path in {work.new_path(use.path) for use in uses}:
            offsets[path] |= {
                it.start for it in editing.names_in_strings(work.parts(path), old_name)
            }
    for path, offset in await _untyped_uses(work, rename, offsets):
        offsets[path].add(offset)

    def edit(path: Path, offset: int) -> TextEdit:
        text = editing.renamed(work.parts(path).at(offset), rename.declaration, rename.name)
        return TextEdit(offset, offset + len(old_name), text)

    reason = f"`{old_name}` is now `{rename.name}`."
    return [
        Suggestion.of(
            path, work.text(path), [edit(path, at) for at in own], reason, Source.CONSEQUENCE
        )
        for path, own in offsets.items()
    ]


def mend_new_uses(work: Work, renames: Sequence[Rename]) -> Iterator[Suggestion]:
    """Renames the uses that the work itself wrote, which the old side knows nothing of."""
    for rename in renames:
        old_name, reason = rename.old_name, f"`{rename.old_name}` is now `{rename.name}`."
        for finding in work.findings:
            place = finding.place
            if finding.name == old_name and old_name in place.text:
                start = place.start + place.text.rindex(old_name)
                edits = [TextEdit(start, start + len(old_name), rename.name)]
                text = work.text(place.path)
                yield Suggestion.of(place.path, text, edits, reason, Source.CONSEQUENCE, finding)


def _changed_names(difference: TokenDifference) -> Iterator[Rename]:
    change = difference.change
    for each in difference.replacements:
        if not (each.old and each.new) or (len(each.old) > 1 and len(each.new) > 1):
            continue
        # In `def load` to `async def fetch`, or `size` to `length: int`, one end is the name.
        old, new = each.old[0], each.new[0]
        if not (_NAME.fullmatch(old[0]) and _NAME.fullmatch(new[0])):
            continue
        growth = Counter(token[0] for token in tokens_in(difference.after, each.hunk.new))
        growth.subtract(token[0] for token in tokens_in(difference.before, each.hunk.old))
        # Names that only change places are not renamed.
        if growth[old[0]] < 0 < growth[new[0]]:
            part = parts_in(change.old_path, difference.before.text).at(old.start())
            is_code = part.type.endswith("identifier") or not part.parent or not part.parent.node
            if is_code and part.text == old[0]:
                yield Rename(difference, part, new[0], new.start())


async def _is_declaration(work: Work, rename: Rename) -> bool:
    path, part = rename.difference.change.old_path, rename.declaration
    places = await work.old.definitions(path, part.start)
    return any(place.path == path and place.end == part.end for place in places)


async def _lives_on(work: Work, rename: Rename, offsets: dict[Path, set[int]]) -> bool:
    """Whether the work declares the old name anew, or renamed only a later assignment to it."""
    if not offsets:
        return False
    home = rename.difference.change.path
    path = home if home in offsets else next(iter(offsets))

    def is_kept_on_purpose(place: Place) -> bool:
        start = place.end - len(rename.old_name)
        is_earlier = place.path == home and start < rename.offset and start in offsets.get(home, ())
        is_written = work.has_written(place.path, start, place.end)
        return place.text.endswith(rename.old_name) and (is_earlier or is_written)

    return any(map(is_kept_on_purpose, await work.new.definitions(path, min(offsets[path]))))


async def _untyped_uses(
    work: Work, rename: Rename, known: dict[Path, set[int]]
) -> list[tuple[Path, int]]:
    """A member's uses on objects of unknown type, if nothing else is seen to have such a member."""
    name = rename.old_name
    if not (_DISTINCTIVE.search(name) and is_member(rename.declaration)):
        return []
    access = re.compile(rf"(?<=\.){re.escape(name)}(?![\w$])")
    others = [
        (path, found.start())
        for path in await asyncio.to_thread(work.files_with, name, rename.difference.change.path)
        for found in access.finditer(work.text(path))
        if found.start() not in known.get(path, ()) and work.parts(path).at(found.start()).node
    ]
    if len(others) > _MAX_QUESTIONS:
        return []
    owners = await asyncio.gather(*(work.new.definitions(*each) for each in others))
    return [] if any(owners) else others
