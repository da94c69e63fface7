from contextlib import ExitStack

from ai_lsp.models.services.discovery import discover, list_models
from ai_lsp.models.services.endpoint import key_slot
from tests.support.model_service import ModelService, Raw


async def test_tells_model_servers_from_other_servers_and_sends_no_key(monkeypatch):
    monkeypatch.setenv("AI_LSP_API_KEY", "ours")
    replies = [
        Raw('{"data": [{"id": "a", "owned_by": "llamacpp"}]}'),
        Raw('{"data": [{"id": "b", "owned_by": "vllm"}]}'),
        Raw("", 401),
        Raw("<html>My shop</html>"),
        Raw('{"hello": "world"}'),
    ]
    with ExitStack() as stack:
        servers = [stack.enter_context(ModelService([reply])) for reply in replies]
        ports = {int(each.address.rpartition(":")[2]): "llama-server" for each in servers}
        found = await discover(ports)
    assert [(each.provider, each.base_url, each.models) for each in found] == [
        ("llama-server", servers[0].url, ("a",)),
        ("openai-compatible", servers[1].url, ("b",)),
        ("llama-server", servers[2].url, ()),
    ]
    assert not any("authorization" in each.requests[0].headers for each in servers)


async def test_lists_a_hosted_services_models_with_its_key():
    with ModelService([Raw('{"data": [{"id": "models/b"}, {"id": "models/a"}]}')]) as service:
        keys = {key_slot("gemini", service.url): "ours"}
        assert await list_models("gemini", service.url, keys) == ["a", "b"]
    assert service.requests[0].headers["authorization"] == "Bearer ours"
