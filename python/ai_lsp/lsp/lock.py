"""A lock that the questions of one trial share, and that urgent callers get first."""

import asyncio
import bisect
import contextlib
import itertools
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from enum import IntEnum

_QUESTIONS_AT_ONCE = 8  # More would spend their time limit waiting in the server's queue.


class Priority(IntEnum):
    URGENT = 0  # Somebody is typing.
    NORMAL = 1
    LONG = 2  # From here on, a holder is interrupted by a caller of higher priority.
    BACKGROUND = 3


class PreemptedError(Exception):
    """The holder had to give the lock up, and may ask for it again."""


@dataclass(order=True)
class _Ticket:
    priority: Priority
    arrival: int
    owner: object = field(compare=False)
    admitted: asyncio.Event = field(compare=False, default_factory=asyncio.Event)
    interruption: asyncio.Timeout = field(
        compare=False, default_factory=lambda: asyncio.timeout(None)
    )


class PriorityLock:
    def __init__(self, capacity: int = _QUESTIONS_AT_ONCE) -> None:
        self.last_used = time.monotonic()
        self._capacity = capacity
        self._arrivals = itertools.count()
        self._waiting: list[_Ticket] = []
        self._holding: list[_Ticket] = []

    @property
    def is_free(self) -> bool:
        return not self._holding and not self._waiting

    @contextlib.asynccontextmanager
    async def hold(self, owner: object, priority: Priority) -> AsyncIterator[None]:
        """Waits until only `owner` holds the lock. It may raise `PreemptedError`."""
        ticket = _Ticket(priority, next(self._arrivals), owner)
        try:
            async with ticket.interruption:
                bisect.insort(self._waiting, ticket)
                self._admit()
                await ticket.admitted.wait()
                yield
        except TimeoutError:
            if ticket.interruption.expired():
                raise PreemptedError from None
            raise
        finally:
            (self._holding if ticket.admitted.is_set() else self._waiting).remove(ticket)
            self.last_used = time.monotonic()
            self._admit()

    def _admit(self) -> None:
        while self._waiting and len(self._holding) < self._capacity:
            first = self._waiting[0]
            if self._holding and self._holding[0].owner is not first.owner:
                break
            self._holding.append(self._waiting.pop(0))
            first.admitted.set()
        if self._waiting:
            self._preempt_for(self._waiting[0])

    def _preempt_for(self, waiter: _Ticket) -> None:
        for holder in self._holding:
            gives_way = holder.priority >= Priority.LONG and holder.priority > waiter.priority
            if gives_way and holder.owner is not waiter.owner and not holder.interruption.expired():
                holder.interruption.reschedule(0)
