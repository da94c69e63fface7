"""Removes what a model says to itself: thinking and special tokens.

The same characters are ordinary text in a string that goes on to close, or in a file that
already has them.
"""

import re
from itertools import islice

from ai_lsp.completion.fitting.lines import is_text
from ai_lsp.completion.fitting.site import Site
from ai_lsp.syntax.lexing import Kind

_THOUGHT = "(?:think|thinking|thought|reasoning|seed:think)"
_THINKING = re.compile(rf"\s*(?:<{_THOUGHT}>|\[THINK\]|<\|channel\|>analysis)")
_THINKING_END = re.compile(rf"(?:</{_THOUGHT}>|\[/THINK\]|<\|channel\|>final<\|message\|>)\n*")
_LONE_THINKING_END = re.compile(rf"</{_THOUGHT}>(?:\n+|\Z)")
_OPENING_TOKENS = re.compile(
    r"(?:\s*(?:(?:<\|im_start\|>|<start_of_turn>)(?:assistant|model)\n|<s>(?!.*</s>.)|<bos>|<MID>"
    r"|<\|?fim[_-]middle\|?>|<｜(?:begin▁of▁sentence|fim▁end|Assistant)｜>|\[MIDDLE\]"
    r"|<\|start_header_id\|>assistant<\|end_header_id\|>\n*|<\|(?:assistant|begin_of_text)\|>\n?"
    r"|<\|channel\|>final<\|message\|>))+"
)
_TOKEN = re.compile(
    r"<[|｜][\w▁/.-]+[|｜]>|<[|｜][\w▁]{2,}[|｜]?\Z|</s>|\[/INST\]"
    r"|<(?:fim[_-]\w+|file_sep\w*|(?:start|end)_of_turn|eos|EOT|FILL_ME|CURSOR)>(?![;,()>])"
    r"|(?<!\w)(?:<(?:PRE|SUF|MID)>|\[(?:PREFIX|SUFFIX|MIDDLE)\](?=\w|\Z))"
)
_TEMPLATE = re.compile(r"<\|im_start\|>(?:system|user)")
_MARGIN = re.compile("^ *\xa0[ \xa0]*", re.MULTILINE)  # Of no-break spaces, as on web pages.
_MOST_TOKENS = 100
# No editor can draw these, and a replacement character at the end is half of a real one.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1a\ud800-\udfff]|\ufffd+\\Z")


def visible_text(site: Site, raw: str) -> tuple[str, bool]:
    """What the model meant to be read, and whether it marked that as finished."""
    text = _UNPRINTABLE.split(raw, maxsplit=1)[0].removeprefix("\ufeff")
    text = _without_thinking(site, text.replace("\r\n", "\n").replace("\r", "\n"))
    if site.in_text and _TEMPLATE.match(text):
        return text, False
    if not site.in_text:
        text = _MARGIN.sub(lambda margin: " " * len(margin[0]), text)
    for token in islice(_TOKEN.finditer(text), _MOST_TOKENS):
        if not _is_content(site, text, token):
            return text[: token.start()], True
    return text, False


def _without_thinking(site: Site, text: str) -> str:
    if not site.in_text and (opening := _OPENING_TOKENS.match(text)):
        text = text[opening.end() :]
    if _THINKING.match(text) and (not site.in_text or "\n" in text.strip()):
        end = _THINKING_END.search(text)
        return text[end.end() :] if end else ""
    # Some chat templates open the thought themselves, so that only its end is in the reply.
    end = _LONE_THINKING_END.search(text)
    if end and not site.in_text and not _is_content(site, text, end):
        return text[end.end() :]
    return text


def _is_content(site: Site, text: str, token: re.Match[str]) -> bool:
    stack = site.open_after(text[: token.start()])
    if stack and stack[-1].closer == token[0]:
        return True
    if not is_text(stack):
        return False
    inside, rest = stack[-1], text[token.end() :]
    if not inside.multiline:
        rest = rest.partition("\n")[0]
    if inside.kind is Kind.COMMENT and not inside.closer:
        return rest[:1] in (" ", "`", ",", ".", '"', "'") or site.mentions(token[0])
    return inside.closer in rest or site.mentions(token[0])
