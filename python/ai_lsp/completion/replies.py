"""The model's replies, running or finished. One serves for as long as the typing agrees with it."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing

from ai_lsp.completion.anchors import Anchor
from ai_lsp.completion.likelihood import head, tail
from ai_lsp.completion.readings import Reading, Steering
from ai_lsp.completion.review import Cursor
from ai_lsp.models.base import Piece

_REMEMBERED = 12
# An editor withdraws its request at each key, and sends the next one a moment later.
_GRACE_SECONDS = 0.5


class Reply:
    """Runs by itself until it has enough for its cursor, or nobody has read it for a while."""

    def __init__(
        self, cursor: Cursor, stream: AsyncGenerator[Piece], *, steering: Steering, is_brief: bool
    ) -> None:
        self._anchor, self._is_brief = Anchor(cursor.context), is_brief
        self._written, self._notes = Reading(steering.lead), steering.notes
        self._was_stopped = True
        self._news = asyncio.Event()
        self._readers = 0
        self._abandoning: asyncio.TimerHandle | None = None
        self.task = asyncio.create_task(self._run(cursor, stream))
        self.task.add_done_callback(self._finished)

    def serves(self, now: Anchor) -> bool:
        typed, text = self._anchor.typed(now), self._written.text
        if typed is None or self.task.cancelling() or self._has_failed:
            return False
        if not self.task.done():
            return text.startswith(typed) or typed.startswith(text)
        return not typed or (text.startswith(typed) and bool(self._after(typed).text.strip()))

    async def read(self, cursor: Cursor) -> Reading | None:
        """None if it turns out not to serve this cursor. Raises what the model raised."""
        now = Anchor(cursor.context)
        typed = self._anchor.typed(now) or ""
        self._readers += 1
        if self._abandoning:
            self._abandoning.cancel()
        try:
            while self.serves(now):
                reading = self._after(typed)
                if self.task.done() or reading.is_enough(cursor, is_brief=self._is_brief):
                    return reading.probable_lines() if self._is_brief else reading
                await self._news.wait()
            if self.task.done() and not self.task.cancelled():
                self.task.result()
            return None
        except asyncio.CancelledError:
            if self._readers == 1:
                loop = asyncio.get_running_loop()
                self._abandoning = loop.call_later(_GRACE_SECONDS, self.stop)
            raise
        finally:
            self._readers -= 1

    def stop(self) -> None:
        if not self.task.cancelling():
            self.task.cancel()

    async def _run(self, cursor: Cursor, stream: AsyncGenerator[Piece]) -> None:
        async with aclosing(stream):
            async for piece in stream:
                self._written = Reading((*self._written.pieces, piece), piece.cut_short)
                self._announce()
                if self._written.is_enough(cursor, is_brief=self._is_brief):
                    return
        self._was_stopped = False

    def _after(self, typed: str) -> Reading:
        written = self._written.without(self._notes)
        pieces = written.pieces
        if typed and self._was_stopped and self.task.done():  # Its last line was only begun.
            pieces = head(pieces, written.text.rfind("\n") + 1)
        return Reading(tail(pieces, len(typed)), written.cut_short)

    @property
    def _has_failed(self) -> bool:
        return self.task.done() and (self.task.cancelled() or self.task.exception() is not None)

    def _finished(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            task.exception()  # A reader reports it; if there is none, the next request will.
        self._announce()

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()


class Replies:
    def __init__(self) -> None:
        self._recent: deque[Reply] = deque(maxlen=_REMEMBERED)

    def serving(self, cursor: Cursor) -> Reply | None:
        now = Anchor(cursor.context)
        return next((reply for reply in self._recent if reply.serves(now)), None)

    def add(self, reply: Reply) -> Reply:
        self.stop_all(but=reply)
        self._recent.appendleft(reply)
        return reply

    def stop_all(self, *, but: Reply | None = None) -> None:
        for reply in self._recent:
            if reply is not but:
                reply.stop()
