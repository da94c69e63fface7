"""`contextlib.closing` for things whose `close` is a coroutine."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Protocol, TypeVar


class Closable(Protocol):
    async def close(self) -> None: ...


Thing = TypeVar("Thing", bound=Closable)


@asynccontextmanager
async def closing(thing: Thing) -> AsyncIterator[Thing]:
    try:
        yield thing
    finally:
        await thing.close()
