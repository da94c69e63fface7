"""Claude and OpenAI's `/responses`, against stand-ins that refuse what the services refuse."""

import json

import pytest

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.chat import Message
from ai_lsp.models.providers import create_chat_model
from ai_lsp.models.services.chat import ServiceChat
from ai_lsp.models.services.discovery import list_models
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.system.closing import closing
from tests.support.asking import GO, LOOK, chat, infill
from tests.support.command import ai_lsp
from tests.support.isolation import TASK_FLAGS, real_isolation
from tests.support.model_service import Call, Raw
from tests.support.strict_services import (
    CLAUDE_MODELS,
    KEY,
    Claude,
    Responses,
    claude_error,
    stream,
)
from tests.support.tasks import COMPLETE, CORRECT, FIX, RUN_TESTS, calculator, with_pytest

ASTRA = "gpt-6-astra"
MODELS = [*((Claude, name) for name in ["", *CLAUDE_MODELS]), (Responses, ASTRA)]
BOTH = [(Claude, "claude-opus-5-5"), (Responses, ASTRA)]
BEGUN = [
    {"type": "message_start", "message": {"usage": {}}},
    {"type": "content_block_start", "content_block": {"type": "text", "text": ""}},
]


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "AI_LSP_API_KEY"):
        monkeypatch.setenv(name, KEY)


def stopped(reason):
    return stream(*BEGUN, {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {}})


@pytest.mark.parametrize(("kind", "model"), MODELS)
async def test_ghost_text_keeps_the_rules_and_shows_both_sides(kind, model):
    with kind(["ce * 2"]) as service:
        assert await infill(service.settings(model)) == "ce * 2"
    [request] = service.requests
    assert "total = pri{{CURSOR}}\\nprint(total)" in json.dumps(request.body)


@pytest.mark.parametrize(("kind", "model"), MODELS)
async def test_rounds_of_tool_calls_keep_the_rules(kind, model):
    script = [("\n\n", Call("look", at=0), "And:", Call("look", "{oops")), "Hm.", "Done."]
    messages = [Message("system", "Be brief."), GO]
    with kind(script) as service:
        async with closing(create_chat_model(service.settings(model))) as asked:
            reply = await asked.ask(messages, [LOOK])
            calls = reply.message.calls
            assert [call.arguments for call in calls] == ['{"at": 0}', "{oops"]
            assert (reply.message.text, reply.tokens) == ("\n\nAnd:", 100)
            messages += [reply.message, *(Message("tool", "Seen.", answers=c.id) for c in calls)]
            messages.append(Message("user", "Gather evidence."))
            messages += [(await asked.ask(messages, [LOOK])).message, GO]
            assert (await asked.ask(messages, [LOOK])).message.text == "Done."
    assert len(service.requests) == 3
    assert "Be brief." in str(service.requests[-1].body)
    assert "Gather evidence." in str(service.requests[-1].body)


@pytest.mark.parametrize(("kind", "model"), BOTH)
async def test_a_secret_is_not_sent_back_in_the_models_own_words(kind, model):
    secret = "ghp_" + "a1B2" * 9
    with kind(["Done."]) as service:
        async with closing(create_chat_model(service.settings(model))) as asked:
            messages = [Message("user", f"token = '{secret}'")]
            await asked.ask(messages, [LOOK])
            placeholder = json.dumps(service.requests[0].body).split("'")[1]
            service.script = [Call("look", at=placeholder)]
            turn = (await asked.ask(messages, [LOOK])).message
            assert secret in turn.calls[0].arguments
            await asked.ask(
                [*messages, turn, Message("tool", secret, answers=turn.calls[0].id)], [LOOK]
            )
    assert secret not in str(service.requests)


