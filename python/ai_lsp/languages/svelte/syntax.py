"""Svelte's syntax: code stands in braces, and `{#if}` opens a block until `{/if}`."""

from ai_lsp.languages.typescript.markup import component_syntax
from ai_lsp.syntax.lexicon import BRACE, COMMENTS, Construct, Kind

_NAMES = ("if", "each", "await", "key", "snippet")
# The brace opens the block, and the word after it the block's header.
_BLOCKS = tuple(Construct(Kind.ELEMENT, rf"\{{(?=#{name}\b)", f"{{/{name}}}") for name in _NAMES)
_HEADER = Construct(Kind.BRACKET, r"(?<=\{)#", "}")
_VALUES = tuple(Construct(Kind.STRING, quote, quote, holds=(BRACE,)) for quote in "\"'")

DIALECTS = {
    "svelte": component_syntax(
        (*_BLOCKS, _HEADER, BRACE), (BRACE, *_VALUES, *COMMENTS), block_end=r"\{/\w+\}"
    )
}
