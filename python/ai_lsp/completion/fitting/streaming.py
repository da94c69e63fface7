"""Tells when a model that is still writing can be stopped."""

from functools import lru_cache

from ai_lsp.completion.fitting.block_end import is_whole_statement, within_extent
from ai_lsp.completion.fitting.chat import unwrapped
from ai_lsp.completion.fitting.closers import starts_block, whole_statement
from ai_lsp.completion.fitting.loops import without_loop
from ai_lsp.completion.fitting.site import site_of
from ai_lsp.completion.fitting.stages import new_code
from ai_lsp.completion.fitting.suffix_echo import without_suffix_echo
from ai_lsp.completion.fitting.tokens import visible_text
from ai_lsp.domain.completion import CompletionContext, Silence
from ai_lsp.domain.intent import Extent


def has_enough(context: CompletionContext, raw_so_far: str, extent: Extent) -> bool:
    """Whether more of the reply would be cut off anyway, so that the model can be stopped."""
    finished, _, begun = raw_so_far.rpartition("\n")
    return bool(finished.strip()) and _has_enough(context, finished, _first_word(begun), extent)


def _first_word(line: str) -> str:
    """A line's margin and first word, once that is complete."""
    word, space, _ = line.lstrip().partition(" ")
    return line[: len(line) - len(line.lstrip())] + word if space else ""


# Most tokens change neither argument, and then cost nothing.
@lru_cache(maxsize=1)
def _has_enough(context: CompletionContext, finished: str, begun: str, extent: Extent) -> bool:
    site = site_of(context)
    said, ended = visible_text(site, f"{finished}\n")
    code, wrapped = unwrapped(site, said)
    text = new_code(site, f"{finished}\n", cut_short=False)
    if ended or (code.strip() and not said.endswith(code)):
        return True
    # Until it reaches the cursor, a copy of the file's beginning looks like new code.
    may_be_copy = f"\n{code}" in f"\n{context.above}"
    if isinstance(text, Silence) or wrapped or may_be_copy:
        return False
    text = text.rstrip()
    longer = new_code(site, f"{finished}\n{begun}", cut_short=False)
    longer = text if isinstance(longer, Silence) else longer.rstrip()
    if context.suffix.strip():
        return not starts_block(site, text) or whole_statement(site, longer) != longer
    if extent is Extent.LINE and is_whole_statement(site, text):
        return True
    if without_loop(site, text) != text or without_suffix_echo(site, text) not in (text, ""):
        return True
    return within_extent(site, longer, extent) != longer
