"""The stages of fitting in their order, and the reason for each silence."""

from ai_lsp.completion.fitting.block_end import within_extent
from ai_lsp.completion.fitting.chat import unwrapped
from ai_lsp.completion.fitting.closers import block_in_closers
from ai_lsp.completion.fitting.ending import (
    breaks_off,
    statements_before,
    well_ended,
    without_last_comma,
)
from ai_lsp.completion.fitting.indentation import indented
from ai_lsp.completion.fitting.loops import without_loop
from ai_lsp.completion.fitting.placeholders import without_placeholders
from ai_lsp.completion.fitting.prefix_echo import without_prefix_echo
from ai_lsp.completion.fitting.rest_of_line import joined
from ai_lsp.completion.fitting.site import Site, site_of
from ai_lsp.completion.fitting.suffix_echo import without_early_exit, without_suffix_echo
from ai_lsp.completion.fitting.tokens import visible_text
from ai_lsp.domain.completion import CompletionContext, Silence, Suggestion
from ai_lsp.domain.constraints import SuffixConstraints
from ai_lsp.domain.intent import Extent

LONGEST_SUGGESTION = 5_000  # The editor draws nothing longer.
_LONGEST_REPLY = 100_000

_NOTHING = Silence("The model suggested nothing.")
_NO_CODE = Silence("The model's reply held no code.")
_ECHO = Silence("The model only repeated what is already there.")
_LOOP = Silence("The model repeated itself in a loop.")
_ELSEWHERE = Silence("The model went on beyond this block, and added nothing to it.")
_NO_ROOM = Silence("The model wrote new lines, which do not fit before the rest of this one.")
_UNREACHABLE = Silence("The suggestion would have made the code below unreachable.")
_BROKEN_OFF = Silence("The model stopped in the middle of its suggestion.")


def fit(
    context: CompletionContext,
    raw: str,
    extent: Extent,
    constraints: SuffixConstraints,
    *,
    cut_short: bool = False,
) -> Suggestion | Silence:
    """Turns a model's reply into a suggestion. It is `cut_short` if it hit the token limit."""
    if not raw.strip():
        return _NOTHING
    site = site_of(context)
    text = new_code(site, raw, cut_short)
    if isinstance(text, Silence):
        return text
    if constraints.forbidden_newlines or context.suffix.strip():
        return block_in_closers(site, text) or _first_line_joined(site, text)
    lines = _lines_that_fit(site, text.rstrip(), extent)
    return lines if isinstance(lines, Silence) else _joined(site, lines)


def has_room_for_block(context: CompletionContext) -> bool:
    """Whether several lines may stand before the closers that follow the cursor."""
    return bool(context.suffix.strip()) and site_of(context).has_room_for_block


def shortened(
    context: CompletionContext, suggestion: Suggestion, before_offset: int
) -> Suggestion | None:
    """The suggestion's whole statements above the line with this offset of the merged file."""
    site, end = site_of(context), max(0, before_offset - context.offset)
    if not context.suffix.strip():
        return statements_before(site, suggestion, end)
    text = suggestion.text[:end].rpartition("\n")[0]
    fitted = block_in_closers(site, text) or _first_line_joined(site, text)
    return fitted if isinstance(fitted, Suggestion) else None


def new_code(site: Site, raw: str, cut_short: bool) -> str | Silence:
    """The code that the reply adds at the cursor, at the file's indentation."""
    said, ended = visible_text(site, raw[:_LONGEST_REPLY])
    text, wrapped = unwrapped(site, said)
    is_partial = cut_short and not ended and said.endswith(text)
    text = without_placeholders(site, text, wrapped=wrapped)
    if not text.strip():
        return _NO_CODE
    text = without_prefix_echo(site, text, wrapped=wrapped)
    if not text.strip():
        return _ECHO
    text = indented(site, text[: 2 * LONGEST_SUGGESTION], wrapped=wrapped)
    if is_partial or len(text) > LONGEST_SUGGESTION:
        text = text[: text.rfind("\n", 0, LONGEST_SUGGESTION) + 1]
    return text if text.strip() else _BROKEN_OFF


def _first_line_joined(site: Site, text: str) -> Suggestion | Silence:
    first_line = text.partition("\n")[0]
    if not first_line.strip():
        return _NO_ROOM
    line = without_loop(site, first_line)
    return _joined(site, line) if line else _LOOP


def _joined(site: Site, text: str) -> Suggestion | Silence:
    suggestion = joined(site, text)
    if not suggestion.text.strip():
        return _ECHO
    return _BROKEN_OFF if breaks_off(site, suggestion) else suggestion


def _lines_that_fit(site: Site, whole: str, extent: Extent) -> str | Silence:
    if not (text := without_loop(site, whole)):
        return _LOOP
    if not (text := without_suffix_echo(site, text)):
        return _ECHO
    if not (text := within_extent(site, text, extent)):
        return _ELSEWHERE
    if not (text := without_early_exit(site, text)):
        return _UNREACHABLE
    text = well_ended(site, text)
    return text if text == whole else without_last_comma(site, text)
