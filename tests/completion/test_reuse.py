"""When the model is not called, and that what is reused is checked again."""

import asyncio

from ai_lsp.completion.offers import Effort
from ai_lsp.domain.errors import ModelError
from tests.support.projects import python_project
from tests.support.scripted_model import token, typist, until

SHOUT = "def shout(text: str) -> str:\n    {}\n"


def at(line):
    return SHOUT.format(line if "$0" in line else f"{line}$0")


async def test_typing_through_and_backspacing_ask_no_model(tmp_path):
    async with typist(python_project(tmp_path), ["per().center(8)"]) as user:
        assert await user.sees(at("return text.up")) == ["per().center(8)"]
        assert await user.sees(at("return text.uppe")) == ["r().center(8)"]
        assert await user.sees(at("return text.upper($0)")) == [").center(8"]
        assert await user.sees(at("return text.up")) == ["per().center(8)"]
        assert await user.sees(at("return text.u")) == ["pper().center(8)"]
        assert await user.sees(at("return text.")) == []
        assert await user.sees(at("return text")) == []
        assert "delete" in user.answer.reason
        assert len(user.model.requests) == 1


async def test_other_typing_and_other_edits_ask_again(tmp_path):
    async with typist(python_project(tmp_path), ["upper()", "ower()", "strip()"]) as user:
        await user.sees(at("return text."))
        assert await user.sees(at("return text.l")) == ["ower()"]
        assert await user.sees(at("return text.l") + "x = 1\n") == ["strip()"]


async def test_a_recalled_suggestion_is_held_once_the_workspace_has_changed(tmp_path):
    root = python_project(tmp_path, {"shop.py": "def refund() -> None: ...\n"})
    async with typist(root, ["refund()"]) as user:
        assert await user.sees("import shop\nshop.$0\n") == ["refund()"]
        (root / "shop.py").write_text("")
        assert await user.sees("import shop\nshop.re$0\n") == []
        assert "refund" in user.answer.verdict.reason


async def test_a_running_reply_is_reused_while_it_matches(tmp_path):
    go_on = asyncio.Event()
    async with typist(python_project(tmp_path), [[token("up"), go_on, token("per()")]]) as user:
        withdrawn = asyncio.create_task(user.sees(at("return text.")))
        await until(lambda: user.model.running)
        withdrawn.cancel()
        ahead_of_the_model = asyncio.create_task(user.sees(at("return text.upp")))
        await asyncio.sleep(0)
        go_on.set()
        assert await ahead_of_the_model == ["er()"]
        assert len(user.model.requests) == 1


async def test_a_running_reply_is_stopped_when_it_cannot_match_or_nobody_waits(tmp_path):
    stalled = [token("up"), asyncio.Event()]
    async with typist(python_project(tmp_path), [stalled, "ower()", stalled]) as user:
        for line in ("return text.", "return text.strip()."):
            withdrawn = asyncio.create_task(user.sees(at(line)))
            await until(lambda: user.model.running)
            withdrawn.cancel()
            if line == "return text.":
                assert await user.sees(at("return text.l")) == ["ower()"]
                assert not user.model.running
        await until(lambda: not user.model.running)


async def test_a_reply_that_goes_another_way_than_the_typing_is_replaced(tmp_path):
    go_on = asyncio.Event()
    async with typist(python_project(tmp_path), [[go_on, token("upper()")], "ower()"]) as user:
        withdrawn = asyncio.create_task(user.sees(at("return text.")))
        await until(lambda: user.model.running)
        withdrawn.cancel()
        asyncio.get_running_loop().call_later(0.05, go_on.set)
        assert await user.sees(at("return text.l")) == ["ower()"]


async def test_a_failure_is_not_remembered(tmp_path):
    async with typist(python_project(tmp_path), [ModelError("It is down."), "upper()"]) as user:
        assert await user.sees(at("return text.")) == []
        assert user.answer.verdict.reason == "It is down."
        assert await user.sees(at("return text.")) == ["upper()"]


async def test_only_a_free_model_writes_ahead(tmp_path):
    replies = ["text.upper()\n", "\n    return loud\n\ndef "]
    async with typist(python_project(tmp_path), replies, provider="embedded") as user:
        assert await user.sees(at("loud = ")) == ["text.upper()"]
        await until(lambda: len(user.model.requests) == 2)
        assert await user.sees(at("loud = text.upper()\n    ")) == ["return loud"]
        assert user.model.requests[1].before.endswith("loud = text.upper()")
        assert not any(request.before.endswith("\n    ") for request in user.model.requests)
    async with typist(tmp_path, replies) as user:
        await user.sees(at("loud = "))
        await user.sees(at("loud = t"))
        assert len(user.model.requests) == 1


async def test_a_service_is_not_asked_about_keys_that_others_follow_at_once(tmp_path):
    async with typist(python_project(tmp_path), ["per()"]) as user:
        for line in ("return text.", "return text.u"):
            withdrawn = asyncio.create_task(user.sees(at(line)))
            for _ in range(5):
                await asyncio.sleep(0)
            withdrawn.cancel()
        assert await user.sees(at("return text.up")) == ["per()"]
        assert len(user.model.requests) == 1


async def test_a_requested_suggestion_can_be_typed_through_without_automatic_ones(tmp_path):
    async with typist(python_project(tmp_path), ["upper()"]) as user:
        assert await user.sees(at("return text."), Effort.RECALL) == []
        assert await user.sees(at("return text."), Effort.BEST) == ["upper()"]
        assert await user.sees(at("return text.u"), Effort.RECALL) == ["pper()"]
        assert len(user.model.requests) == 1


async def test_backspacing_to_a_silent_place_starts_no_second_try(tmp_path):
    unsure = [token("upper", 0.1, lower=0.1, under=0.5), token("()\n", 0.1)]
    async with typist(python_project(tmp_path), [unsure], provider="embedded") as user:
        for line in ("return text.", "return text.u"):
            assert await user.sees(at(line)) == []
        asked = len(user.model.requests)
        assert asked > 1
        for line in ("return text.", "return text.", "return text", "return text"):
            assert await user.sees(at(line)) == []
        assert len(user.model.requests) == asked
