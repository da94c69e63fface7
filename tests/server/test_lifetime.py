import asyncio

import psutil
import pytest


def still_runs(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def leave_politely(client):
    await client.request("shutdown")
    client.notify("exit")


async def vanish(client):
    client.process.stdin.close()


async def kill(client):
    client.process.kill()


@pytest.mark.parametrize("ending", [leave_politely, vanish, kill])
async def test_no_process_outlives_the_server(scripted_editor, ending):
    async with scripted_editor(["1"]) as client:
        await client.complete("a.py", "x = $0\n")
        await client.complete("a.ts", "let x = $0\n")
        children = psutil.Process(client.process.pid).children(recursive=True)
        assert len(children) >= 2
        await ending(client)
        async with asyncio.timeout(30):
            await client.process.wait()
            while any(map(still_runs, children)):
                await asyncio.sleep(0.05)


async def test_a_bad_setting_is_named_and_the_rest_goes_on(scripted_editor):
    async with scripted_editor(["1"], threads="many") as client:
        assert "threads must be" in (await client.until("window/showMessage"))["message"]
        assert await client.complete("a.py", "x = $0\n") == "x = 1\n"
