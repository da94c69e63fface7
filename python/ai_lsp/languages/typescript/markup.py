"""The syntax of a component: markup, with TypeScript or JavaScript in its scripts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ai_lsp.languages.typescript.imports import ScriptImports
from ai_lsp.languages.typescript.syntax import TYPESCRIPT, TypeScriptSyntax
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.lexicon import Construct, Kind, Lexicon
from ai_lsp.syntax.lexing import steps
from ai_lsp.syntax.tree import Tree

_REST_OF_TAG = r"""\b(?:"[^"\n]*"|[^>\n])*"""
_BLOCKS = tuple(
    Construct(Kind.BRACKET, f"<{name}{_REST_OF_TAG}(?:(?<!/)>|$)", f"</{name}>")
    for name in ("script", "style")
)
_COMMENT = Construct(Kind.COMMENT, "<!--", "-->")
_VOID_ELEMENTS = "area base br col embed hr img input link meta source track wbr"

_SCRIPT_EDGE = re.compile(r"""<!--.*?-->|<script\b(?:"[^"]*"|[^>])*>|</script>""", re.DOTALL)
_KEYWORD = re.compile(r"^(?:if|each|await|key|@\w+|:else if)\b")  # Of a block in Svelte.
_NOT_LINE_END = re.compile(r"[^\r\n]")


class _Component(TypeScriptSyntax):
    def parse(self, text: str) -> Tree | None:
        return super().parse(_scripts_only(text))

    def parse_all(self, text: str) -> Tree | None:
        code = list(_scripts_only(text))
        for start, end in _expressions(text, self.lexicon):
            expression = _KEYWORD.sub(lambda word: " " * len(word[0]), text[start:end])
            is_in_quotes = text[start - 1] == '"'  # Only there can it be an object.
            code[start - 1 : end + 1] = f"({expression})" if is_in_quotes else f"{{{expression}}}"
            code[start - 2] = ";" if is_in_quotes else code[start - 2]
        return super().parse("".join(code))


class _ComponentImports(ScriptImports):
    def preamble_length(self, text: str) -> int:
        """Imports go into the last script that has begun."""
        tags = (edge for edge in _SCRIPT_EDGE.finditer(text) if edge[0].startswith("<script"))
        return max((text.find("\n", tag.end()) + 1 for tag in tags), default=0)


def component_syntax(
    in_text: tuple[Construct, ...], in_tags: tuple[Construct, ...], block_end: str = ""
) -> Syntax:
    """Given what opens between tags and within them, and what closes a block of the former."""
    tag = Construct(Kind.TAG, r"<[A-Za-z][\w.:-]*", ">", holds=in_tags)
    lexicon = replace(
        TYPESCRIPT.lexicon,
        statement="</script>|</style>",
        element=Construct(Kind.ELEMENT, "", "", holds=(_COMMENT, *_BLOCKS, tag, *in_text)),
        element_end="|".join(filter(None, (r"</[\w.:-]+ *(?:>|$)", block_end))),
        void_elements=frozenset(_VOID_ELEMENTS.split()),
        is_markup=True,
    )
    imports = _ComponentImports(**vars(TYPESCRIPT.imports))
    return replace(_Component(**vars(TYPESCRIPT)), lexicon=lexicon, imports=imports)


def _expressions(text: str, lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """Where code stands in the markup, without its delimiters."""
    current = None
    for step in steps(text, lexicon):
        outermost = next((each for each in step.open if each.kind is Kind.BRACKET), None)
        if current and outermost != current and current.construct not in _BLOCKS:
            yield current.offset + len(current.opener), step.start
        current = outermost


def _scripts_only(text: str) -> str:
    """The text with blanks for its markup. It may be a part of a file, which begins in a script."""
    edges = list(_SCRIPT_EDGE.finditer(text))
    first_tag = next((edge[0] for edge in edges if not edge[0].startswith("<!")), "")
    is_code = first_tag == "</script>" if first_tag else not text.lstrip().startswith("<")
    parts, start = [], 0
    for edge in edges:
        if is_code and edge[0] != "</script>":
            continue
        between, blank = text[start : edge.start()], _NOT_LINE_END.sub(" ", edge[0])
        parts.append(between if is_code else _NOT_LINE_END.sub(" ", between))
        parts.append(f"/*{blank[2:-2]}*/" if edge[0].startswith("<!") else blank)
        is_code, start = edge[0].startswith("<script"), edge.end()
    return "".join(parts) + (text[start:] if is_code else _NOT_LINE_END.sub(" ", text[start:]))
