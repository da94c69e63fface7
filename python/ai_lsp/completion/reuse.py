"""What is kept from one key to the next: the suggestions shown, and the model's replies.

Either serves for as long as the typing agrees with it. Only texts are kept, never verdicts, so
whatever is reused is checked again.
"""

import asyncio
import re
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from functools import cached_property

from ai_lsp.completion.cursor import Cursor
from ai_lsp.completion.fitting import fit
from ai_lsp.completion.imports import MissingImport
from ai_lsp.completion.model_output import ModelOutput, Pieces, head, tail
from ai_lsp.completion.offers import Offer
from ai_lsp.domain.completion import CompletionContext, Suggestion
from ai_lsp.domain.intent import Extent
from ai_lsp.models.base import Piece

_CAPACITY = 12
# An editor withdraws its request at each key, and sends the next one a moment later.
_GRACE_SECONDS = 0.5
# The editor adds these by itself, and the user types over them.
_DROP_AUTO_CLOSED = str.maketrans("", "", ")]}\"'`")


@dataclass(frozen=True)
class Anchor:
    """A cursor at one moment, to be compared with the cursor at another."""

    context: CompletionContext

    def typed_until(self, later: "Anchor") -> str | None:
        """What was typed here to get to `later`, or None if anything else has changed."""
        before, later_before = self.context.before, later.context.before
        if self._fixed_parts == later._fixed_parts and later_before.startswith(before):
            return later_before[len(before) :]
        return None

    def deleted_until(self, later: "Anchor") -> str | None:
        """What was deleted here to get to `later`, or None if anything else has changed."""
        return later.typed_until(self)

    def is_backspaced_to(self, later: "Anchor") -> bool:
        """Whether one Backspace led to `later`. After a larger deletion, new text will follow."""
        deleted = self.deleted_until(later) or ""
        return len(deleted) == 1 or deleted.isspace()

    @cached_property
    def _fixed_parts(self) -> object:
        context = self.context
        suffix = context.suffix.translate(_DROP_AUTO_CLOSED)
        return context.path, context.language, suffix, context.below


class ShownSuggestions:
    """The latest suggestions, so that typing through one keeps it on the screen."""

    def __init__(self) -> None:
        self._entries: deque[tuple[Anchor, Offer]] = deque(maxlen=_CAPACITY)

    def remember(self, context: CompletionContext, offer: Offer) -> None:
        self._entries.appendleft((Anchor(context), offer))

    def recall(self, cursor: Cursor) -> tuple[Suggestion, MissingImport | None] | None:
        """What the newest suggestion that agrees with the text has still to add, and its import."""
        context, now = cursor.context, Anchor(cursor.context)
        for anchor, offer in self._entries:
            suggestion = offer.judged.suggestion
            rest = _remaining_text(suggestion.text, anchor, now)
            if not rest.strip():
                continue
            if not suggestion.replaces and context.suffix == anchor.context.suffix:
                return Suggestion(rest), offer.missing_import
            fitted = fit(context, rest, Extent.BLOCK, cursor.constraints)
            if isinstance(fitted, Suggestion):
                return fitted, offer.missing_import
        return None


def _remaining_text(text: str, shown_at: Anchor, now: Anchor) -> str:
    """What is left of a suggestion after the keys since, or nothing if they went another way."""
    if (typed := shown_at.typed_until(now)) is not None:
        return text[len(typed) :] if text.startswith(typed) else ""
    deleted = shown_at.deleted_until(now)
    # Whoever deletes the whole word wants another one.
    if deleted and re.fullmatch(r"\w\w+", now.context.prefix[-1:] + deleted):
        return deleted + text
    return ""


