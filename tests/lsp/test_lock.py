import asyncio

import pytest

from ai_lsp.lsp.lock import PreemptedError, Priority, PriorityLock


async def test_urgent_callers_go_first_and_a_cancelled_one_gives_up_its_place():
    lock, order = PriorityLock(), []

    async def enter(name):
        async with lock.hold(name, Priority.NORMAL if name == "gate" else Priority.URGENT):
            order.append(name)

    async with lock.hold("first", Priority.NORMAL):
        waiting = [asyncio.create_task(enter(name)) for name in ("gate", "stale", "ghost")]
        await asyncio.sleep(0)
        waiting[1].cancel()
    await asyncio.wait(waiting)
    assert order == ["ghost", "gate"]
    assert lock.is_free


async def test_long_work_is_interrupted_by_a_caller_who_waits():
    lock = PriorityLock()

    async def survey():
        async with lock.hold("survey", Priority.LONG):
            await asyncio.Event().wait()

    work = asyncio.create_task(survey())
    await asyncio.sleep(0)
    async with lock.hold("step", Priority.NORMAL):
        pass
    with pytest.raises(PreemptedError):
        await work
