import asyncio
import json
import socket

import pytest

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.base import InfillRequest, Piece
from ai_lsp.models.providers import create_model
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.models.services.infill import ServiceModel
from ai_lsp.settings.schema import Settings
from ai_lsp.system.backoff import Backoff
from tests.support.asking import infill
from tests.support.model_service import ModelService, Raw, Stall

REQUEST = InfillRequest("total = pri", "\nprint(total)\n", "python", "shop.py", 32)


async def say(model, request=REQUEST):
    return "".join([piece.text async for piece in model.stream(request)])


async def complete(settings, request=REQUEST):
    model = create_model(settings)
    try:
        return await say(model, request)
    finally:
        await model.close()


@pytest.mark.parametrize(
    "reply",
    [
        "ce * 2\n",
        Raw(json.dumps({"choices": [{"text": "ce * 2\n"}]}, indent=2)),
        Raw(json.dumps({"choices": [{"message": {"content": "ce * 2\n"}}]})),
        Raw(json.dumps({"choices": [{"message": {"content": [{"text": "ce * 2\n"}]}}]})),
        Raw(
            ': busy\r\n\r\ndata:{"choices":[{"delta":{"role":"assistant"}}]}\r\n\r\n'
            'data:{"choices":[{"delta":{"content":"ce * 2\\n"}}]}\r\n\r\ndata:{"choices":[]}\r\n'
        ),
    ],
)
async def test_reads_each_shape_of_reply(reply):
    with ModelService([reply]) as service:
        assert await complete(service.settings()) == "ce * 2\n"
    assert [request.prompt for request in service.requests] == ["total ="]


async def test_says_when_the_token_limit_ended_the_reply():
    with ModelService([Raw('{"choices": [{"text": "ce", "finish_reason": "length"}]}')]) as service:
        model = create_model(service.settings())
        pieces = [piece async for piece in model.stream(REQUEST)]
        await model.close()
    assert pieces == [Piece("ce"), Piece("", cut_short=True)]


async def test_a_line_separator_inside_a_reply_is_text():
    event = json.dumps({"choices": [{"text": "a\u2028b\x85"}]}, ensure_ascii=False)
    with ModelService([Raw(f"data: {event}\n\n")]) as service:
        assert await complete(service.settings()) == "a\u2028b\x85"


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/completions", "/v1/chat/completions"])
async def test_takes_an_address_as_people_paste_it(ending):
    with ModelService(["ce"]) as service:
        await complete(service.settings(base_url=service.address + ending))
    assert service.requests[0].path == "/v1/completions"


@pytest.mark.parametrize("address", ["", "localhost:8080", "http://", "http://[", "ftp://x"])
async def test_an_unusable_address_is_named(address):
    with pytest.raises(ModelError, match="needs a base URL"):
        await complete(Settings(provider="openai-compatible", base_url=address))


async def test_a_known_family_gets_its_template_and_markers_in_code_stay_text():
    request = InfillRequest("mark = '<|fim_middle|>{x}' + ", "\r\nend", "python", "a.py", 8)
    with ModelService(["'<\u200b|fim_middle|>'"]) as service:
        text = await complete(service.settings(model="Qwen2.5-Coder-7B"), request)
    assert service.requests[0].prompt == (
        "<|fim_prefix|>mark = '<\u200b|fim_middle|>{x}' +<|fim_suffix|>\nend<|fim_middle|>"
    )
    assert text == "'<|fim_middle|>'"


async def test_finds_and_remembers_that_a_service_only_chats():
    with ModelService(lambda request: "ce" if "chat" in request.path else Raw("", 404)) as service:
        model = create_model(service.settings())
        assert [await say(model), await say(model)] == ["ce", "ce"]
        await model.close()
    assert ["chat" in request.path for request in service.requests] == [False, True, True]
    assert "total = pri{{CURSOR}}\nprint(total)" in service.requests[-1].prompt


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            Raw('{"error": {"message": "Bad key hunter22"}}', 401),
            r"refused the key.*Bad key \*\*\*",
        ),
        (Raw('{"error": "slow down"}', 429), "limits the rate.*slow down"),
        (Raw("<html>Bad gateway</html>", 502), r"HTTP 502\): a web page"),
        (Raw("<html>Sign in</html>"), "other than a reply: a web page"),
        (Raw(""), "sent an empty reply"),
        (Raw('data: {"error": {"message": "out of memory"}}\n\n'), "an error: out of memory"),
        (Raw('{"error": "Pay up"}', 402), "no credit"),
        (Raw('{"error": {"message": "Over", "code": "insufficient_quota"}}', 429), "no credit"),
        (Raw('{"error": "model \'x\' not found"}', 404), "does not know this model"),
        (Raw('{"error": "The maximum context length is 9"}', 400), "prompt too long"),
        (Raw('{"status": "ok"}'), "other than a reply"),
        (Raw('{"choices": [{"finish_reason": "length"}]}'), "token limit before it wrote"),
        (Stall(), "gave no answer within 1 s"),
        (Stall("ce"), "did not finish within 1 s"),
    ],
)
async def test_a_failure_is_named_and_not_retried(reply, cause, monkeypatch):
    monkeypatch.setenv("AI_LSP_API_KEY", "hunter22")
    limit = 1 if isinstance(reply, Stall) else 30
    with ModelService([reply]) as service, pytest.raises(ModelError, match=cause):
        await complete(service.settings(model_timeout=limit))
    assert len(service.requests) <= 1


