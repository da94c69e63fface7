"""What to append to unfinished code so that it parses: only what the text after it lacks.

Nothing is appended before the place where the writing stopped, and no mistake is mended.
"""

import math
import re
from dataclasses import dataclass

from ai_lsp.syntax.base import Syntax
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
    stack = open_at_end(text[:end], syntax.lexicon)
    code_end, addition = end, ""
    if stack and stack[-1].kind is Kind.COMMENT and not stack[-1].multiline:
        code_end, stack = stack[-1].offset, stack[:-1]
    code = text[:code_end].rstrip()
    left_open = _unsupplied(text, end, stack, syntax)
    if not stack or stack[-1].kind is Kind.BRACKET:
        addition = _operand(code, text[end:], syntax, bool(left_open or ending))
    addition += closers(left_open) + ending
    if addition and code_end < end:
        addition = "\n" + addition
    if syntax.id == "python" and left_open == stack:
        addition += _rest_of_python_statement(code, addition, text[end:], syntax)
    return closed.with_addition(end, addition)


def line_end(text: str, offset: int) -> int:
    found = text.find("\n", offset)
    return len(text) if found < 0 else found


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


_DANGLING = re.compile(
    r"(?:[=&|?*%^~]|=>|(?<!\+)\+|(?<!-)-|\s[<>/]"
    r"|(?<![\w.$])(?:and|or|not|in|is|if|else|await|new|typeof|instanceof|extends))$"
)
_NEXT_CODE = re.compile(r"^([ \t]*)(?!#|//)(\S.*)", re.MULTILINE)
_INDENTATION = re.compile(r"[ \t]*")
_PYTHON_HEADER = re.compile(r"(?:async +)?(?:if|elif|else|for|while|with|try|except|def|class)\b")


def _closed_within_line(closed: Closed, stop: int, syntax: Syntax) -> Closed:
    """Closes what would swallow the rest of the line, or be cut off by one of its closers."""
    text = closed.text
    stack = open_at_end(text[:stop], syntax.lexicon)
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


def _unsupplied(text: str, end: int, stack: Stack, syntax: Syntax) -> Stack:
    """The innermost openings that the text after `end` does not close.

    Indentation says which may have been abandoned, and the closers below decide among those.
    """
    indentation, following = _next_code(text[end:])
    kept = len(stack)
    while kept:
        opening = stack[kept - 1]
        holds_prose = opening.kind in (Kind.STRING, Kind.COMMENT)
        if not holds_prose and indentation > _indentation_at(text, opening.offset):
            break
        kept -= 1
    if not following or kept == len(stack):
        return stack[kept:]
    reaches = {}
    for depth in reversed(range(kept, len(stack) + 1)):
        reaches[depth] = _reach(text, end, stack[:depth], syntax)
        if reaches[depth] == math.inf:
            break
    return stack[max(sorted(reaches), key=reaches.__getitem__) :]


def _reach(text: str, start: int, stack: Stack, syntax: Syntax) -> float:
    """How far the text reads without a fault when `stack` is open at `start`."""
    for step in steps(text, syntax.lexicon, start, stack=stack):
        if step.fault:
            return step.start
        stack = step.open
    return len(text) if any(opening.multiline for opening in stack) else math.inf


def _operand(code: str, below: str, syntax: Syntax, abandoned: bool) -> str:
    indentation, _ = _next_code(below)
    if syntax.id == "python":
        if code.endswith("\\") and indentation <= _indentation_at(code, len(code)):
            return "\n" + PLACEHOLDER
        # Outside brackets, a Python line cannot be continued.
        lacks_operand = abandoned
    else:
        lacks_operand = abandoned or indentation < _indentation_at(code, len(code))
    return PLACEHOLDER if lacks_operand and _DANGLING.search(code[-12:]) else ""


def _rest_of_python_statement(code: str, addition: str, below: str, syntax: Syntax) -> str:
    start = line_start(code, len(code))
    while start and (stack := open_at_end(code[:start], syntax.lexicon)):
        start = line_start(code, stack[0].offset)
    statement = (code[start:] + addition).lstrip()
    margin = code[start : start + _indentation_at(code, start)]
    indentation, following = _next_code(below)
    if statement.startswith("@"):
        decorates = indentation == len(margin) and re.match(r"@|(async|def|class)\b", following)
        return "" if decorates else f"\n{margin}def _(): pass"
    has_colon = statement.endswith(":")
    if not has_colon and (
        not _PYTHON_HEADER.match(statement) or _has_inline_body(statement, syntax)
    ):
        return ""
    if indentation > len(margin):
        # Above its finished body, a header without a colon is a mistake, unless it runs on.
        return ":" if addition and not has_colon else ""
    body = "case _: pass" if statement.startswith("match") else "pass"
    return f"{'' if has_colon else ':'}\n{margin} {body}"


def _has_inline_body(statement: str, syntax: Syntax) -> bool:
    colons = re.finditer(r":(?!=)", statement)
    return statement.endswith("\\") or any(
        not open_at_end(statement[: colon.start()], syntax.lexicon) for colon in colons
    )


def _next_code(below: str) -> tuple[int, str]:
    """The indentation and text of the next line that holds code."""
    found = _NEXT_CODE.search(below)
    return (len(found[1]), found[2]) if found else (-1, "")


def _indentation_at(text: str, offset: int) -> int:
    found = _INDENTATION.match(text, line_start(text, offset))
    return len(found[0]) if found else 0