@pytest.mark.parametrize(("kind", "model"), BOTH)
def test_a_task_runs_to_its_end(kind, model, tmp_path):
    real_isolation()
    with kind([FIX, "Let me see.", RUN_TESTS, COMPLETE]) as service:
        flags = ("--provider", service.provider, "--base-url", service.address, "--model", model)
        root, goal = calculator(tmp_path), "Fix the failing tests"
        result = ai_lsp("task", goal, "--apply", *flags, *TASK_FLAGS, cwd=root, env=with_pytest())
    assert result.returncode == 0, result.stdout + result.stderr
    assert (root / "calc.py").read_text() == CORRECT


async def test_a_gateway_that_asks_for_responses_gets_them():
    with Responses([Call("look", at=1)]) as service:
        settings = service.settings("my-deployment", task_provider="openai-compatible")
        assert (await chat(settings)).message.calls[0].name == "look"
    assert [request.path for request in service.requests] == [
        "/v1/chat/completions",
        "/v1/responses",
    ]
    assert service.requests[1].body["store"] is False


async def test_a_reply_that_is_not_streamed_is_read_too():
    blocks = [
        {"type": "text", "text": "Hm."},
        {"type": "tool_use", "id": "a", "name": "look", "input": {"at": 1}},
    ]
    items = [
        {"type": "message", "content": [{"type": "output_text", "text": "Hm."}]},
        {"type": "function_call", "call_id": "a", "name": "look", "arguments": '{"at": 1}'},
    ]
    wholes = [
        {"type": "message", "content": blocks, "stop_reason": "tool_use", "usage": {}},
        {"object": "response", "output": items, "error": None},
    ]
    for (kind, model), whole in zip(BOTH, wholes, strict=True):
        with kind([Raw(json.dumps(whole))]) as service:
            message = (await chat(service.settings(model))).message
        assert (message.text, message.calls[0].arguments) == ("Hm.", '{"at": 1}')


@pytest.mark.parametrize(
    ("kind", "reply", "cause", "tries"),
    [
        (Claude, claude_error(529, "overloaded_error", "Overloaded"), "is overloaded", 4),
        (Claude, stream(*BEGUN, {"type": "error", "error": {"message": "Busy"}}), "Busy", 4),
        (Claude, stream(*BEGUN), "broke off", 4),
        (Claude, stream({"type": "content_block_start"}), "unknown shape", 1),
        (Claude, stopped("refusal"), "content filter", 1),
        (Claude, stopped("max_tokens"), "token limit", 1),
        (Claude, claude_error(400, "invalid", "Your credit balance is too low"), "no credit", 1),
        (Claude, claude_error(400, "invalid", "prompt is too long: 9 > 8"), "too long", 1),
        (Responses, stream({"type": "error", "message": "Try later"}), "Try later", 4),
        (
            Responses,
            stream({"type": "response.failed", "response": {"error": {"message": "Oops"}}}),
            "Oops",
            4,
        ),
    ],
)
async def test_a_failure_is_named(kind, reply, cause, tries):
    async def sleep(_):
        pass

    with kind([reply]) as service, pytest.raises(ModelError, match=cause):
        endpoint = Endpoint(service.provider, service.address, dict(BOTH)[kind])
        async with closing(ServiceChat(endpoint, 30, sleep)) as model:
            await model.ask([GO])
    assert len(service.requests) == tries


async def test_claude_names_a_wrong_model_and_a_wrong_key(monkeypatch):
    with Claude(["ce"]) as service:
        with pytest.raises(ModelError, match="does not know this model"):
            await infill(service.settings("claude-nope"))
        monkeypatch.setenv("ANTHROPIC_API_KEY", "wrong-key")
        with pytest.raises(ModelError, match=r"refused the key.*ANTHROPIC_API_KEY"):
            await infill(service.settings())


async def test_claude_lists_every_model_of_the_named_workspace(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    with Claude([]) as service:
        assert set(await list_models("anthropic", f"{service.url}/messages")) > set(CLAUDE_MODELS)
    assert service.requests[0].headers["anthropic-workspace-id"] == "wrkspc_1"
