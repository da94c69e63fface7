import asyncio
import signal

import psutil
import pytest

from tests.support.lsp_client import editor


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
    client.process.send_signal(signal.SIGKILL)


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


async def test_nothing_is_downloaded_after_a_no_and_the_question_is_not_repeated(tmp_path):
    question = "window/showMessageRequest"
    options = {"env": {"AI_LSP_HOME": str(tmp_path / "home")}}
    async with editor(tmp_path, answers={question: {"title": "Not now"}}, **options) as client:
        await client.until(question)
        assert await client.complete("a.py", "x = $0") is None
        assert "not downloaded" in client.status["reason"]
    async with editor(tmp_path, **options) as client:
        await client.complete("a.py", "x = $0")
        assert not client.sent(question)
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["consent.json"]


async def test_a_bad_setting_is_named_and_the_rest_goes_on(scripted_editor):
    async with scripted_editor(["1"], threads="many") as client:
        assert "threads must be" in (await client.until("window/showMessage"))["message"]
        assert await client.complete("a.py", "x = $0\n") == "x = 1\n"
