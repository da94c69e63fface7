"""Makes calls follow a changed signature. A new argument comes from a call that the user mended."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from ai_lsp.domain.edits import TextEdit, edited
from ai_lsp.domain.findings import Place
from ai_lsp.languages.editing import Editing, editing_of
from ai_lsp.next_edit.calls import (
    Argument,
    Parameter,
    arrange,
    await_edits,
    call_of,
    read_arguments,
    read_parameters,
    write_arguments,
)
from ai_lsp.next_edit.suggestion import Source, Suggestion
from ai_lsp.next_edit.uses import uses_of
from ai_lsp.next_edit.work import TokenDifference, Work, parts_in
from ai_lsp.syntax.parts import Part

_MAX_EXAMPLES = 3


@dataclass(frozen=True)
class Signature:
    """A function whose parameters have changed, or that has become asynchronous."""

    path: Path  # As it was.
    name: Part
    old: Part
    new: Part
    editing: Editing

    @property
    def becomes_async(self) -> bool:
        return _is_async(self.new) and not _is_async(self.old)

    def parameters(self, call: Part | None = None) -> tuple[list[Parameter], list[Parameter]]:
        """The old and the new ones. One that is only renamed has its old name in both."""
        old, new = (read_parameters(self.editing.parameters(f, call)) for f in (self.old, self.new))
        old_names, new_names = ({each.name for each in side} for side in (old, new))
        if len(old) == len(new):
            for index, (was, now) in enumerate(zip(old, new, strict=True)):
                if was.name not in new_names and now.name not in old_names:
                    new[index] = replace(now, name=was.name)
        return old, new


@dataclass(frozen=True)
class _Call:
    """A call that was there before the work: its list of arguments then, and now."""

    path: Path
    old: Part
    new: Part

    @property
    def is_untouched(self) -> bool:
        return self.old.bare == self.new.bare


def signatures_in(work: Work) -> Iterator[Signature]:
    for difference in work.edited_files:
        for each in _functions_touched(difference):
            old, new = each.parameters()
            if old != new or each.becomes_async:
                yield each


async def follow_signature(work: Work, signature: Signature) -> list[Suggestion]:
    """A call may get several suggestions, the likeliest first."""
    return await asyncio.to_thread(_suggestions, work, signature, await _callers(work, signature))


def _suggestions(work: Work, signature: Signature, uses: Sequence[Place]) -> list[Suggestion]:
    calls = list(_calls(work, uses))
    if signature.becomes_async:
        return [each for call in calls for each in _await(call, signature)]
    old, new = signature.parameters()
    needed = [it for it in new if not it.is_optional and it.name not in {p.name for p in old}]
    source = Source.CARRIED if needed else Source.CONSEQUENCE
    reason = _describe(signature.name.text, old, new, needed)
    mended = [call for call in calls if not call.is_untouched][:_MAX_EXAMPLES]
    # After the user's own repairs, a variable that has the parameter's name is worth a try.
    examples: list[_Call | None] = [*mended, None] if needed and mended else [None]
    if needed and not mended:
        return []
    suggestions = []
    for path, in_file in groupby((it for it in calls if it.is_untouched), lambda it: it.path):
        inner_first = sorted(in_file, key=lambda call: call.new.end)
        for example in examples:
            edits: list[TextEdit] = []
            for call in inner_first:
                _rewrite(call, signature, needed, example, edits)
            suggestions += [
                Suggestion.of(path, work.text(path), [e], reason, source) for e in edits
            ]
    return suggestions


def _functions_touched(difference: TokenDifference) -> Iterator[Signature]:
    change, start_of = difference.change, difference.before.start
    old_root = parts_in(change.old_path, difference.before.text)
    new_root = parts_in(change.path, difference.after.text)
    touched = {
        function: listed
        for hunk in difference.hunks
        for function in _overlapping(old_root, start_of(hunk.old.start), start_of(hunk.old.stop))
        if (listed := function.field("parameters")) and start_of(hunk.old.start) < listed.end
    }
    for function, listed in touched.items():
        offset = difference.forward(listed.start)
        new_list = None if offset is None else new_root.at(offset).parent
        successor = new_list.parent if new_list else None
        named = function if function.field("name") else function.parent
        name = named.field("name", "key", "property") if named else None
        if name and successor and successor.field("parameters") is new_list:
            yield Signature(change.old_path, name, function, successor, editing_of(change.path))


def _overlapping(root: Part, start: int, end: int) -> Iterator[Part]:
    pending = [root]
    while pending:
        yield (part := pending.pop())
        pending += [child for child in part.children if child.start <= end and start < child.end]


async def _callers(work: Work, signature: Signature) -> list[Place]:
    uses = await uses_of(work, signature.path, signature.name)
    classes = [(signature.path, signature.editing.constructed_class(signature.old))]
    for path, constructed in classes:
        if name := constructed and constructed.field("name"):
            found = await uses_of(work, path, name)
            uses += found
            classes += [(use.path, signature.editing.heir(work.old_part(use))) for use in found]
    return sorted(set(uses), key=lambda use: (use.path, use.start))


def _calls(work: Work, uses: Sequence[Place]) -> Iterator[_Call]:
    for use in uses:
        call, path = call_of(work.old_part(use)), work.new_path(use.path)
        old = call.field("arguments") if call else None
        if not old:
            continue
        # A mended call keeps its name, or else its bracket.
        if (offset := work.forward(use.path, use.start)) is not None:
            call = call_of(work.parts(path).at(offset))
        elif (offset := work.forward(use.path, old.start)) is not None:
            call = next(it for it in work.parts(path).at(offset).ancestors() if it.start < offset)
        if new := offset is not None and call and call.field("arguments"):
            yield _Call(path, old, new)


def _rewrite(
    call: _Call,
    signature: Signature,
    needed: Sequence[Parameter],
    example: _Call | None,
    edits: list[TextEdit],
) -> None:
    """Adds the call's edit to `edits`, in place of those within its arguments."""
    listed = call.new
    old, new = signature.parameters(listed.parent)
    if (arguments := read_arguments(listed, old)) is None:
        return
    added = [_new_argument(each.name, call, example, signature) for each in needed]
    given = [_with_edits(each, edits) for each in arguments] + [each for each in added if each]
    arranged = arrange(given, new, signature.editing)
    has_all = all(it.is_optional or it.name in {a.parameter for a in given} for it in new)
    if arranged is not None and (has_all or "**" in {each.keyword for each in given}):
        edits[:] = [edit for edit in edits if edit.start < listed.start]
        edits.append(TextEdit(listed.start, listed.end, write_arguments(listed, arranged)))


