import pytest

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.chat import Message
from ai_lsp.models.providers import create_chat_model
from ai_lsp.models.services.endpoint import Endpoint, key_slot
from ai_lsp.models.services.table import PROVIDERS
from ai_lsp.system.closing import closing
from tests.support.asking import GO, LOOK, infill
from tests.support.hosted_services import HOSTED, KEY, HostedService
from tests.support.model_service import ModelService, Raw

VARIABLES = {name for facts in PROVIDERS.values() for name in facts.key_variables}


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=HOSTED)
def service(request):
    with HostedService(request.param) as service:
        service.keys = {key_slot(service.provider, service.address): KEY}
        yield service


async def test_ghost_text_keeps_the_rules_and_shows_both_sides(service):
    assert await infill(service.settings(), keys=service.keys) == "ce * 2"
    [request] = service.requests
    assert "total = pri" in request.prompt
    assert "print(total)" in request.body.get("suffix", request.prompt)


async def test_a_round_of_tool_calls_keeps_the_rules(service):
    async with closing(create_chat_model(service.settings(), service.keys)) as model:
        turn = (await model.ask([GO], [LOOK])).message
        assert [call.arguments for call in turn.calls] == ['{"at": 0}', '{"at": 1}']
        answers = [Message("tool", "Seen.", answers=call.id) for call in turn.calls]
        note = Message("user", "Gather evidence.")
        assert (await model.ask([GO, turn, *answers, note], [LOOK])).message.text == "Done."
        assert note.text in service.requests[-1].prompt
        assert model.is_remote


async def test_a_wrong_key_is_named_but_not_quoted(service):
    keys = dict.fromkeys(service.keys, "wrong-key-9876")
    with pytest.raises(ModelError, match="refused the key") as raised:
        await infill(service.settings(), keys=keys)
    assert "wrong-key" not in str(raised.value)


async def test_an_unknown_model_is_named(service):
    with pytest.raises(ModelError, match="does not know this model"):
        await infill(service.settings(model="nope"), keys=service.keys)


async def test_each_provider_takes_only_its_own_variable(service, monkeypatch):
    own = PROVIDERS[service.provider].key_variables
    for name in VARIABLES:
        monkeypatch.setenv(name, KEY if name in own else "foreign")
    assert await infill(service.settings()) == "ce * 2"
    assert "foreign" not in str(service.requests)


async def test_a_key_follows_neither_a_redirect_nor_a_changed_address():
    with ModelService(["ce"]) as other:
        moved = Raw("", 307, {"Location": f"{other.url}/completions"})
        with ModelService([moved]) as service:
            keys = {key_slot("openai-compatible", service.url): KEY}
            with pytest.raises(ModelError, match="redirects"):
                await infill(service.settings(), keys=keys)
        assert other.requests == []
        await infill(other.settings(), keys=keys)
    assert KEY in str(service.requests)
    assert KEY not in str(other.requests)


def test_a_variable_does_not_follow_its_provider_to_another_hosted_service(monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    assert Endpoint("deepseek", "").key() == KEY
    assert Endpoint("deepseek", PROVIDERS["openai"].address).key() == ""


def test_keys_are_read_when_they_are_needed():
    keys = {}
    endpoint = Endpoint("gemini", "", keys=keys)
    with pytest.raises(ModelError, match=r"needs a key.*GEMINI_API_KEY"):
        endpoint.key()
    keys[key_slot("gemini", PROVIDERS["gemini"].address)] = f" {KEY}\n"
    assert endpoint.key() == KEY


@pytest.mark.parametrize(
    ("address", "model", "is_remote"),
    [
        ("", "qwen", False),
        ("http://[::1]:1", "qwen", False),
        ("http://gpu.example", "qwen", True),
        ("", "gpt-oss:120b-cloud", True),
    ],
)
def test_knows_when_code_leaves_the_machine(address, model, is_remote):
    assert Endpoint("ollama", address, model).is_remote is is_remote
