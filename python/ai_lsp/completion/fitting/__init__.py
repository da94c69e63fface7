"""Turns whatever a model said into a suggestion that fits the cursor.

Where a reply can be read in several ways, the merged file decides, and a reply that fits as it
is stays as it is. Accepting a suggestion never removes a character of the file.
"""

from functools import lru_cache

from ai_lsp.completion.fitting.block_end import within_extent
from ai_lsp.completion.fitting.chat import unwrapped
from ai_lsp.completion.fitting.damage import damage
from ai_lsp.completion.fitting.ending import breaks_off, well_ended
from ai_lsp.completion.fitting.indentation import indented
from ai_lsp.completion.fitting.loops import without_loop
from ai_lsp.completion.fitting.prefix_echo import without_prefix_echo
from ai_lsp.completion.fitting.rest_of_line import joined
from ai_lsp.completion.fitting.site import Site
from ai_lsp.completion.fitting.suffix_echo import without_rival_ending, without_suffix_echo
from ai_lsp.completion.fitting.tokens import spoken
from ai_lsp.domain.completion import CompletionContext, Silence, Suggestion
from ai_lsp.domain.constraints import SuffixConstraints
from ai_lsp.domain.intent import Extent

__all__ = ["fit", "has_enough", "shortened"]

LONGEST_SUGGESTION = 5_000  # The editor draws nothing longer.
_LONGEST_REPLY = 100_000

_NOTHING = Silence("The model suggested nothing.")
_NO_CODE = Silence("The model's reply held no code.")
_ECHO = Silence("The model only repeated what is already there.")
_LOOP = Silence("The model repeated itself in a loop.")
_ELSEWHERE = Silence("The model wrote nothing for this place.")
_RIVAL = Silence("The suggestion would have made the code below unreachable.")
_BROKEN_OFF = Silence("The model stopped in the middle of its suggestion.")

_site_of = lru_cache(maxsize=1)(Site)


def fit(
    context: CompletionContext,
    raw: str,
    extent: Extent,
    constraints: SuffixConstraints,
    *,
    cut_short: bool = False,
) -> Suggestion | Silence:
    """`cut_short` says that the model is known to have hit its token limit."""
    if not raw.strip():
        return _NOTHING
    site = _site_of(context)
    text = _new_code(site, raw, cut_short)
    if isinstance(text, Silence):
        return text
    if constraints.forbidden_newlines or context.suffix.strip():
        text = without_loop(site, text.partition("\n")[0]) if text.strip(" \t")[0] != "\n" else ""
        if not text.strip():
            return _ELSEWHERE
    else:
        text = _lines_that_fit(site, text.rstrip(), extent)
        if isinstance(text, Silence):
            return text
    suggestion = joined(site, text)
    if not suggestion.text.strip():
        return _ECHO
    return _BROKEN_OFF if breaks_off(site, suggestion) else suggestion


def has_enough(context: CompletionContext, raw_so_far: str, extent: Extent) -> bool:
    """Whether more of the reply would be cut off anyway, so that the model can be stopped."""
    finished, _, begun = raw_so_far.rpartition("\n")
    return bool(finished.strip()) and _has_enough(context, finished, _first_word(begun), extent)


def shortened(
    context: CompletionContext, suggestion: Suggestion, before_offset: int
) -> Suggestion | None:
    """The suggestion's whole statements above the line with this offset of the merged file."""
    site = _site_of(context)
    end = site.cursor + before_offset - context.offset
    limit = damage(site, suggestion)
    for line in reversed(site.lines(suggestion.text)[:-1]):
        shorter = Suggestion(suggestion.text[: line.end - site.cursor].rstrip())
        if line.end >= end or not line.code or line.code.startswith("@") or not shorter.text:
            continue
        if not suggestion.replaces and damage(site, shorter) <= limit:
            return shorter
    return None


def _new_code(site: Site, raw: str, cut_short: bool) -> str | Silence:
    """The code that the reply adds at the cursor, at the file's indentation."""
    said, ended = spoken(site, raw[:_LONGEST_REPLY])
    text, wrapped = unwrapped(site, said)
    if not text.strip():
        return _NO_CODE
    is_partial = cut_short and not ended and said.endswith(text)
    text = without_prefix_echo(site, text)
    if not text.strip():
        return _ECHO
    text = indented(site, text[: 2 * LONGEST_SUGGESTION], wrapped=wrapped)
    if is_partial or len(text) > LONGEST_SUGGESTION:
        text = text[: text.rfind("\n", 0, LONGEST_SUGGESTION) + 1]
    return text if text.strip() else _BROKEN_OFF


def _lines_that_fit(site: Site, text: str, extent: Extent) -> str | Silence:
    if not (text := without_loop(site, text)):
        return _LOOP
    if not (text := without_suffix_echo(site, text)):
        return _ECHO
    if not (text := within_extent(site, text, extent)):
        return _ELSEWHERE
    if not (text := without_rival_ending(site, text)):
        return _RIVAL
    return well_ended(site, text)


def _first_word(line: str) -> str:
    """A line's margin and first word, once that is complete."""
    word, space, _ = line.lstrip().partition(" ")
    return line[: len(line) - len(line.lstrip())] + word if space else ""


# Most tokens change neither argument, and then cost nothing.
@lru_cache(maxsize=1)
def _has_enough(context: CompletionContext, finished: str, begun: str, extent: Extent) -> bool:
    site = _site_of(context)
    text = _new_code(site, f"{finished}\n", cut_short=False)
    if isinstance(text, Silence):
        return False
    if context.suffix.strip() or len(finished) > LONGEST_SUGGESTION + len(context.above):
        return True
    text = text.rstrip()
    if without_loop(site, text) != text or without_suffix_echo(site, text) not in (text, ""):
        return True
    longer = _new_code(site, f"{finished}\n{begun}", cut_short=False)
    text = text if isinstance(longer, Silence) else longer.rstrip()
    return within_extent(site, text, extent) != text
