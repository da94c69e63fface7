"""Reads a model service's reply, in whichever of the usual shapes it comes.

Simple servers ignore `stream`, mislabel their content type, or answer a completion like a chat.
"""

import json
from collections.abc import AsyncGenerator, Iterator
from typing import Any

import httpx2

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.base import Piece
from ai_lsp.models.connections import lines_of
from ai_lsp.models.service_prompts import SEPARATOR

_LONGEST_BODY = 2**20
_LONGEST_QUOTE = 200
_OTHER_EVENT_LINES = (":", "event:", "id:", "retry:")


class ReplyError(ModelError):
    """The message continues a sentence that begins with the service."""


async def pieces(response: httpx2.Response) -> AsyncGenerator[Piece]:
    body, streamed = "", False
    async for line in lines_of(response):
        if line.startswith("data:"):
            streamed = True
            data = line.removeprefix("data:").strip()
            if data == "[DONE]":
                return
            for piece in _pieces(data) if data else ():
                yield piece
        elif not line.startswith(_OTHER_EVENT_LINES):
            body += line
            if len(body) > _LONGEST_BODY:
                raise ReplyError("sent a reply of more than 1 MB")
    if not streamed:
        for piece in _pieces(body):
            yield piece


def complaint(error: object) -> str:
    """The message inside an error's body, on one short line."""
    if isinstance(error, list) and error:
        return complaint(error[0])
    if isinstance(error, dict):
        for field in ("error", "message", "detail"):
            if error.get(field):
                return complaint(error[field])
    text = " ".join(str(error or "").split())
    return "a web page" if text.startswith("<") else text[:_LONGEST_QUOTE].rstrip(".")


def _pieces(data: str) -> Iterator[Piece]:
    try:
        reply: Any = json.loads(data)
        if reply.get("error"):
            raise ReplyError(f"reported an error: {complaint(reply)}")
        if "choices" not in reply and "usage" in reply:
            return
        choice = (reply["choices"] or [{}])[0]
        message = choice.get("delta") or choice.get("message") or {}
        text = choice.get("text") or message.get("content") or ""
        if not isinstance(text, str):
            text = "".join(part.get("text", "") for part in text)
    except (ValueError, LookupError, TypeError, AttributeError):
        quote = complaint(data) or "nothing"
        raise ReplyError(f"sent something other than a completion: {quote}") from None
    if text := text.replace(SEPARATOR, ""):
        yield Piece(text)
    if choice.get("finish_reason") == "length":
        yield Piece("", cut_short=True)