class Reply:
    """One request's stream, which runs until it has enough or nobody has read it for a while.

    Its text begins with `forced_start`, and `notes` are those of its prompt.
    """

    def __init__(
        self,
        cursor: Cursor,
        stream: AsyncGenerator[Piece],
        *,
        forced_start: Pieces,
        notes: tuple[str, ...],
        only_probable_lines: bool,
    ) -> None:
        self._anchor = Anchor(cursor.context)
        self._output = ModelOutput(forced_start)
        self._notes = notes
        self._only_probable_lines = only_probable_lines
        self._model_finished = False
        self._updated = asyncio.Event()
        self._readers = 0
        self._stop_timer: asyncio.TimerHandle | None = None
        self._task = asyncio.create_task(self._collect(cursor, stream))
        self._task.add_done_callback(self._on_done)

    @property
    def is_done(self) -> bool:
        return self._task.done()

    def serves(self, now: Anchor) -> bool:
        """Whether it agrees with what was typed since, and has or may get something to add."""
        typed, text = self._anchor.typed_until(now), self._output.text
        if typed is None or self._task.cancelling() or self._has_failed:
            return False
        if not self.is_done:
            return text.startswith(typed) or typed.startswith(text)
        if not typed:
            return True
        return text.startswith(typed) and bool(self._output_after(typed).text.strip())

    async def read(self, cursor: Cursor) -> ModelOutput | None:
        """Waits for enough text at this cursor. Gives None if the model writes something else.

        Raises what the model raised.
        """
        now = Anchor(cursor.context)
        typed = self._anchor.typed_until(now) or ""
        self._readers += 1
        if self._stop_timer:
            self._stop_timer.cancel()
        try:
            while self.serves(now):
                output = self._output_after(typed)
                if self.is_done or self._is_enough(output, cursor):
                    return output.probable_lines() if self._only_probable_lines else output
                await self._updated.wait()
            if self.is_done and not self._task.cancelled():
                self._task.result()
            return None
        except asyncio.CancelledError:
            if self._readers == 1:
                loop = asyncio.get_running_loop()
                self._stop_timer = loop.call_later(_GRACE_SECONDS, self.stop)
            raise
        finally:
            self._readers -= 1

    def stop(self) -> None:
        if not self._task.cancelling():
            self._task.cancel()

    async def _collect(self, cursor: Cursor, stream: AsyncGenerator[Piece]) -> None:
        async with aclosing(stream):
            async for piece in stream:
                self._output = ModelOutput((*self._output.pieces, piece), piece.cut_short)
                self._wake_readers()
                if self._is_enough(self._output, cursor):
                    return
        self._model_finished = True

    def _is_enough(self, output: ModelOutput, cursor: Cursor) -> bool:
        return output.is_enough(cursor, only_probable_lines=self._only_probable_lines)

    def _output_after(self, typed: str) -> ModelOutput:
        output = self._output.without_echo_of(self._notes)
        pieces = output.pieces
        if typed and self.is_done and not self._model_finished:
            # We stopped the model, so its last line was only begun.
            pieces = head(pieces, output.text.rfind("\n") + 1)
        return ModelOutput(tail(pieces, len(typed)), output.cut_short)

    @property
    def _has_failed(self) -> bool:
        return self.is_done and (self._task.cancelled() or self._task.exception() is not None)

    def _on_done(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            task.exception()  # A reader reports it; if there is none, the next request will.
        self._wake_readers()

    def _wake_readers(self) -> None:
        self._updated.set()
        self._updated = asyncio.Event()


class ReplyCache:
    """The latest replies, of which at most one is running."""

    def __init__(self) -> None:
        self._recent: deque[Reply] = deque(maxlen=_CAPACITY)

    def find(self, cursor: Cursor) -> Reply | None:
        """The newest reply that serves this cursor."""
        now = Anchor(cursor.context)
        return next((reply for reply in self._recent if reply.serves(now)), None)

    def add(self, reply: Reply) -> None:
        self.stop_all()
        self._recent.appendleft(reply)

    def stop_all(self, *, but: Reply | None = None) -> None:
        for reply in self._recent:
            if reply is not but:
                reply.stop()
