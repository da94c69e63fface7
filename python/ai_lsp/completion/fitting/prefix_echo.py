"""Removes a restatement of the text before the cursor."""

import re

from ai_lsp.completion.fitting.damage import least_damaging, parses
from ai_lsp.completion.fitting.lines import margin_of, may_repeat
from ai_lsp.completion.fitting.rest_of_line import readings_of
from ai_lsp.completion.fitting.site import Site

_TOKEN = re.compile(r"\w+|\S")
_DEFINED = re.compile(r"(?:\w+ )*(?:def|function|func|fn) \w+\(")
_WORD = re.compile(r"\w+")
_LONGEST_PARTIAL_ECHO = 200
_LONGEST_COPY = 100_000


def without_prefix_echo(site: Site, text: str, *, wrapped: bool) -> str:
    """What the reply adds. It keeps a margin only where the cursor's line has no text yet."""
    rest = _after_lines_above(site, text)
    if rest is None and wrapped:
        rest = _after_loose_copy(site, text)
    typed = site.prefix.lstrip()
    if rest is None:
        return _after_typed(site, text) if typed else text
    if not typed:
        return rest
    restated = _restated(typed, rest)
    if restated is not None:
        return rest[restated:]
    is_rewrite = rest.strip() and not parses(site, readings_of(site, text)[0])
    return "" if is_rewrite else text


def _after_loose_copy(site: Site, text: str) -> str | None:
    """The same for a chat model, which drops or rewords parts of what it copies."""
    lines = [line.strip() for line in text.split("\n")]
    typed = site.prefix.lstrip()
    previous = site.previous.code if site.previous else ""
    if typed:
        starts = [n for n, line in enumerate(lines) if _restated(typed, f"{line} ") is not None]
    else:
        starts = [n + 1 for n, line in enumerate(lines[:-1]) if line == previous]
    above = {line.strip() for line in site.context.above[-_LONGEST_COPY:].split("\n")}
    for start in sorted(starts, key=lambda start: lines[start - 1] != previous):
        known = [line in above for line in lines[:start] if _WORD.search(line)]
        rest = "\n".join(text.split("\n")[start:]).lstrip("\n")
        if known and known[0] and sum(known) > 0.75 * len(known) and rest.strip():
            return rest
    return None


def _after_lines_above(site: Site, text: str) -> str | None:
    """The reply from the cursor's line on, if it starts by copying the lines just above."""
    lines = text.split("\n")
    filled = [index for index, line in enumerate(lines) if line.strip()]
    said = [lines[index].strip() for index in filled]
    above = [line.strip() for line in site.context.above[-2 * len(text) - 400 :].split("\n")]
    above = [line for line in above if line]
    if said and above and _define_the_same(said[0], above[-1]):
        said[0] = above[-1]
    for count in range(min(len(said), len(above)), 0, -1):
        if said[count - 1] == above[-1] and said[:count] == above[-count:]:
            if not site.prefix.strip() and _is_repeated_on_purpose(site, text, count):
                return None
            return "\n".join(lines[filled[count] :]) if count < len(filled) else ""
    return None


def _define_the_same(line: str, header: str) -> bool:
    """Models copy a function's header with parameters of their own."""
    name = _DEFINED.match(header)
    return name is not None and line.startswith(name[0]) and line[-1] == header[-1] in ":{"


def _is_repeated_on_purpose(site: Site, text: str, count: int) -> bool:
    copied = site.above[-count:]
    if not copied:
        return False
    if count > 1:
        is_row = all(may_repeat(line) or line.starts_with_closer for line in copied)
        return is_row and copied[0].before == copied[-1].after
    if may_repeat(copied[0]) or copied[0].starts_with_closer:
        return True
    if copied[0].opens_block and not margin_of(text) and _WORD.search(copied[0].code):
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
        if _is_surely_echo(site, typed[:start], echo, text, rest):
            return _better(site, rest, text)
        return _better(site, text, rest) if rest.strip() and _may_be_echo(site, echo) else text
    return text


def _is_surely_echo(site: Site, lead: str, echo: str, text: str, rest: str) -> bool:
    """Whether `lead + echo + text` would stutter in a way that code hardly ever does."""
    if not any(character.isalpha() for character in echo):
        is_bullet = echo in ("# ", "// ", "- ", "* ") and text.startswith(echo)
        return not lead and (is_bullet or (text[0].isspace() and text.startswith(site.prefix)))
    if _WORD.fullmatch(echo):
        return _is_word_restarted(site, lead, echo, text)
    if site.mentions(echo + echo.rstrip()):
        return False
    if echo.endswith("."):
        is_module = site.mentions(f"import {echo[:-1]}\n")  # As in `datetime.datetime`.
        return not lead.endswith(".") and not is_module
    if not lead:
        return True
    if echo.endswith("("):
        return _ends_with_call(site, rest)
    if site.in_text:
        return len(_WORD.findall(echo)) > 2
    reopens = any(opening.offset >= site.cursor - len(echo) for opening in site.open)
    return echo[-1].isalnum() or "=" in echo or (reopens and _ends_with_call(site, rest))


def _may_be_echo(site: Site, echo: str) -> bool:
    """Whether to read it as an echo if the file parses only then."""
    if site.in_text:
        return echo == site.open[-1].opener and bool(site.suffix.strip())
    return echo.strip() in (".", ",", "=", "}") or (
        bool(_WORD.search(echo)) and not echo[-1].isalnum()
    )


def _is_word_restarted(site: Site, lead: str, begun: str, text: str) -> bool:
    word = _WORD.match(text)
    if word is None:
        return not lead and text.startswith(site.prefix)
    known = set(_WORD.findall(site.head + site.tail))
    if begun + word[0] in known or (word[0] == begun and len(begun) < (3 if lead else 2)):
        return False
    return not lead or word[0] in known or (len(begun) > 2 and len(set(begun)) > 1)


def _ends_with_call(site: Site, arguments: str) -> bool:
    """`f(f(x))` is an echo, while `max(max(a, b), c)` is not."""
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
