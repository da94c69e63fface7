"""What is happening at the cursor, and how much to suggest there.

The answer is silence only where no insertion could help. Whether a suggestion is good enough to
show is for the fitting and the gate to say.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ai_lsp.agents.base import CompletionAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.intent import EditIntent, Extent, IntentType
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.lexing import Kind, Opening, Stack, open_at_end


class CursorWindowIntentAgent(CompletionAgent[EditIntent]):
    """Tells the intent by the first rule that applies to the text around the cursor."""

    def analyze(self, context: CompletionContext) -> EditIntent:
        window = _Window.around(context)
        rule = next(rule for rule in _RULES if rule.applies(window))
        if _splits_a_word(window):
            reason = "The cursor is inside a word, and a suggestion would split it."
            return EditIntent(rule.type, 0.95, reason, Extent.NOTHING)
        has_room = not window.rest.strip() and rule.wants_block(window)
        extent = Extent.BLOCK if has_room else Extent.LINE
        return EditIntent(rule.type, rule.confidence, rule.reason, extent)


_LOOKBACK = 500  # How far back from a place any rule reads.


@dataclass(frozen=True)
class _Window:
    before: str
    rest: str
    syntax: Syntax
    open: Stack

    @classmethod
    def around(cls, context: CompletionContext) -> "_Window":
        before, syntax = context.before, syntax_for(context.language)
        rest = context.suffix.partition("\n")[0]
        return cls(before, rest, syntax, open_at_end(before, syntax.lexicon))

    @property
    def line(self) -> str:
        return self.line_before(len(self.before))

    def text_before(self, offset: int) -> str:
        return self.before[max(0, offset - _LOOKBACK) : offset]

    def line_before(self, offset: int) -> str:
        return self.text_before(offset).rpartition("\n")[2]

    def inside(self, kind: Kind) -> Opening | None:
        return self.open[-1] if self.open and self.open[-1].kind is kind else None


_DOC_COMMENTS = ("/**", "/*!", "///", "//!")
_CALLEE = re.compile(
    r"(?:(?<![\w.])(?!(?:if|for|while|switch|return|in|not)\Z)\w+|\.\w*|[)\]>!])\Z"
)
_MEMBER = re.compile(r"(?:(?:[)\]?!\"'`]|\b[^\W\d]\w*|^\s*)\.|::|\w->)#?\w*\Z")
_NAME = re.compile(r"(?:\b[^\W\d]\w*|[@$])\Z")


def _splits_a_word(window: _Window) -> bool:
    around = window.line[-1:] + window.rest[:1]
    follows_escape = window.inside(Kind.STRING) and window.line[-2:-1] == "\\"
    return len(around) == 2 and all(map(_joins_words, around)) and not follows_escape


def _joins_words(character: str) -> bool:
    """Whether it is part of a word. Scripts such as Chinese and Thai may break anywhere."""
    has_no_case = unicodedata.category(character) in ("Lo", "Lm")
    return character == "_" or (character.isalnum() and not has_no_case)


def _in_docstring(window: _Window) -> bool:
    if comment := window.inside(Kind.COMMENT):
        return window.before.startswith(_DOC_COMMENTS, comment.offset)
    string = window.inside(Kind.STRING)
    before_docstring = window.syntax.before_docstring
    if not (string and string.multiline and before_docstring):
        return False
    lead = window.text_before(string.offset)
    if string.offset > _LOOKBACK:
        lead = lead.partition("\n")[2] or lead  # Its first line is only a fragment.
    return len(window.open) == 1 and bool(before_docstring.search(lead))


def _in_import(window: _Window) -> bool:
    pattern = window.syntax.imports.start
    if not pattern or ((string := window.inside(Kind.STRING)) and string.multiline):
        return False
    brackets = [each for each in window.open if each.kind is Kind.BRACKET]
    lines = [window.line]
    if brackets:
        lines.append(window.line_before(brackets[-1].offset + 1))
    return any(re.match(pattern, line.lstrip()) for line in lines)


def _in_call(window: _Window) -> bool:
    bracket = window.inside(Kind.BRACKET)
    if bracket and bracket.opener == "(":
        return bool(_CALLEE.search(window.line_before(bracket.offset)))
    return bool(window.inside(Kind.TAG))


def _on_empty_line(window: _Window) -> bool:
    return not window.line.strip() and not window.rest.strip()


def _after_header(window: _Window) -> bool:
    line = window.line.rstrip()
    if window.syntax.has_indented_blocks and line.endswith(":"):
        return not window.open
    bracket = window.inside(Kind.BRACKET)
    return line.endswith(("{", "[")) and bool(bracket and bracket.multiline)


class _Rule(NamedTuple):
    applies: Callable[[_Window], object]
    type: IntentType
    confidence: float
    reason: str
    wants_block: Callable[[_Window], bool] = lambda _: False


# The first rule that applies decides.
_RULES = (
    _Rule(
        _in_docstring,
        IntentType.DOCSTRING,
        0.95,
        "The cursor is in documentation.",
        lambda window: window.open[-1].multiline,
    ),
    _Rule(
        lambda window: window.inside(Kind.COMMENT),
        IntentType.COMMENT,
        0.95,
        "The cursor is in a comment.",
    ),
    _Rule(_in_import, IntentType.IMPORT, 0.9, "An import is being written."),
    _Rule(
        lambda window: window.inside(Kind.STRING),
        IntentType.STRING,
        0.95,
        "The cursor is in a string.",
    ),
    _Rule(
        lambda window: _MEMBER.search(window.line),
        IntentType.SYMBOL,
        0.9,
        "A member is being named.",
    ),
    _Rule(_in_call, IntentType.ARGUMENT, 0.85, "Arguments are being written.", _on_empty_line),
    _Rule(
        lambda window: _after_header(window) and not window.rest.strip(),
        IntentType.BLOCK,
        0.9,
        "A block has just been opened.",
        lambda _: True,
    ),
    _Rule(_on_empty_line, IntentType.BLOCK, 0.7, "The line is empty.", lambda _: True),
    _Rule(
        lambda window: _NAME.search(window.line),
        IntentType.SYMBOL,
        0.7,
        "A name is being typed.",
    ),
    _Rule(lambda _: True, IntentType.INLINE, 0.5, "The line is being continued."),
)
