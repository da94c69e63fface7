"""Removes comments that are no part of the code: placeholders for it, and other files' headers."""

import re

from ai_lsp.completion.fitting.lines import Line
from ai_lsp.completion.fitting.site import Site

_COMMENT = re.compile(r"\s*\{?(?:#+|//+|/\*+|<!--|--)\s*(.*?)\s*(?:\*/\}?|-->)?\s*")
_CODE = r"(?:code|logic|implementation|solution|methods|functions?|class|file|cases|tests|imports)"
_PLACEHOLDER = re.compile(
    r"(?:\.{3}|…)(?: *\(?(?:existing|rest|previous|other|more|remaining|same|and so on)\b.*)?"
    rf"|[(.… ]*(?:the )?(?:rest of|remaining|existing) (?:the |your )?(?:\w+ )?{_CODE}"
    r"(?: (?:goes |is |remains? |stays? )?(?:here|unchanged|the same))?[).… ]*"
    rf"|[.… ]*(?:(?:add|write|insert|put|implement) )?(?:your |the )?(?:\w+ )?{_CODE}"
    r" (?:goes |go )?here[.… ]*"
    rf"|your {_CODE}|todo(?::? *implement(?: (?:me|this|it))?(?: {_CODE})?)?[.…]*",
    re.IGNORECASE,
)
_HEADER = re.compile(
    r"(?:(?:path|file|file ?name|file ?path): *|compare this snippet from |(?=\S+/))"
    r"([\w@.\\/-]+\.[a-z]\w*):?",
    re.IGNORECASE,
)
_STUBS = ("pass", "...", "raise NotImplementedError", "raise NotImplementedError()")


def without_placeholders(site: Site, text: str, *, wrapped: bool) -> str:
    """Drops such a comment if this file's code follows it, and else ends the reply there."""
    if site.is_prose:
        return text
    lines, kept = site.lines(text), text.split("\n")
    for index in reversed(range(len(lines))):
        line = lines[index]
        is_own = index > 0 or not site.prefix.strip()
        comment = _COMMENT.fullmatch(line.text)
        if not (comment and is_own and not line.in_text and line.code in ("", "{}")):
            continue
        if header := _HEADER.fullmatch(comment[1]):
            path = site.context.path
            goes_on = path is not None and path.match(header[1])
        elif _PLACEHOLDER.fullmatch(comment[1]):
            goes_on = _has_code_after(line, lines[index + 1 :], wrapped=wrapped)
        else:
            continue
        kept = kept[:index] + (kept[index + 1 :] if goes_on else [""])
    return "\n".join(kept)


def _has_code_after(comment: Line, later: list[Line], *, wrapped: bool) -> bool:
    following = next((line for line in later if line.code), None)
    if following is None or following.code in _STUBS or following.starts_with_closer:
        return False
    # Wrapped code was written apart from the file, so its margin says little.
    return wrapped or following.indent >= comment.indent
