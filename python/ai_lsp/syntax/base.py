"""All that a language says about its syntax."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from tree_sitter import Node

from ai_lsp.syntax.frameworks import Framework, Slot
from ai_lsp.syntax.imports import Imports
from ai_lsp.syntax.lexicon import UNKNOWN, Lexicon
from ai_lsp.syntax.nodes import NodeTypes
from ai_lsp.syntax.tree import Grammar, Tree, field_text


class Continuation(NamedTuple):
    """Text that may be yet to come: where the writing stopped, or else at `offset`."""

    text: str
    offset: int | None = None


@dataclass(frozen=True, eq=False)
class Syntax:
    """One dialect's syntax. The defaults suit a language of which nothing is known.

    A language fills in the fields, and subclasses this only where its rules are not tables.
    """

    lexicon: Lexicon = UNKNOWN
    grammar: Grammar | None = None
    nodes: NodeTypes = field(default_factory=NodeTypes)
    imports: Imports = field(default_factory=Imports)
    frameworks: tuple[Framework, ...] = ()  # The first that a file uses counts as its framework.
    slots: tuple[Slot, ...] = ()
    comment_mark: str = ""  # Begins a comment that ends with its line.
    before_docstring: re.Pattern[str] | None = None  # What makes the next string documentation.
    directive: re.Pattern[str] | None = None  # A line that pairs up with others across any syntax.

    is_code: bool = False  # Only code is indexed.
    is_prose: bool = False
    nests_by_indentation: bool = False
    allows_sentences: bool = False  # As values without quotes.
    backticks_run_commands: bool = False
    return_ends_block: bool = True  # So that the lines below a `return` are unreachable.
    methods_see_class_names: bool = True

    # What may finish a statement or a header, before the closer of the block around it.
    statement_endings: tuple[str, ...] = (";", " {}")
    # A grammar does not say what it expected, so each of these is tried after an unfinished line.
    line_endings: tuple[str, ...] = (";", ",", " {}", " => {}", ": 0", " finally {}", " while (0);")

    @property
    def has_indented_blocks(self) -> bool:
        """Whether statements end with their lines, and a `:` and indentation make a block."""
        return self.is_code and self.nests_by_indentation

    def parse(self, text: str) -> Tree | None:
        """The text's tree, or None without a grammar."""
        return Tree(text, self.grammar) if self.grammar else None

    def parse_all(self, text: str) -> Tree | None:
        """The same, with any code that stands in markup too, which may not parse cleanly."""
        return self.parse(text)

    def errors(self, text: str) -> list[tuple[int, int]]:
        """The spans that the grammar, if there is one, finds malformed."""
        tree = self.parse(text)
        return list(tree.errors()) if tree else []

    def frameworks_of(self, modules: Iterable[str], path: PurePath | None) -> list[Framework]:
        """The frameworks of a file that imports these modules, the surest first."""
        packages = {module.partition(self.imports.separator)[0] for module in modules}
        imported = [each for each in self.frameworks if packages.intersection(each.packages)]
        named = [each for each in self.frameworks if path and any(map(path.match, each.file_names))]
        hinted = [each for each in named if packages.isdisjoint(each.alternatives)]
        return list(dict.fromkeys(imported + hinted))

    def scope_name(self, node: Node) -> str:
        return field_text(node, "name")

    def defined_name(self, node: Node) -> str:
        """The name under which the index lists a definition."""
        return field_text(node, "name")

    def signature_prefix(self, node: Node, lead: str) -> str:
        """What a definition's signature needs of the decorators and keywords before its node."""
        return ""

    def local_definitions(self, node: Node) -> Sequence[Node]:
        """The definitions within a function that the index should list all the same."""
        return ()

    def gap_before_statement(self, head: str) -> str:
        """The white space that a new statement needs after `head`."""
        return "\n" if head.endswith(("}", ";")) else ""

    def rest_of_statement(self, code: str, closers: str, below: str) -> str:
        """What the last statement of `code` still lacks after its closers, given the text below."""
        return ""

    def continuations(self, text: str, start: int, stop: int) -> Iterable[Continuation]:
        """Later tokens that would give the unfinished `text[start:stop]` another meaning."""
        return ()

    def may_bind_later(self, text: str, start: int, end: int, stop: int) -> bool:
        """Whether code yet to be written after `stop` may bind the name at `text[start:end]`."""
        return False

    def notebook_script(self, cells: Sequence[str], before: str) -> str:
        """The script that a notebook's cells above the cursor, and then its own cell, amount to."""
        return "".join(cells) + before
