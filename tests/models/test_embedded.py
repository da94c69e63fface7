"""The real engine, with a real model."""

import argparse
import asyncio
import contextlib
import inspect
import re
import subprocess
import sys
from dataclasses import replace

import httpx2
import psutil
import pytest
import pytest_asyncio

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.base import InfillRequest
from ai_lsp.models.embedded.engine import LocalEngine
from ai_lsp.models.embedded.model import EmbeddedModel
from ai_lsp.models.providers import create_model
from ai_lsp.settings.schema import Settings
from ai_lsp.system.backoff import Backoff
from tests.support.models import small_model_settings
from tests.support.systems import IS_WINE

pytestmark = [pytest.mark.heavy, pytest.mark.asyncio(loop_scope="module")]

ADD = "def add(a, b):\n    retu"


class WatchedEngine(LocalEngine):
    """Keeps the engine's reports on how much of a prompt it has read."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.reports = asyncio.Queue()

    async def events(self, *arguments):
        async with contextlib.aclosing(super().events(*arguments)) as events:
            async for event in events:
                if "prompt_progress" in event:
                    self.reports.put_nowait(event["prompt_progress"])
                yield event

    def forget(self):
        self.reports = asyncio.Queue()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def engine():
    engine = WatchedEngine(await small_model_settings(model_timeout=120))
    yield engine
    await engine.close()


@pytest.fixture
def model(engine):
    engine.forget()
    return EmbeddedModel(engine, 120)


@contextlib.asynccontextmanager
async def running(engine):
    try:
        yield EmbeddedModel(engine, 120)
    finally:
        await engine.close()


def request(before):
    return InfillRequest(before, "", "python", "a.py", 12, single_line=True)


async def say(model, before):
    return "".join([piece.text async for piece in model.stream(request(before))])


def newest_engine(parent=None):
    children = (parent or psutil.Process()).children(recursive=True)
    engines = [
        child
        for child in children
        if child.status() != psutil.STATUS_ZOMBIE and "engine_server" in str(child.cmdline())
    ]
    return max(engines, key=psutil.Process.create_time)


@pytest.mark.parametrize(
    ("before", "beginning"),
    [
        (ADD, "rn a"),
        ("\ufeffdef add(a, b):\r\n    retu", "rn a"),
        ("def add(a, b):\n\tretu", "rn a"),
        ("def add(a, b):\n    ", "return a"),
        ("def add(a, b):\n  ", "  return a"),
        ("for i in ", "range("),
        ("import os\n\nfolder = os.pa", "th."),
        ("print('😀 你好')\nprint('😀 你好')\nprint('😀 你", "好')"),
        ("end = '<|endoftext|>'\nend = '<|endoftext|>'\nend = '<|endof", "text|>'"),
    ],
)
async def test_continues_from_the_cursor(model, before, beginning):
    assert (await say(model, before)).startswith(beginning)


@pytest.mark.parametrize("before", ["", "\n", "x = '\ud83d\0", 'x = "\\', "x = '😀", " " * 300])
async def test_any_text_gets_an_answer_with_probabilities(model, before):
    pieces = [piece async for piece in model.stream(request(before))]
    assert pieces and all(piece.logprob <= 0 for piece in pieces if piece.text)


async def test_a_cancelled_prompt_is_resumed_and_a_keystroke_reads_only_itself(model, engine):
    before = inspect.getsource(argparse)[20_000:21_900]
    cancelled = asyncio.create_task(say(model, before))
    while (report := await engine.reports.get())["processed"] < 64:
        pass
    cancelled.cancel()
    await asyncio.wait([cancelled])

    engine.forget()
    await model.warm(request(before))
    assert 64 <= engine.reports.get_nowait()["cache"] < report["total"] - 64

    engine.forget()
    await say(model, before + " x")
    report = engine.reports.get_nowait()
    assert report["total"] - report["cache"] <= 8


async def test_a_cold_prompt_is_read_although_every_keystroke_cancels(model, engine):
    before = inspect.getsource(argparse)[40_000:40_900]
    keystrokes = 0
    async with asyncio.timeout(120):
        while engine.reports.empty() or engine.reports.get_nowait()["cache"] < 128:
            engine.forget()
            keystrokes += 1
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(say(model, before), 0.02 * keystrokes)
    assert keystrokes > 1


@pytest.mark.skipif(IS_WINE, reason="Wine does not list the engine's socket.")
async def test_the_engine_serves_only_those_with_its_key(model):
    await say(model, ADD)
    [address] = {c.laddr for c in newest_engine().net_connections() if c.status == "LISTEN"}
    url = f"http://127.0.0.1:{address.port}/completion"
    assert address.ip == "127.0.0.1"
    assert httpx2.post(url, json={"prompt": "x"}, trust_env=False).status_code == 401


async def test_a_dead_engine_is_named_and_restarted_after_a_pause():
    now = 0
    engine = LocalEngine(await small_model_settings(model_timeout=120), Backoff(clock=lambda: now))
    async with running(engine) as model:
        await say(model, ADD)
        newest_engine().kill()
        for cause in ("engine (died|broke off)", "restarts in 1 s"):
            with pytest.raises(ModelError, match=cause):
                await say(model, ADD)
        now = 2
        assert (await say(model, ADD)).startswith("rn")


async def test_a_hung_engine_is_ended_even_if_every_request_is_cancelled_early():
    engine = LocalEngine(await small_model_settings(model_timeout=2))
    async with running(engine) as model:
        await engine.context_tokens(asyncio.get_running_loop().time() + 120)
        process = newest_engine()
        process.suspend()
        with pytest.raises(ModelError, match="hung"):
            for _ in range(100):
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(say(model, ADD), 0.3)
        assert not psutil.wait_procs([process], timeout=30)[1]


async def test_a_file_that_is_no_model_is_named(tmp_path):
    path = tmp_path / "not a model.gguf"
    path.write_text("<html>Sign in</html>")
    with pytest.raises(ModelError, match=r"not a model\.gguf cannot be loaded: .*magic"):
        await say(create_model(Settings(model=str(path), model_timeout=120)), ADD)


async def test_the_engine_does_not_outlive_a_killed_parent():
    settings = await small_model_settings(model_timeout=120)
    program = (
        "import asyncio; from ai_lsp.models.embedded.engine import *\n"
        "async def main():\n"
        f"    engine = LocalEngine({settings!r})\n"
        "    print(await engine.context_tokens(asyncio.get_running_loop().time() + 120), flush=1)\n"
        "    await asyncio.sleep(300)\n"
        "asyncio.run(main())"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        try:
            parent.stdout.readline()
            orphan = newest_engine(psutil.Process(parent.pid))
        finally:
            parent.kill()
    with contextlib.suppress(psutil.NoSuchProcess):
        async with asyncio.timeout(30):
            while orphan.status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(0.05)


async def test_choices_steer_the_next_word(model):
    asked = replace(request("import os\n\nfolder = os.ge"), choices=("tcwdb", "tlogin"))
    pieces = [piece async for piece in model.stream(asked)]
    assert re.match(r"(tcwdb|tlogin)\W", "".join(piece.text for piece in pieces))
    assert all(piece.logprob <= 0 for piece in pieces if piece.text)


async def test_an_idle_engine_is_unloaded_and_loaded_again_on_demand():
    engine = LocalEngine(await small_model_settings(model_timeout=120), idle_seconds=0.5)
    async with running(engine) as model:
        await say(model, ADD)
        idle = newest_engine()
        async with asyncio.timeout(60):
            while idle.is_running():
                await asyncio.sleep(0.05)
        assert (await say(model, ADD)).startswith("rn")
