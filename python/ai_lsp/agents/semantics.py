"""What exists before the cursor: scopes, names, imports and the framework.

Only the cursor's own section is parsed afresh, so a keystroke costs about the same in any file.
"""

from functools import lru_cache

from ai_lsp.agents.base import CompletionAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.semantics import PrefixSemantics
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.cursor_tree import parse_to_cursor
from ai_lsp.syntax.outline import outline_at_cursor, outline_of_section, scopes_at_cursor
from ai_lsp.syntax.sections import finished_sections

# Of a very long file, the beginning has the imports and the end has the names that matter most.
_FIRST_SECTIONS = 8
_LAST_SECTIONS = 64


class PrefixSemanticAgent(CompletionAgent[PrefixSemantics]):
    """Parses the text before the cursor. Without a grammar, it reports only the language."""

    def analyze(self, context: CompletionContext) -> PrefixSemantics:
        return _semantics(context)


@lru_cache(maxsize=1)  # Retrieval and each request of one key ask about the same cursor.
def _semantics(context: CompletionContext) -> PrefixSemantics:
    before, language = context.before, context.language
    syntax = syntax_for(language)
    sections = finished_sections(before, syntax) if syntax.grammar else []
    tree = parse_to_cursor(before, sum(map(len, sections)), syntax)
    if tree is None:
        return PrefixSemantics(language)

    del sections[_FIRST_SECTIONS:-_LAST_SECTIONS]
    outlines = [outline_of_section(section, syntax) for section in sections]
    outlines.append(outline_at_cursor(tree, syntax))
    names = [name for outline in outlines for name in outline.names]
    imports = tuple(dict.fromkeys(each for outline in outlines for each in outline.imports))
    frameworks = syntax.frameworks_of((each.module for each in imports), context.path)
    return PrefixSemantics(
        language,
        scopes=tuple(scopes_at_cursor(tree, syntax)),
        names=tuple(dict.fromkeys(reversed(names))),
        imports=imports,
        framework=frameworks[0].name if frameworks else None,
    )
