"""How a language says what opens and closes. No pattern may look past the end of its line."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    BRACKET = "bracket"  # Also `${` and an f-string's field: whatever holds code.
    STRING = "string"  # Also characters, templates and regular expressions.
    COMMENT = "comment"
    TAG = "tag"  # Between `<a` and `>`.
    ELEMENT = "element"  # Between `<a>` and `</a>`.


@dataclass(frozen=True, eq=False)
class Construct:
    """A bracket, string, comment or tag.

    `opens` and `skips` are patterns. A `*` in `closer` stands for the group in `opens`.
    """

    kind: Kind
    opens: str
    closer: str
    skips: str = ""
    holds: "tuple[Construct, ...]" = ()
    multiline: bool = True
    nests: bool = False
    # For an opener that can also be an operator: whether it opens at this offset of the text.
    opens_if: Callable[[str, int], bool] | None = None


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The constructs that can open in code."""

    constructs: tuple[Construct, ...]
    skips: str = ""  # Code that only looks like an opener.
    statement: str = ""  # Code that cannot occur in brackets.
    element: Construct | None = None  # What a tag's `>` opens, in a language with markup.
    element_end: str = r"</[\w.:\- ]*>"
    void_elements: frozenset[str] = frozenset()  # The names of tags that open nothing.
    is_markup: bool = False  # Whether a file begins as an element's content does, and not as code.


def string(opens: str, closer: str, *holds: Construct, multiline: bool = False) -> Construct:
    """A string with backslash escapes."""
    return Construct(Kind.STRING, opens, closer, ESCAPE, holds, multiline)


def line_comment(opens: str) -> Construct:
    return Construct(Kind.COMMENT, opens, "", multiline=False)


# What many languages share.
ESCAPE = r"\\[\s\S]"
BRACE, SQUARE_BRACKET = Construct(Kind.BRACKET, r"\{", "}"), Construct(Kind.BRACKET, r"\[", "]")
BRACKETS = (Construct(Kind.BRACKET, r"\(", ")"), SQUARE_BRACKET, BRACE)
DOUBLE_QUOTED, SINGLE_QUOTED = string('"', '"'), string("'", "'")
RAW_SINGLE_QUOTED = Construct(Kind.STRING, "'", "'", multiline=False)
SLASH_COMMENT, BLOCK_COMMENT = line_comment("//"), Construct(Kind.COMMENT, r"/\*", "*/")
COMMENTS = (SLASH_COMMENT, BLOCK_COMMENT)
HASH_COMMENT = line_comment(r"#(?<!\S#)")
C_FAMILY = (*BRACKETS, *COMMENTS, DOUBLE_QUOTED, SINGLE_QUOTED)
# An apostrophe opens too many other things to be guessed at.
UNKNOWN = Lexicon((*BRACKETS, DOUBLE_QUOTED), skips=r"'[^'\n]*'")