async def test_a_refused_connection_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ModelError, match="cannot be reached"):
            await complete(Settings(provider="openai-compatible", base_url=url))


async def test_a_failed_service_is_left_alone_for_a_while():
    now = 0
    with ModelService([Raw("", 500), "ce"]) as service:
        model = ServiceModel(
            Endpoint("openai-compatible", service.url), 30, Backoff(clock=lambda: now)
        )
        for message in ("HTTP 500", "HTTP 500.*next try is in 1 s"):
            with pytest.raises(ModelError, match=message):
                await say(model)
        assert len(service.requests) == 1
        now = 2
        assert await say(model) == "ce"
        await model.close()


@pytest.mark.parametrize("how", ["close", "cancel"])
async def test_leaving_closes_the_connection(how):
    with ModelService([Stall("ce")]) as service:
        model = create_model(service.settings())
        stream = model.stream(REQUEST)
        await anext(stream)
        if how == "close":
            await stream.aclose()
        else:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(stream), 0.05)
        assert await asyncio.to_thread(service.requests[0].abandoned.wait, 20)
        await model.close()


@pytest.mark.parametrize("key", ["", "ours"])
async def test_only_our_key_is_sent_and_no_proxy_stands_before_this_machine(key, monkeypatch):
    with ModelService(["ce"]) as service, ModelService(["proxied"]) as proxy:
        monkeypatch.setenv("AI_LSP_API_KEY", key)
        monkeypatch.setenv("HTTP_PROXY", proxy.address)
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "foreign")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: foreign\nAuthorization: foreign")
        assert await complete(service.settings()) == "ce"
    headers = service.requests[0].headers
    assert "foreign" not in str(headers)
    assert headers.get("authorization") == (f"Bearer {key}" if key else None)


async def test_warming_sends_nothing():
    with ModelService(["ce"]) as service:
        model = create_model(service.settings())
        await model.warm(REQUEST)
        await model.close()
    assert service.requests == []


@pytest.mark.parametrize(
    ("marked", "replies", "prompts", "text"),
    [
        ("x = pri", [" price * 2"], ["x ="], "ce * 2"),
        ("x = pri", ["ce * 2"], ["x ="], "ce * 2"),
        ("x = pri", [" total * 2", "ce"], ["x =", "x = pri"], "ce"),
        ("x = pri", [" pr", "ce"], ["x =", "x = pri"], "ce"),
        ("x.up", ["lower()", "per()"], ["x.", "x.up"], "per()"),
        ("x.up$0\ny.upper()", ["per()"], ["x."], "per()"),
        ("x.getUs", ["User()"], ["x.get"], "er()"),
        ("x = ", [" 5"], ["x ="], "5"),
        ("x = ", ["5"], ["x ="], "5"),
        ("x = pri", [""], ["x ="], ""),
        ("x.", ["upper()"], ["x."], "upper()"),
    ],
)
async def test_healing_never_contradicts_what_was_typed(marked, replies, prompts, text):
    with ModelService(replies) as service:
        assert await infill(service.settings(), marked) == text
    assert [request.prompt for request in service.requests] == prompts


async def test_llama_server_gets_its_own_infill():
    with ModelService([Raw('data: {"content": "ce", "stop": true}\n\n')]) as service:
        assert await infill(service.settings(provider="llama-server"), "x = pri$0\ny") == "ce"
    [request] = service.requests
    assert request.path == "/infill"
    assert (request.body["input_prefix"], request.body["input_suffix"]) == ("x = pri", "\ny")


async def test_ollama_never_gets_the_empty_suffix_that_would_make_it_chat():
    with ModelService([Raw('{"response": "c"}\n{"response": "e", "done": true}\n')]) as service:
        assert await infill(service.settings(provider="ollama"), "x = pri") == "ce"
    [request] = service.requests
    assert (request.path, request.body["suffix"]) == ("/api/generate", "\n")


@pytest.mark.parametrize(
    ("name", "card", "prompt"),
    [
        ("llama3.2", {"template": "<|user|>{{ .Prompt }}<|assistant|>"}, "x = {{CURSOR}}\ny"),
        ("qwen3.5", {"template": "{{ .Prompt }}", "capabilities": ["tools"]}, "x = {{CURSOR}}\ny"),
        ("llama3.2:3b-text", {"template": "{{ .Prompt }}", "capabilities": ["completion"]}, "x ="),
        ("deepseek-coder", {"template": "### {{ .Prompt }}"}, "\ny<｜fim▁end｜>"),
    ],
)
async def test_an_ollama_model_without_infill_is_asked_as_it_was_trained(name, card, prompt):
    def reply(request):
        if "suffix" in request.body:
            return Raw('{"error": "It does not support insert"}', 400)
        return Raw(json.dumps(card if request.path == "/api/show" else {"response": "5"}))

    request = InfillRequest("x = ", "\ny", "python", "a.py", 8)
    with ModelService(reply) as service:
        model = create_model(service.settings(provider="ollama", model=name))
        assert await say(model, request) == "5"
        asked = len(service.requests)
        assert await say(model, request) == "5"
        await model.close()
    [last] = service.requests[asked:]
    assert last.prompt.endswith(prompt)
    assert last.body.get("raw", False) == ("CURSOR" not in prompt)


async def test_the_pause_that_a_service_asks_for_is_kept():
    with ModelService([Raw("", 429, {"Retry-After": "500"})]) as service:
        model = create_model(service.settings())
        for message in ("limits the rate", r"next try is in [45]\d\d s"):
            with pytest.raises(ModelError, match=message):
                await say(model)
        await model.close()
