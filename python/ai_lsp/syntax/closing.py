"""What to append to unfinished code so that it parses: only what the text after it lacks.

Nothing is appended before the place where the writing stopped, and no mistake is mended.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ai_lsp.syntax.base import Continuation, Syntax
from ai_lsp.syntax.lexing import Kind, Stack, closers, open_at_end, steps

# Stands for a value, a type or a name that is yet to come. No checker knows its type.
PLACEHOLDER = " __"


@dataclass(frozen=True)
class Closed:
    """`text` is the original up to `seam`, where the first addition stands, if there is one."""

    text: str
    seam: int | None = None

    def with_addition(self, offset: int, addition: str) -> "Closed":
        if not addition:
            return self
        seam = offset if self.seam is None else min(self.seam, offset)
        return Closed(self.text[:offset] + addition + self.text[offset:], seam)


def close(text: str, stop: int, syntax: Syntax, ending: str = "") -> Closed:
    """Finishes the code whose writing stopped at `stop`; `ending` follows the last closer."""
    closed = _closed_within_line(Closed(text), stop, syntax)
    text = closed.text
    end = line_end(text, stop)
    stack = open_at_end(text, syntax.lexicon, end)
    code_end, addition = end, ""
    if stack and stack[-1].kind is Kind.COMMENT and not stack[-1].multiline:
        code_end, stack = stack[-1].offset, stack[:-1]
    code = text[:code_end].rstrip()
    left_open = _unclosed_below(text, end, stack, syntax)
    if not stack or stack[-1].kind is Kind.BRACKET:
        addition = _missing_operand(code, text[end:], syntax, bool(left_open or ending))
    addition += closers(left_open) + ending
    if addition and code_end < end:
        addition = "\n" + addition
    if left_open == stack:
        addition += syntax.rest_of_statement(code, addition, text[end:])
    return closed.with_addition(end, addition)


def continuations(text: str, start: int, stop: int, syntax: Syntax) -> Iterator[Continuation]:
    """Each way in which `text[start:stop]` may go on, if it reads as a mistake until it does."""
    # The editor closes a bracket before the last operand in it is typed, as in `map(item =>)`.
    operator = _AWAITS_OPERAND.search(text, max(0, stop - 80), stop)
    if operator and _NEXT_ITEM.match(text, stop):
        stack = open_at_end(text, syntax.lexicon, stop)
        if not stack or stack[-1].kind is Kind.BRACKET:
            yield Continuation(PLACEHOLDER)
            if otherwise := {"?": " :", "if": " else"}.get(operator[1]):
                yield Continuation(PLACEHOLDER + otherwise + PLACEHOLDER)
    yield from syntax.continuations(text, start, stop)


def line_end(text: str, offset: int) -> int:
    found = text.find("\n", offset)
    return len(text) if found < 0 else found


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


_DANGLING = re.compile(
    r"(?:[=&|?*%^~]|=>|(?<!\+)\+|(?<!-)-|\s[<>/]"
    r"|(?<![\w.$])(?:and|or|not|in|is|if|else|await|new|typeof|instanceof|extends))$"
)
_AWAITS_OPERAND = re.compile(
    r"([=:&|?*%^~]|=>|\.\.\.|\s[-+<>/]"
    r"|(?<![\w.$])(?:and|or|not|in|is|if|else|await|new|typeof)) *\Z"
)
_NEXT_ITEM = re.compile(r" *[)\]},;]")
_NEXT_CODE = re.compile(r"^([ \t]*)(?!#|//)(\S.*)", re.MULTILINE)
_INDENTATION = re.compile(r"[ \t]*")


def _closed_within_line(closed: Closed, stop: int, syntax: Syntax) -> Closed:
    """Closes what would swallow the rest of the line, or be cut off by one of its closers."""
    text = closed.text
    stack = open_at_end(text, syntax.lexicon, stop)
    for step in steps(text, syntax.lexicon, stop, line_end(text, stop) + 1, stack):
        top = stack[-1] if stack else None
        if step.fault and top and top.offset < stop:
            cut_off = stack[len(step.open) + 1 :] if top.kind is Kind.BRACKET else (top,)
            place = step.start if top.kind is Kind.BRACKET else stop
            if cut_off and text[step.start] != "<":
                mended = closed.with_addition(place, closers(cut_off))
                return _closed_within_line(mended, place + len(closers(cut_off)), syntax)
        stack = step.open
    if stack and stack[-1].kind is Kind.STRING and not stack[-1].multiline:
        return closed.with_addition(stop, stack[-1].closer if stack[-1].offset < stop else "")
    return closed


def _unclosed_below(text: str, end: int, stack: Stack, syntax: Syntax) -> Stack:
    """The innermost openings that the text after `end` does not close.

    Indentation says which may have been abandoned, and the closers below decide among those.
    """
    indentation, following = next_code(text[end:])
    kept = len(stack)
    while kept:
        opening = stack[kept - 1]
        holds_prose = opening.kind in (Kind.STRING, Kind.COMMENT)
        if not holds_prose and indentation > len(margin_at(text, opening.offset)):
            break
        kept -= 1
    if not following or kept == len(stack):
        return stack[kept:]
    distances: dict[int, float] = {}
    # A quote both opens and closes, so only the whole text tells whether a string is closed.
    has_prose = any(opening.kind in (Kind.STRING, Kind.COMMENT) for opening in stack)
    for depth in reversed(range(kept, len(stack) + 1)):
        far_enough = math.inf if has_prose else max(distances.values(), default=end)
        distances[depth] = _first_fault(text, end, stack[:depth], syntax, far_enough)
        if distances[depth] == math.inf:
            break
    return stack[max(sorted(distances), key=distances.__getitem__) :]


def _first_fault(text: str, start: int, stack: Stack, syntax: Syntax, far_enough: float) -> float:
    """The offset of the first fault, if `stack` is open at `start`. Infinite without one.

    Past `far_enough`, the search ends as soon as nothing is open.
    """
    for step in steps(text, syntax.lexicon, start, stack=stack):
        if step.fault:
            return step.start
        if not step.open and step.start >= far_enough:
            return math.inf
        stack = step.open
    return len(text) if any(opening.multiline for opening in stack) else math.inf


def _missing_operand(code: str, below: str, syntax: Syntax, is_abandoned: bool) -> str:
    """A placeholder, if `code` ends in an operator and the text below does not go on with it."""
    indentation, own_indentation = next_code(below)[0], len(margin_at(code, len(code)))
    if not syntax.has_indented_blocks:
        is_abandoned = is_abandoned or indentation < own_indentation
    elif code.endswith("\\") and indentation <= own_indentation:
        return "\n" + PLACEHOLDER
    return PLACEHOLDER if is_abandoned and _DANGLING.search(code[-12:]) else ""


def next_code(below: str) -> tuple[int, str]:
    """The indentation and text of the next line that holds code."""
    found = _NEXT_CODE.search(below)
    return (len(found[1]), found[2]) if found else (-1, "")


def margin_at(text: str, offset: int) -> str:
    """The indentation of the line that holds `offset`."""
    found = _INDENTATION.match(text, line_start(text, offset))
    return found[0] if found else ""
