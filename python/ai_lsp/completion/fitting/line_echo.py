"""Removes a restatement of the cursor's own line, or of its last words."""

import re

from ai_lsp.completion.fitting.damage import least_damaging
from ai_lsp.completion.fitting.rest_of_line import readings_of
from ai_lsp.completion.fitting.site import Site
from ai_lsp.syntax.lexing import Kind

_TOKEN = re.compile(r"\w+|\S")
_WORD = re.compile(r"\w+")
_OPERATOR = re.compile(r"(?:[.,}]|[-+*/%=!<>&|:?]+)\s*")
_KEYWORD = re.compile(r"(?:await|async|new|yield|typeof|delete|not|const|static|mut) +")
_MARKERS = ("# ", "// ", "- ", "* ", "@", "#")
_ACCESSORS = (".", "->", "::")
# Calls that are often nested in themselves, and what a file must mention for that to be likely.
_NESTING = {"dirname(": "", "Some(": "Option<Option<"}
_LONGEST_PARTIAL_ECHO = 200


def after_typed(site: Site, text: str) -> str:
    """What the reply adds to a line that has text before the cursor."""
    typed = site.prefix.lstrip()
    nearest = len(typed) - _LONGEST_PARTIAL_ECHO
    for start in [0, *(t.start() for t in _TOKEN.finditer(typed) if t.start() > max(0, nearest))]:
        echo = typed[start:]
        end = restated(echo, text) if start == 0 or not text.startswith("\n") else None
        if end is None:
            continue
        rest = text[end:]
        if _is_surely_echo(site, typed[:start], echo, text, rest):
            return _better(site, rest, text)
        return _better(site, text, rest) if rest.strip() and _may_be_echo(site, echo) else text
    return text


def restated(typed: str, text: str) -> int | None:
    """Where `text` ends its copy of `typed`, however it is spaced."""
    pattern = r"\s*" + r"[ \t]*".join(map(re.escape, _TOKEN.findall(typed)))
    if typed[-1].isspace():
        pattern += r"(?:[ \t]+|(?<!\w)|(?!\w))"
    match = re.match(pattern, text) if text.lstrip()[:1] == typed[0] else None
    return match.end() if match else None


def _is_surely_echo(site: Site, lead: str, echo: str, text: str, rest: str) -> bool:
    """Whether `lead + echo + text` would stutter in a way that code hardly ever does."""
    if not any(character.isalpha() for character in echo):
        is_heading = echo == "#" and site.is_prose
        is_marker = echo in _MARKERS and text.startswith(echo) and not is_heading
        return not lead and (is_marker or (text[0].isspace() and text.startswith(site.prefix)))
    if _WORD.fullmatch(echo):
        return _is_word_restarted(site, lead, echo, text)
    if site.mentions(echo + echo.rstrip()):
        return False
    if any(echo.endswith(call) and site.mentions(sign) for call, sign in _NESTING.items()):
        return "=" in echo or echo.startswith("return ") or rest.rstrip().endswith(";")
    if echo.endswith(_ACCESSORS):
        is_module = site.mentions(f"import {echo[:-1]}\n")  # As in `datetime.datetime`.
        return not lead.endswith(_ACCESSORS) and not is_module
    if not lead:
        return True
    if echo.endswith("("):
        return _ends_with_call(site, rest)
    if site.in_text:
        return _is_echo_in_text(site, echo)
    if _KEYWORD.fullmatch(echo):
        return True
    reopens = any(opening.offset >= site.cursor - len(echo) for opening in site.open)
    return echo[-1].isalnum() or "=" in echo or (reopens and _ends_with_call(site, rest))


def _is_echo_in_text(site: Site, echo: str) -> bool:
    """Several words, a comment's last word, or all that a string holds so far."""
    inside, words = site.open[-1], len(_WORD.findall(echo))
    start = site.cursor - len(echo)
    if inside.kind is Kind.COMMENT:
        return words > 2 or echo.endswith(" ") or start < inside.offset
    return words > 2 or start < inside.offset or (words > 1 and start <= inside.offset + 1)


def _may_be_echo(site: Site, echo: str) -> bool:
    """Whether to read it as an echo if the file parses only then."""
    if site.in_text:
        return echo == site.open[-1].opener and bool(site.suffix.strip())
    return bool(_OPERATOR.fullmatch(echo) or (_WORD.search(echo) and not echo[-1].isalnum()))


def _is_word_restarted(site: Site, lead: str, begun: str, text: str) -> bool:
    word = _WORD.match(text)
    if word is None:
        return not lead and text.startswith(site.prefix)
    known = set(_WORD.findall(site.head + site.tail))
    if begun + word[0] in known or (word[0] == begun and len(begun) < (3 if lead else 2)):
        return False
    return not lead or word[0] in known or (len(begun) > 2 and len(set(begun)) > 1)


def _ends_with_call(site: Site, arguments: str) -> bool:
    """Whether the call's closer ends the line: `f(f(x))` is an echo, `max(max(a, b), c)` is not."""
    if not site.open or not site.open[-1].closer:
        return False
    inner, closer, after = arguments.partition("\n")[0].rpartition(site.open[-1].closer)
    is_last = bool(closer) and after.strip() in ("", ";", ":", "{")
    return is_last and site.open_after(inner) == site.open


def _better(site: Site, preferred: str, other: str) -> str:
    if not preferred.strip():
        return preferred
    readings = {reading: text for text in (other, preferred) for reading in readings_of(site, text)}
    ordered = [*readings_of(site, preferred), *readings_of(site, other)]
    return readings[least_damaging(site, ordered)]
