"""What exists before the cursor: scopes, names, imports and the framework.

Only the cursor's own section is parsed afresh, so a keystroke costs about the same in any file.
"""

from ai_lsp.agents.base import CompletionAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.semantics import PrefixSemantics, Scope
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.cursor_tree import parse_to_cursor
from ai_lsp.syntax.frameworks import framework_of
from ai_lsp.syntax.outline import outline_at_cursor, outline_of_section
from ai_lsp.syntax.scopes import scopes_along
from ai_lsp.syntax.sections import finished_sections

# Of a very long file, the beginning has the imports and the end has the names that matter most.
_FIRST_SECTIONS = 8
_LAST_SECTIONS = 64


class PrefixSemanticAgent(CompletionAgent[PrefixSemantics]):
    """Reports only the language where there is no grammar for it."""

    def analyze(self, context: CompletionContext) -> PrefixSemantics:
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
        return PrefixSemantics(
            language,
            scopes=tuple(
                Scope(kind, name, tree.line_start(first))
                for kind, name, first in scopes_along(tree.path)
            ),
            names=tuple(dict.fromkeys(reversed(names))),
            imports=imports,
            framework=framework_of(language, imports, context.path),
        )
