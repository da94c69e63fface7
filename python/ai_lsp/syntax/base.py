"""What a language says about its syntax."""

from dataclasses import dataclass

from ai_lsp.syntax.lexing_table import Lexicon
from ai_lsp.syntax.tree import Grammar, Tree


@dataclass(frozen=True, eq=False)
class Syntax:
    """One dialect's syntax. The defaults suit a language of which nothing is known."""

    id: str
    lexicon: Lexicon
    grammar: Grammar | None = None

    def parse(self, text: str) -> Tree | None:
        """The text's tree, or None without a grammar."""
        return Tree(text, self.grammar) if self.grammar else None

    def errors(self, text: str) -> list[tuple[int, int]]:
        """The spans that the grammar, if there is one, finds malformed."""
        tree = self.parse(text)
        return list(tree.errors()) if tree else []
