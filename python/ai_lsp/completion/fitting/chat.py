"""Takes the code out of a chat reply: fences, answer tags and the sentences around them."""

import re

from ai_lsp.completion.fitting.damage import parses
from ai_lsp.completion.fitting.lines import Line, is_text
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion
from ai_lsp.syntax.lexing import Kind, open_at_end

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*([\w+#-]*)[^`\n]*$", re.MULTILINE)
_TAGGED = re.compile(r"\s*<(COMPLETION|completion|answer|output|code)>\n?(.*?)(?:</\1>|\Z)", re.S)
_TICKED = re.compile(r"\s*(`|```)([^`\n]+)\1\s*")
_TRAILING_FENCE = re.compile(r"(?<=[^`\s])[ \t]*```\s*\Z")
_OPERATOR_WORD = r"(?:if|else|is|in|and|or|not|for|as|of|extends|implements|instanceof|throws)\b"
_PROSE = re.compile(
    r"(?:Sure|Certainly|Okay|Of course|Sorry|Absolutely)(?:[!.]$|[,!.] [A-Za-z']+ \w)"
    r"|(?:\*\*)?(?:Explanation|Note|Answer|Completion)(?::\*\*|\*\*:|:$|: \w+ \w+ \w+ )"
    r"|(?:Here|This|That|It|There|I|You)(?:'(?:s|m|ll|ve|d)| is| can| need| will) [a-z`]"
    rf"|[A-Z][a-z]*,? (?!{_OPERATOR_WORD})[a-z`][\w`'()-]*,? [A-Za-z`][^=;{{]*[\w`)][.:!?]$"
    r"|(?:This|The|These) [a-z`]\S* [a-z`]\S* [a-z`]"
)


def unwrapped(site: Site, text: str) -> tuple[str, bool]:
    """The code in a reply, and whether a wrapper was around it."""
    if not site.in_text and (tagged := _TAGGED.match(text)) and not _is_markup(site, tagged[1]):
        text = tagged[2]
    if text.startswith(f"{site.language}\n") and "\n```" in text:
        text = f"```{text}"  # The prompt's template opened the fence.
    fence = _FENCE.search(text)
    if fence and _opens(site, text, fence):
        return _fenced(site, text[fence.end() + 1 :], fence[1]), True
    if site.is_prose:
        return text, False
    if (ticked := _TICKED.fullmatch(text)) and _are_quotation_marks(site, ticked[1]):
        return ticked[2], False
    return _without_explanation(site, text), False


def _is_markup(site: Site, tag: str) -> bool:
    return tag in ("code", "output") and site.lexicon.element is not None


def _are_quotation_marks(site: Site, ticks: str) -> bool:
    opens_string = bool(open_at_end("`", site.lexicon)) or site.syntax.backticks_run_commands
    return not site.in_text and (len(ticks) > 1 or not opens_string)


def _opens(site: Site, text: str, fence: re.Match[str]) -> bool:
    """Whether the first fence starts the answer, and neither ends it nor is part of it."""
    preamble = text[: fence.start()].strip()
    if site.is_prose:
        return fence[2] in ("markdown", "md", "text", "plaintext") and not preamble
    if site.in_text and site.open[-1].multiline:
        return bool(site.prefix) and not preamble and f"\n{fence[1]}" in text[fence.end() :]
    if not preamble or _PROSE.match(preamble):
        return True
    if is_text(site.open_after(text[: fence.start()])) and not site.in_text:
        return False
    closed = fence[1] in text[fence.end() :]
    is_announced = preamble.endswith((":", "：")) and "\n" not in preamble
    is_code = any(line.code for line in site.lines(preamble)) and parses(site, Suggestion(preamble))
    return closed and (is_announced or (bool(fence[2]) and not is_code))


def _fenced(site: Site, text: str, marker: str) -> str:
    ends = [fence for fence in _FENCE.finditer(text) if fence[0].strip().startswith(marker)]
    for end in ends:
        stack = open_at_end(text, site.lexicon, end.start())
        if end is ends[-1] or not is_text(stack):
            return text[: end.start()]
    return _TRAILING_FENCE.sub("", text)


def _without_explanation(site: Site, text: str) -> str:
    while not site.in_text and _PROSE.match(first := text.lstrip().partition("\n")[0]):
        if site.syntax.allows_sentences or (site.open and site.open[-1].kind is not Kind.BRACKET):
            break
        # An apology is no introduction: nothing after it is the completion.
        text = text.lstrip().partition("\n")[2].lstrip("\n") if _introduces(first) else ""
    for line in site.lines(text)[1:]:
        if _is_explanation(site, line):
            return site.until(text, line) + "\n"
    fence = _TRAILING_FENCE.search(text)
    if fence and not is_text(site.open_after(text[: fence.start()])):
        return text[: fence.start()]
    return text


def _introduces(sentence: str) -> bool:
    return sentence.rstrip().endswith((":", "!")) or sentence.startswith(("Sure", "Here"))


def _is_explanation(site: Site, line: Line) -> bool:
    if line.in_text:
        return False
    is_sentence = (
        line.in_code and not site.syntax.allows_sentences and _PROSE.match(line.text.strip())
    )
    return bool(is_sentence or _FENCE.match(line.text))