def _with_edits(argument: Argument, edits: Sequence[TextEdit]) -> Argument:
    part = argument.part
    assert part
    within = [edit for edit in edits if part.start <= edit.start < part.end]
    return replace(argument, text=edited(part.source, within, part.start, part.end))


def _new_argument(
    name: str, call: _Call, example: _Call | None, signature: Signature
) -> Argument | None:
    """What the example passes, with this call's own arguments in place of the example's."""
    if example is None:
        return Argument(name, name)
    passed = read_arguments(example.new, signature.parameters(example.new.parent)[1]) or []
    model = next((each for each in passed if each.parameter == name), None)
    if not (model and model.part and model.value):
        return None
    theirs, ours = _operands(example.old, signature), _operands(call.new, signature)
    counterparts = dict(
        pair for key in theirs if key in ours for pair in _counterparts(theirs[key], ours[key])
    )
    edits: list[TextEdit] = []
    for part in model.value.descendants():
        is_variable = part.node and part.source[part.start - 1] != "." and "string" not in part.type
        is_free = not edits or edits[-1].end <= part.start
        if is_free and is_variable and not _is_label(part) and part.bare in counterparts:
            edits.append(TextEdit(part.start, part.end, counterparts[part.bare]))
    text = edited(model.part.source, edits, model.part.start, model.part.end)
    return Argument(name, text, model.keyword)


def _operands(listed: Part, signature: Signature) -> dict[str, Part]:
    """A call's values by their parameters, and under "." the object that it is called on."""
    arguments = read_arguments(listed, signature.parameters(listed.parent)[0]) or []
    callee = listed.parent.field("function") if listed.parent else None
    operands = {".": callee.field("object") if callee else None}
    operands |= {each.parameter: each.value for each in arguments if each.parameter}
    return {name: part for name, part in operands.items() if part}


def _counterparts(theirs: Part, ours: Part) -> Iterator[tuple[str, str]]:
    """For `order.total` and `self.cart.total`: those two, and `order` with `self.cart`."""
    if theirs.children or theirs.type == "identifier":
        yield theirs.bare, ours.text
    if theirs.type == ours.type and len(theirs.items) == len(ours.items) and theirs.node:
        for one, other in zip(theirs.items, ours.items, strict=True):
            if one.source[one.start - 1] != ".":
                yield from _counterparts(one, other)


def _is_label(part: Part) -> bool:
    return bool(part.parent and part.parent.field("name", "key") is part)


def _await(call: _Call, signature: Signature) -> Iterator[Suggestion]:
    if call.is_untouched and (whole := call.new.parent):
        reason = f"`{signature.name.text}` is now asynchronous."
        yield Suggestion.of(call.path, whole.source, await_edits(whole), reason, Source.CONSEQUENCE)


def _is_async(function: Part) -> bool:
    return any(child.type == "async" for child in function.children)


def _describe(
    name: str, old: Sequence[Parameter], new: Sequence[Parameter], needed: Sequence[Parameter]
) -> str:
    gone = [each for each in old if each.name not in {it.name for it in new}]
    if needed:
        return f"`{name}` now needs {_names(needed)}."
    if gone:
        return f"`{name}` no longer takes {_names(gone)}."
    return f"`{name}` now takes {_names(new)}."


def _names(parameters: Sequence[Parameter]) -> str:
    return ", ".join(f"`{each.name}`" for each in parameters)
