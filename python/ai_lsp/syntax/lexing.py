"""Which brackets, strings, comments and elements of markup are open at a place in unfinished code.

Any text is accepted. A one-line string ends with its line, and a wrong closer is stepped over.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ai_lsp.domain.positions import shared_length
from ai_lsp.syntax.lexicon import Construct, Kind, Lexicon

__all__ = ["Kind", "Opening", "Stack", "Step", "closers", "open_at_end", "steps"]


@dataclass(frozen=True, slots=True)
class Opening:
    """`opener` stands at `offset`. A line comment's `closer` is empty."""

    kind: Kind
    opener: str
    closer: str
    offset: int
    construct: Construct = field(repr=False, compare=False)

    @property
    def multiline(self) -> bool:
        return self.construct.multiline


Stack = tuple[Opening, ...]


class Step(NamedTuple):
    """After the text from `start` to `end`, `open` is open.

    A `fault` is a closer that does not match, or the end of something that was never closed.
    """

    start: int
    end: int
    open: Stack
    fault: bool = False


def open_at_end(text: str, lexicon: Lexicon, end: int | None = None) -> Stack:
    """What is open at the end of `text[:end]`, outermost first.

    The beginning that it shares with a recent text is not read again.
    """
    end = len(text) if end is None else end
    marks = _known_marks(text, lexicon, end)
    known = len(marks)
    start, stack = marks[-1]
    while stop := text.find("\n", start + _CHUNK_LENGTH, end) + 1:
        start, stack = stop, _open_after(text, lexicon, start, stop, stack)
        marks.append(_Mark(start, stack))
    if len(marks) > known:
        _RECENT.appendleft((lexicon, text[:start], marks))
    return _open_after(text, lexicon, start, end, stack)


def is_in_comment(stack: Stack) -> bool:
    return bool(stack) and stack[-1].kind is Kind.COMMENT


def closers(stack: Stack) -> str:
    """The text that closes all of `stack`."""
    return "".join(
        "/>" if opening.kind is Kind.TAG else opening.closer or "\n" for opening in reversed(stack)
    )


def steps(
    text: str, lexicon: Lexicon, start: int = 0, end: int | None = None, stack: Stack = ()
) -> Iterator[Step]:
    """Each change in `text[start:end]`, where `stack` is open at the line start `start`."""
    end = len(text) if end is None else end
    while True:
        top = stack[-1] if stack else None
        pattern, held = (
            _scanner(lexicon, top.construct, top.closer) if top else _scanner(lexicon, None, "")
        )
        match = pattern.search(text, start, end)
        if match is None:
            return
        start = match.end()
        name = match.lastgroup or "skip"
        if name in held:
            opens_if = held[name].opens_if
            is_operator = opens_if is not None and not opens_if(text, match.start())
            if not is_operator and len(stack) < _DEEPEST:
                stack = (*stack, _opening(held[name], match))
                yield Step(match.start(), start, stack)
        elif name != "skip":
            stack, fault = _ended(stack, name, match[0], lexicon)
            if name == "newline":
                start = match.start()  # It may end the enclosing construct too.
            yield Step(match.start(), start, stack, fault)


class _Mark(NamedTuple):
    """A line's start, and what is open there."""

    offset: int
    open: Stack


_CHUNK_LENGTH = 2048
_DEEPEST = 200  # Each step copies the stack. Only generated text nests deeper.
_RECENT: deque[tuple[Lexicon, str, list[_Mark]]] = deque(maxlen=4)


def _known_marks(text: str, lexicon: Lexicon, end: int) -> list[_Mark]:
    """The marks of the recent text that agrees furthest with `text[:end]`."""
    best = [_Mark(0, ())]
    for known_lexicon, known, marks in tuple(_RECENT):
        count = bisect_right(marks, end, key=lambda mark: mark.offset)
        if known_lexicon == lexicon and count > len(best):
            shared = shared_length(text, known)
            count = bisect_right(marks, shared, hi=count, key=lambda mark: mark.offset)
            best = max(best, marks[:count], key=len)
    return best


def _open_after(text: str, lexicon: Lexicon, start: int, end: int, stack: Stack) -> Stack:
    last = deque(steps(text, lexicon, start, end, stack), maxlen=1)
    return last[0].open if last else stack


@cache
def _scanner(
    lexicon: Lexicon, inside: Construct | None, closer: str
) -> tuple[re.Pattern[str], dict[str, Construct]]:
    """The pattern of all that matters inside a construct, and what its groups open."""
    if inside is None and lexicon.is_markup and lexicon.element:
        holds, groups = lexicon.element.holds, {}
    elif inside is None or inside.kind is Kind.BRACKET:
        holds = lexicon.constructs
        own = "".join(each.closer for each in holds if each.kind is Kind.BRACKET)
        groups = {
            "skip": "|".join(filter(None, (inside.skips if inside else "", lexicon.skips))),
            "close": "" if closer in own else re.escape(closer),  # Code within markup.
            "bracket": own and f"[{re.escape(own)}]",
            "statement": lexicon.statement if inside else "",
        }
    else:
        holds = (*inside.holds, inside) if inside.nests else inside.holds
        if inside.kind is Kind.ELEMENT and lexicon.element:
            holds = lexicon.element.holds
        own_end = {Kind.TAG: "/?>", Kind.ELEMENT: lexicon.element_end}.get(inside.kind)
        groups = {"skip": inside.skips, "close": own_end or re.escape(closer)}
    groups["newline"] = "\n" if inside and not inside.multiline else ""
    held = {f"open{index}": construct for index, construct in enumerate(holds)}
    groups |= {name: construct.opens for name, construct in held.items()}
    # With each name at its alternative's end, the engine can leap to the possible first characters.
    choices = "|".join(f"(?:{source})(?P<{name}>)" for name, source in groups.items() if source)
    return re.compile(choices or "(?!)", re.MULTILINE), held


def _opening(construct: Construct, match: re.Match[str]) -> Opening:
    closer = construct.closer
    if construct.kind is Kind.STRING and "*" in closer:
        closer = closer.replace("*", "".join(filter(None, match.groups())))
    return Opening(construct.kind, match[0], closer, match.start(), construct)


def _ended(stack: Stack, by: str, token: str, lexicon: Lexicon) -> tuple[Stack, bool]:
    """What stays open after `token`, and whether that is a fault."""
    if by == "bracket":
        for depth in reversed(range(len(stack))):
            if stack[depth].kind is not Kind.BRACKET:
                break
            if stack[depth].closer == token:
                return stack[:depth], depth < len(stack) - 1
        return stack, True
    if by == "statement":
        return (), True
    top = stack[-1]
    if by == "newline":
        return stack[:-1], top.kind is not Kind.COMMENT
    is_void = top.opener[1:] in lexicon.void_elements
    if top.kind is Kind.TAG and token == ">" and lexicon.element and not is_void:
        closer = f"</{top.opener[1:]}>"
        element = Opening(Kind.ELEMENT, top.opener, closer, top.offset, lexicon.element)
        return (*stack[:-1], element), False
    is_its_own = token.replace(" ", "").rstrip(">") == top.closer.rstrip(">")
    return stack[:-1], top.kind is Kind.ELEMENT and not is_its_own
