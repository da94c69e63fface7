"""Code that reads as a mistake, or as something else, until a later token is written.

`map(item =>)` lacks a body, `({ a, b })` is an object until `=>` follows, and `Map<string` a
comparison until `>` does.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ai_lsp.domain.completion import CompletionContext, Suggestion
from ai_lsp.gate.ghost.blame import Insertion
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.closing import PLACEHOLDER
from ai_lsp.syntax.lexing import Kind, closers, open_at_end, steps


def continuations(context: CompletionContext, suggestion: Suggestion) -> Iterator[Insertion]:
    """The suggestion as it is, and then with each such token that may be yet to come."""
    written = Insertion.of(context, suggestion)
    yield written
    yield from _with_operand(context, suggestion, written)
    if context.language.startswith(("javascript", "typescript")):
        yield from _as_parameters(written)
        if _FUNCTION_HEAD.search(written.text, written.first_line_start, written.end):
            yield _continued(context, suggestion, " {}")
    if context.language.startswith("typescript"):
        yield from _as_type_arguments(context, suggestion, written)


_REACH = 2_000
# After `=>` or `return`, a parenthesis nearly always holds a value.
_BEFORE_PARAMETERS = re.compile(r"(?:[=(,:{]|\basync|\bdefault)\s*$")
_ONLY_CLOSERS = re.compile(r"[)\]} ;,]*$", re.MULTILINE)
# Formatters put spaces around a comparison, and none before type arguments.
_ANGLE = re.compile(r"(?<=\w)<(?![<=])|(?<!=)>")
_AWAITS_OPERAND = re.compile(
    r"([=:&|?*%^~]|=>|\.\.\.|\s[-+<>/]"
    r"|(?<![\w.$])(?:and|or|not|in|is|if|else|await|new|typeof)) *\Z"
)
_FUNCTION_HEAD = re.compile(r"\bfunction\b[^(){}]*\([^()]*\) *\Z")
_NEXT_ITEM = re.compile(r" *[)\]},;]")
_AWAITS_TYPE = re.compile(r"[<,|&]\s*$")


def _with_operand(
    context: CompletionContext, suggestion: Suggestion, written: Insertion
) -> Iterator[Insertion]:
    """The editor closes a bracket before the last operand in it is typed."""
    stack = written.left_open
    is_code = not stack or stack[-1].kind is Kind.BRACKET
    found = _AWAITS_OPERAND.search(written.text, max(0, written.end - 80), written.end)
    if found and is_code and _NEXT_ITEM.match(written.text, written.end):
        yield _continued(context, suggestion, PLACEHOLDER)
        if otherwise := {"?": " :", "if": " else"}.get(found[1]):
            yield _continued(context, suggestion, PLACEHOLDER + otherwise + PLACEHOLDER)


def _as_parameters(written: Insertion) -> Iterator[Insertion]:
    text = written.text
    # The suggestion may stop just after the parenthesis, where `=>` would come.
    stop = written.end - text.endswith(")", 0, written.end)
    stack = open_at_end(text[:stop], syntax_for(written.language).lexicon)
    depth = next((n for n in reversed(range(len(stack))) if stack[n].opener == "("), None)
    if depth is None:
        return
    start = stack[depth].offset
    if not _BEFORE_PARAMETERS.search(text, max(0, start - 80), start):
        return
    later = steps(text, syntax_for(written.language).lexicon, stop, None, stack)
    end = next((step.end for step in later if len(step.open) <= depth), None)
    if end is not None and _ONLY_CLOSERS.match(text, end):
        seam = end if written.seam is None else min(end, written.seam)
        yield replace(written, text=f"{text[:end]} =>{PLACEHOLDER}{text[end:]}", seam=seam)


def _as_type_arguments(
    context: CompletionContext, suggestion: Suggestion, written: Insertion
) -> Iterator[Insertion]:
    head = written.text[: written.end]
    if not (angles := _open_angles(head, context.language)):
        return
    more = PLACEHOLDER if _AWAITS_TYPE.search(head[-80:]) else ""
    endings = [more] if more else []  # The text below may close the list.
    stack = open_at_end(head, syntax_for(context.language).lexicon)
    for angle in reversed(angles):
        inner = tuple(opening for opening in stack if opening.offset > angle)
        stack = stack[: len(stack) - len(inner)]
        more += f"{closers(inner)}>"
    for ending in (*endings, more, f"{more}(...{PLACEHOLDER})"):
        yield _continued(context, suggestion, ending)


def _continued(context: CompletionContext, suggestion: Suggestion, ending: str) -> Insertion:
    longer = Insertion.of(context, replace(suggestion, text=suggestion.text + ending))
    end = longer.end - len(ending)
    return replace(longer, end=end, seam=end)


def _open_angles(head: str, language: str) -> list[int]:
    angles: list[int] = []
    for mark in _ANGLE.finditer(head, max(0, len(head) - _REACH)):
        stack = open_at_end(head[: mark.start()], syntax_for(language).lexicon)
        if stack and stack[-1].kind is not Kind.BRACKET:
            continue
        angles = [*angles, mark.start()] if mark[0] == "<" else angles[:-1]
    # A list that was begun above goes on only if its first line ends in an opener.
    return [at for at in angles if re.match(r"<(.*$|(.*[<{\[(,])?\n)", head[at:])]
