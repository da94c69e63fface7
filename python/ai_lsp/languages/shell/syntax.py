"""The syntax of shell scripts."""

from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.lexicon import (
    BRACE,
    DOUBLE_QUOTED,
    ESCAPE,
    HASH_COMMENT,
    RAW_SINGLE_QUOTED,
    Lexicon,
)

SYNTAX = Syntax(
    # A `case` pattern ends in a parenthesis that closes nothing, so those are left out.
    Lexicon((BRACE, HASH_COMMENT, DOUBLE_QUOTED, RAW_SINGLE_QUOTED), skips=ESCAPE),
    comment_mark="#",
    is_code=True,
    backticks_run_commands=True,
    return_ends_block=False,
)
DIALECTS = {"shellscript": SYNTAX}
