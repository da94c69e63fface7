"""What opens and closes in each language. No pattern here looks past the end of its line."""

from dataclasses import dataclass, replace
from enum import StrEnum


class Kind(StrEnum):
    BRACKET = "bracket"  # Also `${` and an f-string's field: whatever holds code.
    STRING = "string"  # Also characters, templates and regular expressions.
    COMMENT = "comment"
    TAG = "tag"  # Between `<a` and `>`.
    ELEMENT = "element"  # Between `<a>` and `</a>`.


@dataclass(frozen=True, eq=False)
class Construct:
    """`opens` and `skips` are patterns. A `*` in `closer` stands for the group in `opens`."""

    kind: Kind
    opens: str
    closer: str
    skips: str = ""
    holds: "tuple[Construct, ...]" = ()
    multiline: bool = True
    nests: bool = False
    starts_operand: bool = False  # Anywhere else, the same character is an operator.


@dataclass(frozen=True, eq=False)
class Lexicon:
    """`skips` is code that only looks like an opener; `statement` cannot occur in brackets."""

    constructs: tuple[Construct, ...]
    skips: str = ""
    statement: str = ""


def lexicon_of(language: str) -> Lexicon:
    return _LEXICONS.get(language, _UNKNOWN)


def is_prose(language: str) -> bool:
    return lexicon_of(language) is _PROSE


def _string(opens: str, closer: str, *holds: Construct, multiline: bool = False) -> Construct:
    return Construct(Kind.STRING, opens, closer, _ESCAPE, holds, multiline)


def _line_comment(opens: str) -> Construct:
    return Construct(Kind.COMMENT, opens, "", multiline=False)


def _python_strings(quote: str) -> tuple[Construct, ...]:
    multiline = len(quote) > 1
    plain = _string(quote, quote, multiline=multiline)
    format_spec = r""":(?:['"][<>^])?[^{}\n'"]*"""
    field = Construct(Kind.BRACKET, r"\{", "}", format_spec, multiline=multiline)
    after_prefix = r"(?:(?<=\b[fFtT].{N})|(?<=\b[fFtT][rR].{N})|(?<=\b[rR][fFtT].{N}))"
    opens = quote + after_prefix.replace("N", str(len(quote)))
    return replace(plain, opens=opens, skips=r"\\[^{]|\{\{", holds=(field,)), plain


_ESCAPE = r"\\[\s\S]"
_BRACE = Construct(Kind.BRACKET, r"\{", "}")
_BRACKETS = (Construct(Kind.BRACKET, r"\(", ")"), Construct(Kind.BRACKET, r"\[", "]"), _BRACE)
_DOUBLE, _SINGLE = _string('"', '"'), _string("'", "'")
_LINE_COMMENT, _BLOCK_COMMENT = _line_comment("//"), Construct(Kind.COMMENT, r"/\*", "*/")
_HASH_COMMENT = _line_comment(r"#(?<!\S#)")
_C_FAMILY = (*_BRACKETS, _LINE_COMMENT, _BLOCK_COMMENT, _DOUBLE, _SINGLE)
_DIGIT_SEPARATORS = r"\b\d\w*(?:'\w+)+"

_SCRIPT = (
    *_C_FAMILY,
    _string("`", "`", Construct(Kind.BRACKET, r"\$\{", "}"), multiline=True),
    replace(_string("/", "/", _string(r"\[", "]")), starts_operand=True),
)
_TAG = Construct(
    Kind.TAG,
    r"<(?![A-Z]\w*(?:,| extends )|[A-Z]>\()((?:[^\W\d][\w.:-]*)|(?=>))",
    ">",
    skips=r"<[^<>\n]*>",
    holds=(
        _BRACE,
        _LINE_COMMENT,
        _BLOCK_COMMENT,
        Construct(Kind.STRING, '"', '"'),
        Construct(Kind.STRING, "'", "'"),
    ),
)
ELEMENT = Construct(Kind.ELEMENT, "", "", holds=(_BRACE, _TAG))
_JSX = Lexicon((*_SCRIPT, replace(_TAG, starts_operand=True)), skips="<<")
_JSON = Lexicon((*_BRACKETS, _LINE_COMMENT, _BLOCK_COMMENT, _DOUBLE))
_PROSE = Lexicon(())
# An apostrophe opens too many other things to be guessed at.
_UNKNOWN = Lexicon((*_BRACKETS, _DOUBLE), skips=r"'[^'\n]*'")

_LEXICONS = {
    "python": Lexicon(
        (
            *_BRACKETS,
            _line_comment("#"),
            *(each for quote in ('"""', "'''", '"', "'") for each in _python_strings(quote)),
        ),
        statement=r"^[ \t]*(?:async def|def|class|return|import|while|try|raise)\b",
    ),
    "typescript": Lexicon(_SCRIPT),
    "typescriptreact": _JSX,
    "javascript": _JSX,
    "javascriptreact": _JSX,
    "json": _JSON,
    "jsonc": _JSON,
    "go": Lexicon((*_C_FAMILY, Construct(Kind.STRING, "`", "`"))),
    "rust": Lexicon(
        (
            *_BRACKETS,
            _LINE_COMMENT,
            replace(_BLOCK_COMMENT, nests=True),
            Construct(Kind.STRING, r'\b[bc]?r(#*)"', '"*'),
            _string('"', '"', multiline=True),
            _SINGLE,
        ),
        skips=r"'[^\W\d]\w*\b(?!')",  # A lifetime or a label.
    ),
    "java": Lexicon((_string('"""', '"""', multiline=True), *_C_FAMILY)),
    "c": Lexicon(_C_FAMILY, skips=_DIGIT_SEPARATORS),
    "cpp": Lexicon(
        (Construct(Kind.STRING, r'\b(?:u8|[uUL])?R"(\w*)\(', ')*"'), *_C_FAMILY),
        skips=_DIGIT_SEPARATORS,
    ),
    "yaml": Lexicon(
        (*_BRACKETS[1:], _HASH_COMMENT, _DOUBLE, Construct(Kind.STRING, "'", "'", multiline=False)),
        skips=r"\w['\"]",
    ),
    # A `case` pattern ends in a parenthesis that closes nothing, so those are left out.
    "shellscript": Lexicon(
        (_BRACE, _HASH_COMMENT, _DOUBLE, Construct(Kind.STRING, "'", "'", multiline=False)),
        skips=_ESCAPE,
    ),
    "markdown": _PROSE,
    "plaintext": _PROSE,
}
