"""Work on a copy that blocks, such as git's."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


async def blocking(work: Callable[[], Result]) -> Result:
    """Runs in a thread. If cancelled, it waits: the copy must not be removed under the thread."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise
