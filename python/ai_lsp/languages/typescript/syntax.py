"""The syntax of TypeScript and JavaScript, with and without JSX."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from ai_lsp.languages.typescript.frameworks import FRAMEWORKS, SLOTS
from ai_lsp.languages.typescript.imports import IMPORTS
from ai_lsp.languages.typescript.nodes import NODES
from ai_lsp.syntax.base import Continuation, Syntax
from ai_lsp.syntax.closing import PLACEHOLDER, line_start
from ai_lsp.syntax.lexicon import BRACE, C_FAMILY, COMMENTS, Construct, Kind, Lexicon, string
from ai_lsp.syntax.lexing import closers, open_at_end, steps
from ai_lsp.syntax.tree import Grammar, field_text

_TRAILING_COMMENT = re.compile(r"(?<!\S)//[^\"'`]*$|^\s*//.*", re.MULTILINE)
_BEFORE_OPERAND = re.compile(
    r"(?:[(\[{,;:=&|?*%^~>]|(?<![\w)\]])!|(?<!\+)\+|(?<!-)-|\*/"
    r"|(?<![\w.$])(?:return|typeof|case|default|do|else|in|of|yield|await|void|throw))$"
)


def _expects_operand(text: str, offset: int) -> bool:
    """Whether a `/` or `<` here starts a value, judged by the code before it."""
    code = text[max(0, offset - 400) : offset].rstrip()
    while "//" in code and (comment := _TRAILING_COMMENT.search(code, code.rfind("\n") + 1)):
        code = code[: comment.start()].rstrip()
    return not code or _BEFORE_OPERAND.search(code, max(0, len(code) - 8)) is not None


_TEMPLATE = string("`", "`", Construct(Kind.BRACKET, r"\$\{", "}"), multiline=True)
_REGULAR_EXPRESSION = replace(string("/", "/", string(r"\[", "]")), opens_if=_expects_operand)
_TAG = Construct(
    Kind.TAG,
    r"<(?![A-Z]\w*(?:,| extends )|[A-Z]>\()((?:[^\W\d][\w.:-]*)|(?=>))",
    ">",
    skips=r"<[^<>\n]*>",
    holds=(BRACE, *COMMENTS, Construct(Kind.STRING, '"', '"'), Construct(Kind.STRING, "'", "'")),
)
_PLAIN = Lexicon((*C_FAMILY, _TEMPLATE, _REGULAR_EXPRESSION))
_JSX = Lexicon(
    (*_PLAIN.constructs, replace(_TAG, opens_if=_expects_operand)),
    skips="<<",
    element=Construct(Kind.ELEMENT, "", "", holds=(BRACE, _TAG)),
)

_KEYWORD = re.compile(r"\b(const|let|var)\b")
_FUNCTION_HEAD = re.compile(r"\bfunction\b[^(){}]*\([^()]*\) *\Z")
# After `=>` or `return`, a parenthesis nearly always holds a value.
_BEFORE_PARAMETERS = re.compile(r"(?:[=(,:{]|\basync|\bdefault)\s*$")
_ONLY_CLOSERS = re.compile(r"[)\]} ;,]*$", re.MULTILINE)
# Formatters put spaces around a comparison, and none before type arguments.
_ANGLE = re.compile(r"(?<=\w)<(?![<=])|(?<!=)>")
_AWAITS_TYPE = re.compile(r"[<,|&]\s*$")
_LONGEST_TYPE_ARGUMENTS = 2_000


class _JavaScript(Syntax):
    def defined_name(self, node: Node) -> str:
        return field_text(node, "name") or field_text(node, "property")

    def signature_prefix(self, node: Node, lead: str) -> str:
        keyword = _KEYWORD.search(lead) if node.type == "variable_declarator" else None
        return f"{keyword[0]} " if keyword else ""

    def continuations(self, text: str, start: int, stop: int) -> Iterator[Continuation]:
        # `({ a, b })` is an object until `=>` follows.
        if (end := _end_of_parameters(text, stop, self.lexicon)) is not None:
            yield Continuation(f" =>{PLACEHOLDER}", end)
        if _FUNCTION_HEAD.search(text, line_start(text, start), stop):
            yield Continuation(" {}")


class TypeScriptSyntax(_JavaScript):
    def continuations(self, text: str, start: int, stop: int) -> Iterator[Continuation]:
        yield from super().continuations(text, start, stop)
        # `Map<string` is a comparison until `>` follows.
        head = text[:stop]
        if not (angles := _open_angles(head, self.lexicon)):
            return
        ending = ""
        if _AWAITS_TYPE.search(head[-80:]):
            ending = PLACEHOLDER
            yield Continuation(ending)  # The text below may close the list.
        stack = open_at_end(head, self.lexicon)
        for angle in reversed(angles):
            inner = tuple(opening for opening in stack if opening.offset > angle)
            stack = stack[: len(stack) - len(inner)]
            ending += f"{closers(inner)}>"
        yield Continuation(ending)
        yield Continuation(f"{ending}(...{PLACEHOLDER})")


def _end_of_parameters(text: str, stop: int, lexicon: Lexicon) -> int | None:
    """Where the parenthesis around `stop` ends, if it may hold an arrow function's parameters."""
    if text.endswith(")", 0, stop):
        stop -= 1  # The writing stopped just where `=>` would come.
    stack = open_at_end(text, lexicon, stop)
    depth = next((n for n in reversed(range(len(stack))) if stack[n].opener == "("), None)
    if depth is None:
        return None
    start = stack[depth].offset
    if not _BEFORE_PARAMETERS.search(text, max(0, start - 80), start):
        return None
    later = steps(text, lexicon, stop, None, stack)
    end = next((step.end for step in later if len(step.open) <= depth), None)
    return end if end is not None and _ONLY_CLOSERS.match(text, end) else None


def _open_angles(head: str, lexicon: Lexicon) -> list[int]:
    """The offset of each `<` that may begin type arguments which `head` leaves open."""
    angles: list[int] = []
    for mark in _ANGLE.finditer(head, max(0, len(head) - _LONGEST_TYPE_ARGUMENTS)):
        stack = open_at_end(head, lexicon, mark.start())
        if stack and stack[-1].kind is not Kind.BRACKET:
            continue
        angles = [*angles, mark.start()] if mark[0] == "<" else angles[:-1]
    # A list that was begun above goes on only if its first line ends in an opener.
    return [at for at in angles if re.match(r"<(.*$|(.*[<{\[(,])?\n)", head[at:])]


def _dialect(kind: type[Syntax], lexicon: Lexicon, grammar: Grammar) -> Syntax:
    return kind(
        lexicon, grammar, NODES, IMPORTS, FRAMEWORKS, SLOTS, comment_mark="//", is_code=True
    )


TYPESCRIPT = _dialect(
    TypeScriptSyntax, _PLAIN, Grammar("tree_sitter_typescript", "language_typescript")
)
TSX = _dialect(TypeScriptSyntax, _JSX, Grammar("tree_sitter_typescript", "language_tsx"))
JAVASCRIPT = _dialect(_JavaScript, _JSX, Grammar("tree_sitter_javascript"))
DIALECTS = {
    "typescript": TYPESCRIPT,
    "typescriptreact": TSX,
    "javascript": JAVASCRIPT,
    "javascriptreact": JAVASCRIPT,
}
