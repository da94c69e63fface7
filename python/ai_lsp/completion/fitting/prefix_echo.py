"""Removes a restatement of the text before the cursor."""

import re

from ai_lsp.completion.fitting.damage import least_damaging
from ai_lsp.completion.fitting.lines import margin_of, may_repeat
from ai_lsp.completion.fitting.rest_of_line import readings_of
from ai_lsp.completion.fitting.site import Site

_TOKEN = re.compile(r"\w+|\S")
_WORD_START = re.compile(r"\w*")
_WORD_END = re.compile(r"\b\w*\Z")
_LONGEST_PARTIAL_ECHO = 200


def without_prefix_echo(site: Site, text: str) -> str:
    """What the reply adds. It keeps a margin only where the cursor's line has no text yet."""
    rest = _after_lines_above(site, text)
    typed = site.prefix.lstrip()
    if rest is None:
        return _after_typed(site, text) if typed else text
    if not typed:
        return rest
    restated = _restated(typed, rest)
    return text if restated is None else rest[restated:]


def _after_lines_above(site: Site, text: str) -> str | None:
    """The reply from the cursor's line on, if it starts by copying the lines just above."""
    lines = text.split("\n")
    filled = [index for index, line in enumerate(lines) if line.strip()]
    said = [lines[index].strip() for index in filled]
    above = [line.strip() for line in site.context.above[-2 * len(text) - 400 :].split("\n")]
    above = [line for line in above if line]
    for count in range(min(len(said), len(above)), 0, -1):
        if said[count - 1] == above[-1] and said[:count] == above[-count:]:
            if not site.prefix.strip() and _is_repeated_on_purpose(site, text, count):
                return None
            return "\n".join(lines[filled[count] :]) if count < len(filled) else ""
    return None


def _is_repeated_on_purpose(site: Site, text: str, count: int) -> bool:
    copied = site.above[-count:]
    if all(may_repeat(line) or line.starts_with_closer for line in copied):
        return True
    if count > 1 or not copied:
        return False
    first = site.lines(text.lstrip("\n"))[0]
    if len(site.above) > 1 and site.above[-2].text == copied[0].text:
        return True
    # The same line at another depth is another statement: `return None` after a guard.
    return copied[0].indent not in (first.indent, len(site.prefix), len(margin_of(text))) or (
        not any(character.isalnum() for character in first.code)
    )


def _restated(typed: str, text: str) -> int | None:
    """Where `text` ends its copy of `typed`, however it is spaced."""
    pattern = r"\s*" + r"[ \t]*".join(map(re.escape, _TOKEN.findall(typed)))
    if typed[-1].isspace():
        pattern += r"(?:[ \t]+|(?<!\w)|(?!\w))"
    match = re.match(pattern, text) if text.lstrip()[:1] == typed[0] else None
    return match.end() if match else None


def _after_typed(site: Site, text: str) -> str:
    typed = site.prefix.lstrip()
    nearest = len(typed) - _LONGEST_PARTIAL_ECHO
    for start in [0, *(t.start() for t in _TOKEN.finditer(typed) if t.start() > max(0, nearest))]:
        echo = typed[start:]
        end = _restated(echo, text) if start == 0 or not text.startswith("\n") else None
        if end is None:
            continue
        rest = text[end:]
        if _is_surely_echo(site, echo, text, whole_line=start == 0):
            return _better(site, rest, text)
        could_be_code = site.in_text or not re.search(r"\w|\A[.,=] ?\Z", echo) or echo[-1].isalnum()
        return text if could_be_code or not rest.strip() else _better(site, text, rest)
    return text


def _is_surely_echo(site: Site, echo: str, text: str, *, whole_line: bool) -> bool:
    """Whether the reply, taken literally, would stutter in a way that code hardly ever does."""
    said = text.lstrip()
    if not any(character.isalpha() for character in echo):
        return whole_line and echo in ("# ", "// ", "- ", "* ") and text.startswith(echo)
    if site.mentions(echo + echo.rstrip()):
        return False
    tokens = _TOKEN.findall(echo)
    if len(tokens) == 1 and not echo[-1].isspace():
        word = _WORD_START.match(said)[0]  # type: ignore[index]
        if text != said:
            return whole_line and text.startswith(site.prefix)
        is_known = len(word) > len(echo) and re.search(rf"\b{word}\b", site.head + site.tail)
        return (len(set(echo)) > 1 and (len(echo) > 2 or whole_line)) or bool(is_known)
    if whole_line or echo in ("self.", "this."):
        return True
    return len(tokens) > 2 and (echo[-1].isalnum() or "=" in tokens) and not site.in_text


def _better(site: Site, preferred: str, other: str) -> str:
    if not preferred.strip():
        return preferred
    readings = {reading: text for text in (other, preferred) for reading in readings_of(site, text)}
    ordered = [*readings_of(site, preferred), *readings_of(site, other)]
    return readings[least_damaging(site, ordered)]
