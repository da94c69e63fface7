import asyncio

from ai_lsp.languages.installation import install_checkers
from ai_lsp.system.folders import data_folder
from tests.support.lsp_client import editor
from tests.support.model_hub import ModelHub

QUESTION = "window/showMessageRequest"


async def test_nothing_is_downloaded_after_a_no_and_the_question_is_not_repeated(tmp_path):
    options = {"env": {"AI_LSP_HOME": str(tmp_path / "home")}}
    async with editor(tmp_path, answers={QUESTION: {"title": "Not now"}}, **options) as client:
        await client.until(QUESTION)
        assert await client.complete("a.py", "x = $0") is None
        assert "not downloaded" in client.status["reason"]
    async with editor(tmp_path, **options) as client:
        await client.complete("a.py", "x = $0")
        assert not client.sent(QUESTION)
    assert not {"models", "checkers"} & {path.name for path in (tmp_path / "home").iterdir()}


async def test_a_cancelled_download_starts_again_only_on_request(tmp_path):
    await install_checkers()
    (tmp_path / "home").mkdir()
    (tmp_path / "home/checkers").symlink_to(data_folder() / "checkers")
    settings, answers = {"model": "shop/model"}, {QUESTION: {"title": "Download"}}
    displays = "window/workDoneProgress/create"
    with ModelHub({"shop/model": {"model.gguf": b"GGUF" * 99}}, ["stall", "stall"]) as hub:
        env = {"AI_LSP_HOME": str(tmp_path / "home"), "HF_ENDPOINT": hub.address}
        async with editor(tmp_path, settings, env=env, answers=answers) as client:

            def repeat_settings():
                options = {"settings": settings}
                client.notify("workspace/didChangeConfiguration", {"settings": options})

            first = await client.until(displays)
            while not hub.downloads:
                await asyncio.sleep(0.05)
            repeat_settings()
            client.notify("window/workDoneProgress/cancel", first)
            await client.until("aiLsp/status", lambda it: "cancelled" in it["reason"])
            repeat_settings()
            assert await client.complete("a.py", "x = $0") is None
            assert client.sent(displays) == [first]

            await client.request("aiLsp/setup")
            await client.until(displays, lambda it: it != first)
