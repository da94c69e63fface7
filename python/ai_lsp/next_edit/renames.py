"""Carries a declaration's new name to its uses."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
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

    @property
    def reason(self) -> str:
        return f"`{self.old_name}` is now `{self.name}`."


async def renames_in(work: Work) -> list[Rename]:
    """The changed names that are declarations. To change a use is to mean something else."""
    names = (each for difference in work.edited_files for each in _changed_names(difference))
    changed = await asyncio.to_thread(list, islice(names, _MAX_QUESTIONS))
    answers = await asyncio.gather(*(_is_declaration(work, each) for each in changed))
    return [each for each, is_declaration in zip(changed, answers, strict=True) if is_declaration]


async def follow_rename(work: Work, rename: Rename) -> list[Suggestion]:
    """One suggestion for each file, since an import and its uses can only change together."""
    change, old_name = rename.difference.change, rename.old_name
    uses = await uses_of(work, change.old_path, rename.declaration)
    offsets = defaultdict[Path, set[int]](set)
    for use in uses:
        if use.text == old_name and (offset := work.forward(use.path, use.start)) is not None:
            offsets[work.new_path(use.path)].add(offset)
    if await _lives_on(work, rename, offsets):
        return []
    for path, offset in await _untyped_uses(work, rename, offsets):
        offsets[path].add(offset)
    paths = {*offsets, *(work.new_path(use.path) for use in uses)}
    if not scopes_of(rename.declaration):
        # A file that imports everything from another may have the name only in its list of exports.
        holders = await asyncio.to_thread(work.files_with, old_name, change.path)
        paths |= {path for path in holders if work.text(path).count(old_name) == 1}
    return await asyncio.to_thread(
        lambda: [_in_file(work, rename, it, offsets[it]) for it in sorted(paths)]
    )


def _in_file(work: Work, rename: Rename, path: Path, offsets: set[int]) -> Suggestion:
    editing, root = editing_of(path), work.parts(path)
    uses = [root.at(offset) for offset in offsets]
    if not scopes_of(rename.declaration):
        uses += editing.names_in_strings(root, rename.old_name)
    edits = [
        TextEdit(use.start, use.end, editing.renamed(use, rename.declaration, rename.name))
        for use in uses
        if use.text == rename.old_name
    ]
    return Suggestion.of(path, root.source, edits, rename.reason, Source.CONSEQUENCE)


def mend_new_uses(work: Work, renames: Sequence[Rename]) -> Iterator[Suggestion]:
    """Renames the uses that the work itself wrote, which the old side knows nothing of."""
    for rename in renames:
        old_name, reason = rename.old_name, rename.reason
        for finding in work.findings:
            place = finding.place
            if finding.name == old_name and old_name in place.text and work.is_in_hunk(place):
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
            if is_code and part.text == old[0] and not _has_other_value(difference, part):
                yield Rename(difference, part, new[0], new.start())


def _has_other_value(difference: TokenDifference, name: Part) -> bool:
    """A variable with a new name and a new value is another variable."""
    for part in islice(name.ancestors(), 2):
        if (value := part.field("right", "value")) and name.end <= value.start:
            return not value.field("body") and difference.rewrites(
                part.start, part.end, [name.text]
            )
    return False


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
    """Its uses on objects of unknown type, if nothing else is seen to have such a member."""
    name = rename.old_name
    is_local = scopes_of(rename.declaration) and not is_member(rename.declaration)
    if is_local or not _DISTINCTIVE.search(name):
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
    # A module's `__getattr__` answers for any name.
    return [] if any(it.text.endswith(name) for places in owners for it in places) else others
