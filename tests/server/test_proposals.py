import pytest

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.services.endpoint import key_slot
from ai_lsp.server.model_choice import require_key
from ai_lsp.server.protocol import KEY_PROBLEM
from ai_lsp.settings.schema import Settings
from tests.support.copies import repository
from tests.support.isolation import real_isolation
from tests.support.model_service import Call, Raw
from tests.support.projects import write_files

FILES = {"shop.py": "PRICE = 1\n", "till.py": "from shop import COST\n\nprint(COST)\n"}
SCRIPT = [
    Call("edit", path="shop.py", old="PRICE = 1", new="PRICE = COST = 1"),
    Call("finish", completion_status="complete", summary="Add COST."),
]


async def test_a_tasks_change_names_files_as_the_editor_does(scripted_editor):
    real_isolation()
    async with scripted_editor(SCRIPT) as editor:
        repository(editor.root, FILES)
        use_for_tasks(editor)
        editor.answers["window/showMessageRequest"] = {"title": "Run without a sandbox"}  # Windows
        goal = "Fix this error in till.py:1:18: no member COST"
        task = {"goal": goal, "mode": "repair", "folder": str(editor.root)}
        proposal = await editor.request("aiLsp/runTask", task)
        assert [change["uri"] for change in proposal["changes"]] == [editor.uri("shop.py")], (
            proposal
        )

        editor.answers["workspace/applyEdit"] = {"applied": True}
        await editor.request("aiLsp/applyProposal")
        [step] = editor.sent("workspace/applyEdit")[0]["edit"]["documentChanges"]
        assert step["textDocument"]["uri"] == editor.uri("shop.py")


def use_for_tasks(editor, **settings):
    chat = {"taskProvider": "openai-compatible", "taskBaseUrl": editor.service.url}
    options = {"settings": {**chat, "taskModel": "scripted", "enabled": False, **settings}}
    editor.notify("workspace/didChangeConfiguration", {"settings": options})


async def test_a_rewrite_is_titled_by_what_was_checked(scripted_editor):
    files = {"shop.py": "PRICE = 1\n", "a.java": "package a\n"}
    files |= dict.fromkeys(["till.py", "bill.py"], "from shop import PRICE\n")
    rewrites = [
        ("shop.py", "PRICE = 2", "Checked change", "apply"),
        ("a.java", "package b", "Unchecked change", "apply"),
        ("shop.py", "COST = 1", "Change that breaks 2 places", "apply"),
        ("shop.py", "PRICE = missing", "Held change", None),
    ]
    line = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 9}}
    async with scripted_editor([f"```\n{code}\n```" for _, code, _, _ in rewrites]) as editor:
        write_files(editor.root, files)
        use_for_tasks(editor)
        for name, _, title, action in rewrites:
            editor.edit(name, files[name])
            asked = {"uri": editor.uri(name), "range": line, "instruction": "Change it"}
            review = await editor.request("aiLsp/editSelection", asked)
            assert (review["title"], review["action"]) == (title, action)
            assert review["isSound"] == (title == "Checked change")


async def test_the_picker_learns_whether_the_key_or_the_model_is_wrong(scripted_editor):
    unknown = Raw('{"error": {"message": "Unknown model"}}', 404)
    async with scripted_editor([Raw("", 401), unknown]) as editor:
        service = {"provider": "openai-compatible", "baseUrl": editor.service.url}
        choice = {**service, "role": "task", "model": "gpt-nine"}
        error = (await editor.send("aiLsp/tryModel", choice)[1])["error"]
        assert error["code"] == KEY_PROBLEM
        error = (await editor.send("aiLsp/tryModel", choice)[1])["error"]
        assert error["code"] != KEY_PROBLEM
        assert "`gpt-nine`" in error["message"]


def test_a_hosted_service_without_a_key_is_refused_before_any_request(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(ModelError, match="needs a key"):
        require_key(Settings(provider="openai"), {})
    require_key(Settings(provider="openai"), {key_slot("openai", ""): "sk-planted"})
