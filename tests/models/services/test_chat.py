import asyncio
import json

import pytest

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.chat import Message
from ai_lsp.models.providers import create_chat_model
from ai_lsp.models.services.chat import ServiceChat
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.settings.schema import Settings
from ai_lsp.system.closing import closing
from tests.support.asking import GO, chat
from tests.support.model_service import Call, ModelService, Raw, Stall


def without_waiting(service, pauses, timeout=30):
    async def sleep(seconds):
        pauses.append(seconds)

    return closing(ServiceChat(Endpoint("openai-compatible", service.url), timeout, sleep))


async def test_reads_a_streamed_reply_and_a_whole_one_alike():
    call = {"id": "a", "function": {"name": "look", "arguments": {"at": 1}}}
    choice = {"message": {"content": "Hm.", "tool_calls": [call]}}
    whole = Raw(json.dumps({"choices": [choice], "usage": {"total_tokens": 7}}, indent=1))
    with ModelService([("Hm.", Call("look", at=1)), whole]) as service:
        replies = [await chat(service.settings()) for _ in range(2)]
    for reply in replies:
        assert reply.message.text == "Hm."
        assert [(call.name, call.arguments) for call in reply.message.calls] == [
            ("look", '{"at": 1}')
        ]
    assert replies[0].tokens > 7 == replies[1].tokens


async def test_retries_what_may_pass_and_waits_as_long_as_asked():
    script, pauses = [Raw("", 429, {"Retry-After": "17"}), Raw("", 503), "", "Done."], []
    with ModelService(script) as service:
        async with without_waiting(service, pauses) as model:
            assert (await model.ask([GO])).message.text == "Done."
    assert pauses == [17, 2, 4]


async def test_waits_as_long_as_gemini_asks_in_its_body():
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37.5s"}]
    error = {"error": {"code": 429, "message": "Quota exceeded.", "details": details}}
    script, pauses = [Raw(json.dumps([error]), 429), Raw(json.dumps(error), 429), "Done."], []
    with ModelService(script) as service:
        async with without_waiting(service, pauses) as model:
            assert (await model.ask([GO])).message.text == "Done."
    assert pauses == [37.5, 37.5]


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        (Raw("", 500), "HTTP 500", 4),
        ("", "empty reply", 4),
        (Raw("", 401), "needs a key, and none is set", 1),
        (Raw('{"error": {"code": "insufficient_quota"}}', 429), "no credit", 1),
        (Raw('data: {"error": {"code": 402, "message": "Pay"}}\n\n'), "no credit", 1),
        (Raw("", 429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "asks for a pause", 1),
    ],
)
async def test_gives_up_with_the_cause(reply, cause, tries):
    with ModelService([reply]) as service, pytest.raises(ModelError, match=cause):
        async with without_waiting(service, []) as model:
            await model.ask([GO])
    assert len(service.requests) == tries


async def test_keep_alives_do_not_put_off_the_deadline():
    with ModelService([Stall()]) as service, pytest.raises(ModelError, match="no answer within"):
        async with without_waiting(service, [], timeout=0.1) as model:
            await model.ask([GO])


async def test_cancelling_closes_the_connection():
    with ModelService([Stall("Hm")]) as service:
        async with closing(create_chat_model(service.settings())) as model:
            asking = asyncio.create_task(model.ask([GO]))
            while not service.requests:
                await asyncio.sleep(0.01)
            asking.cancel()
            assert await asyncio.to_thread(service.requests[0].abandoned.wait, 20)


async def test_a_malformed_call_goes_back_as_valid_json():
    with ModelService([Call("look", "{oops"), "Sorry."]) as service:
        async with closing(create_chat_model(service.settings())) as model:
            turn = (await model.ask([GO])).message
            await model.ask([GO, turn, Message("tool", "No.", answers=turn.calls[0].id)])
    [call] = service.requests[1].body["messages"][1]["tool_calls"]
    assert turn.calls[0].arguments == "{oops"
    assert json.loads(call["function"]["arguments"]) == {"malformed": "{oops"}


def test_says_when_no_chat_model_is_chosen():
    with pytest.raises(ModelError, match="No chat model is chosen"):
        create_chat_model(Settings())


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_thoughts_go_back_under_the_name_that_they_came_with(field):
    deltas = ({field: "Let me "}, {field: "think."}, {"content": "Hm."})
    thinking = Raw("".join(f"data: {json.dumps({'choices': [{'delta': d}]})}\n\n" for d in deltas))
    with ModelService([thinking]) as service:
        async with closing(create_chat_model(service.settings())) as model:
            await model.ask([GO, (await model.ask([GO])).message, GO])
    sent = service.requests[1].body["messages"][1]
    assert sent == {"role": "assistant", "content": "Hm.", field: "Let me think."}
