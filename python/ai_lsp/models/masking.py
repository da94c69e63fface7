"""Stands between the user's text and a remote model, and swaps credentials for placeholders.

A placeholder tells nothing about its value, and the same value always gets the same one. No
suggestion holds one; in a chat they turn back into their values, so that edits match the files.
"""

import asyncio
import json
import re
import secrets
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace

from ai_lsp.models.base import CompletionModel, InfillRequest, Piece
from ai_lsp.models.chat import ChatModel, Message, Reply, Tool
from ai_lsp.models.credentials import Span, find_credentials

OwnKeys = Callable[[], Iterable[str]]

_MARK = "MASKED_"
_PLACEHOLDER = re.compile(rf"{_MARK}[0-9a-f]{{8}}")
# A shorter value may well be an ordinary word elsewhere.
_SHORTEST_RECOGNISED = 8
# Far more than a window takes, so that a credential at a window's edge is seen whole.
_REACH_BEFORE, _REACH_AFTER = 34_000, 8_000


class Mask:
    def __init__(self) -> None:
        self._placeholders: dict[str, str] = {}

    def spans(self, text: str, known: Iterable[str] = ()) -> list[Span]:
        """The credentials' spans, sorted and merged. A value found once counts everywhere."""
        found = list(find_credentials(text))
        values = {*known, *(text[start:end] for start, end in found)}
        for value in values:
            if len(value) >= _SHORTEST_RECOGNISED and not _is_word(value) and value in text:
                found += (each.span() for each in re.finditer(re.escape(value), text))
        merged: list[Span] = []
        for start, end in sorted(found):
            if merged and start < merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return merged

    def covered(self, text: str, spans: Sequence[Span], start: int, end: int) -> str:
        """`text[start:end]`, with a placeholder for each span inside."""
        parts = []
        for left, right in spans:
            if start <= left and right <= end:
                parts += [text[start:left], self._placeholder(text[left:right])]
                start = right
        return "".join(parts) + text[start:end]

    def hide(self, text: str, known: Iterable[str] = ()) -> str:
        return self.covered(text, self.spans(text, [*known, *self._placeholders]), 0, len(text))

    def restore(self, text: str, quote: Callable[[str], str] = str) -> str:
        values = {placeholder: value for value, placeholder in self._placeholders.items()}
        return _PLACEHOLDER.sub(lambda found: quote(values.get(found[0], found[0])), text)

    def _placeholder(self, value: str) -> str:
        return self._placeholders.setdefault(value, _MARK + secrets.token_hex(4))


class MaskedModel:
    is_remote = True

    def __init__(self, model: CompletionModel, own_keys: OwnKeys) -> None:
        self._model, self._own_keys = model, own_keys
        self._mask = Mask()

    @property
    def description(self) -> str:
        return self._model.description

    async def stream(self, request: InfillRequest) -> AsyncGenerator[Piece]:
        masked = await asyncio.to_thread(self._masked, request, list(self._own_keys()))
        if masked is None:
            return
        has_placeholders = _PLACEHOLDER.search(
            " ".join((masked.before, masked.after, *masked.notes))
        )
        async with aclosing(self._model.stream(masked)) as pieces:
            safe = _until_placeholder(pieces) if has_placeholders else pieces
            async with aclosing(safe):
                async for piece in safe:
                    yield piece

    async def warm(self, request: InfillRequest) -> None:
        await self._model.warm(replace(request, before="", after="", notes=()))

    async def close(self) -> None:
        await self._model.close()

    def _masked(self, request: InfillRequest, keys: list[str]) -> InfillRequest | None:
        """The request with placeholders; None while the cursor is inside a credential."""
        before = request.before[-_REACH_BEFORE:]
        text, cursor = before + request.after[:_REACH_AFTER], len(before)
        spans = self._mask.spans(text, keys)
        if any(start < cursor <= end for start, end in spans):
            return None
        cut = len(request.before) - cursor
        starts = (start - cut for start in request.scope_starts if start >= cut)
        return replace(
            request,
            before=self._mask.covered(text, spans, 0, cursor),
            after=self._mask.covered(text, spans, cursor, len(text)),
            scope_starts=tuple(len(self._mask.covered(text, spans, 0, start)) for start in starts),
            notes=tuple(self._mask.hide(note, keys) for note in request.notes),
        )


class MaskedChat:
    is_remote = True

    def __init__(self, chat: ChatModel, own_keys: OwnKeys) -> None:
        self._chat, self._own_keys = chat, own_keys
        self._mask = Mask()
        # Each text goes out as it did the first time, which also keeps the service's cache valid.
        self._as_sent: dict[str, str] = {}

    @property
    def description(self) -> str:
        return self._chat.description

    async def ask(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
        masked = await asyncio.to_thread(self._masked, messages, list(self._own_keys()))
        reply = await self._chat.ask(masked, tools)
        calls = tuple(
            replace(call, arguments=self._restored(call.arguments, _inside_json))
            for call in reply.message.calls
        )
        text = self._restored(reply.message.text, str)
        return replace(reply, message=replace(reply.message, text=text, calls=calls))

    async def close(self) -> None:
        await self._chat.close()

    def _masked(self, messages: Sequence[Message], keys: list[str]) -> list[Message]:
        def hidden(text: str, hide: Callable[[str, list[str]], str]) -> str:
            if text not in self._as_sent:
                self._as_sent[text] = hide(text, keys)
            return self._as_sent[text]

        return [
            replace(
                message,
                text=hidden(message.text, self._mask.hide),
                calls=tuple(
                    replace(call, arguments=hidden(call.arguments, self._hide_in_json))
                    for call in message.calls
                ),
            )
            for message in messages
        ]

    def _hide_in_json(self, text: str, keys: list[str]) -> str:
        def hide(value: object) -> object:
            return self._mask.hide(value, keys) if isinstance(value, str) else value

        try:
            return json.dumps({name: hide(value) for name, value in json.loads(text).items()})
        except (ValueError, AttributeError):
            return self._mask.hide(text, keys)

    def _restored(self, text: str, quote: Callable[[str], str]) -> str:
        restored = self._mask.restore(text, quote)
        self._as_sent.setdefault(restored, text)
        return restored


async def _until_placeholder(pieces: AsyncGenerator[Piece]) -> AsyncGenerator[Piece]:
    """Passes whole lines on, up to the first that holds even the start of a placeholder."""
    line = ""
    async for piece in pieces:
        *ended, line = (line + piece.text).split("\n")
        for each in ended:
            if _MARK in each:
                return
            yield Piece(each + "\n")
        is_cut_in_mark = piece.cut_short and line.endswith(("MAS", "MASK", "MASKED"))
        if _MARK in line or is_cut_in_mark:
            return
        if piece.cut_short:
            yield Piece(line)
            yield piece
            return
    if line:
        yield Piece(line)


def _inside_json(value: str) -> str:
    return json.dumps(value)[1:-1]


def _is_word(value: str) -> bool:
    """Whether it is a plain word, like the password `postgres`, to be left on other lines."""
    return value.isalpha() and value.islower() and len(value) < 2 * _SHORTEST_RECOGNISED
