"""Python's syntax."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from tree_sitter import Node

from ai_lsp.domain.positions import with_lf
from ai_lsp.domain.semantics import ScopeKind
from ai_lsp.languages.python import ipython
from ai_lsp.languages.python.frameworks import FRAMEWORKS, SLOTS
from ai_lsp.languages.python.imports import IMPORTS
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.closing import line_end, line_start, margin_at, next_code
from ai_lsp.syntax.lexicon import BRACKETS, Construct, Kind, Lexicon, line_comment, string
from ai_lsp.syntax.lexing import open_at_end
from ai_lsp.syntax.nodes import AFTER_FIRST, ALL, FIRST, NodeTypes, each, types
from ai_lsp.syntax.tree import Grammar, field_text


def _strings(quote: str) -> tuple[Construct, Construct]:
    """The f-string and the plain string with this quote."""
    multiline = len(quote) > 1
    plain = string(quote, quote, multiline=multiline)
    format_spec = r""":(?:['"][<>^])?[^{}\n'"]*"""
    field = Construct(Kind.BRACKET, r"\{", "}", format_spec, multiline=multiline)
    after_prefix = r"(?:(?<=\b[fFtT].{N})|(?<=\b[fFtT][rR].{N})|(?<=\b[rR][fFtT].{N}))"
    opens = quote + after_prefix.replace("N", str(len(quote)))
    return replace(plain, opens=opens, skips=r"\\[^{]|\{\{", holds=(field,)), plain


_LEXICON = Lexicon(
    (
        *BRACKETS,
        line_comment("#"),
        *_strings('"""'),
        *_strings("'''"),
        *_strings('"'),
        *_strings("'"),
    ),
    statement=r"^[ \t]*(?:async def|def|class|return|import|while|try|raise)\b",
)
_NODES = NodeTypes(
    scopes=each("function_definition lambda", ScopeKind.FUNCTION)
    | each("class_definition", ScopeKind.CLASS),
    naming={"assignment": "left", "pair": "key"},
    wrappers=types("decorated_definition"),
    binds=each("assignment for_statement for_in_clause type_alias_statement", "left")
    | each("function_definition class_definition named_expression", "name")
    | each("as_pattern", "alias"),
    binds_when_finished=types("assignment"),
    parameter_lists=types("parameters lambda_parameters case_pattern"),
    patterns=each("default_parameter typed_default_parameter", "name")
    | each("dict_pattern", "value")
    | each("pattern_list tuple_pattern list_pattern tuple list expression_list union_pattern", ALL)
    | each("list_splat_pattern dictionary_splat_pattern splat_pattern", ALL)
    | each("as_pattern as_pattern_target", ALL)
    | each("typed_parameter type_parameter type generic_type", FIRST)
    | each("class_pattern keyword_pattern", AFTER_FIRST),
    captures=types("dotted_name"),
    # Blocks are no scopes, and `:=` binds from within a condition.
    transparent=types(
        """expression_statement block decorated_definition assignment if_statement elif_clause
        else_clause for_statement while_statement try_statement except_clause finally_clause
        with_statement with_clause with_item match_statement case_clause parenthesized_expression
        comparison_operator boolean_operator not_operator"""
    ),
    functions=types("function_definition"),
    classes=types("class_definition type_alias_statement"),
    variables=types("assignment"),
    containers=types(
        """expression_statement block decorated_definition if_statement elif_clause else_clause
        try_statement except_clause with_statement"""
    ),
    call="call",
)

_HEADER = re.compile(r"(?:async +)?(?:if|elif|else|for|while|with|try|except|def|class)\b")
_MISSPELLING = 0.75  # The likeness from which a name is taken for a slip of the pen.
_FOR_CLAUSE = re.compile(r"\s*(async )?for ")
_MAY_OPEN_COMPREHENSION = re.compile(
    r"(?<![\w)\]])[\[{]$|\b(sum|any|all|min|max|next|join|extend|sorted|list|set|dict|tuple)\($"
)


class _Python(Syntax):
    def defined_name(self, node: Node) -> str:
        if node.type == "type_alias_statement":
            return field_text(node, "left").partition("[")[0]
        return field_text(node, "name") or field_text(node, "left")

    def local_definitions(self, node: Node) -> Sequence[Node]:
        # An application's factory holds its routes.
        if node.type != "function_definition" or not (body := node.child_by_field_name("body")):
            return ()
        return [child for child in body.named_children if child.type == "decorated_definition"]

    def gap_before_statement(self, head: str) -> str:
        # After a header, the editor may not have indented the body yet.
        return margin_at(head, len(head) - 1) + " " if head.endswith(":\n") else ""

    def rest_of_statement(self, code: str, closers: str, below: str) -> str:
        start = line_start(code, len(code))
        while start and (stack := open_at_end(code, _LEXICON, start)):
            start = line_start(code, stack[0].offset)
        statement = (code[start:] + closers).lstrip()
        margin = margin_at(code, start)
        indentation, following = next_code(below)
        if statement.startswith("@"):
            decorates = indentation == len(margin) and re.match(r"@|(async|def|class)\b", following)
            return "" if decorates else f"\n{margin}def _(): pass"
        colon = "" if statement.endswith(":") else ":"
        if colon and (not _HEADER.match(statement) or _has_inline_body(statement)):
            return ""
        if indentation > len(margin):
            # Above its finished body, a header without a colon is a mistake, unless it runs on.
            return colon if closers else ""
        body = "case _: pass" if statement.startswith("match") else "pass"
        return f"{colon}\n{margin} {body}"

    def may_bind_later(self, text: str, start: int, end: int, stop: int) -> bool:
        # A comprehension uses its variable before the line with its `for` is written.
        if _FOR_CLAUSE.match(text, line_end(text, stop)) or not any(
            _is_in_first_item(text, opening.offset, stop)
            for opening in open_at_end(text, _LEXICON, stop)
            if opening.offset < start and "\n" in text[opening.offset : start]
        ):
            return False
        name, known = text[start:end], set(re.findall(r"\w+", text[:start]))
        return name in known or not get_close_matches(name, known, 1, _MISSPELLING)

    def notebook_script(self, cells: Sequence[str], before: str) -> str:
        lines_above, newline, prefix = with_lf(before).rpartition("\n")
        above = "".join(filter(str.strip, map(ipython.cell_as_python, cells)))
        return ipython.NAMES + above + ipython.without_magics(lines_above) + newline + prefix


def _has_inline_body(statement: str) -> bool:
    colons = re.finditer(r":(?!=)", statement)
    return statement.endswith("\\") or any(
        not open_at_end(statement, _LEXICON, colon.start()) for colon in colons
    )


def _is_in_first_item(text: str, bracket: int, stop: int) -> bool:
    """Whether the bracket may open a comprehension, and holds only one item up to `stop`."""
    if not _MAY_OPEN_COMPREHENSION.search(text, max(0, bracket - 8), bracket + 1):
        return False
    inside = text[bracket + 1 : stop]
    marks = re.finditer(r",|\bfor\b", inside)
    return all(open_at_end(inside, _LEXICON, mark.start()) for mark in marks)


SYNTAX = _Python(
    _LEXICON,
    Grammar("tree_sitter_python"),
    _NODES,
    IMPORTS,
    FRAMEWORKS,
    SLOTS,
    comment_mark="#",
    # Only comments may stand between a docstring and its header, or the start of the file.
    before_docstring=re.compile(r"(?:\A|:)(?:[ \t]*(?:#.*)?\n)*[ \t]*[rRuU]?\Z"),
    is_code=True,
    nests_by_indentation=True,
    methods_see_class_names=False,
    statement_endings=(": pass",),
)
# A notebook is JSON on disk, which is not for the index.
DIALECTS = {"python": SYNTAX, "jupyter": replace(SYNTAX, is_code=False)}
