from tests.support.copies import repository
from tests.support.isolation import real_isolation
from tests.support.model_service import Call

FILES = {"shop.py": "PRICE = 1\n", "till.py": "from shop import COST\n\nprint(COST)\n"}
SCRIPT = [
    Call("edit", path="shop.py", old="PRICE = 1", new="PRICE = COST = 1"),
    Call("finish", completion_status="complete", summary="Add COST."),
]


async def test_a_tasks_change_names_files_as_the_editor_does(scripted_editor):
    real_isolation()
    async with scripted_editor(SCRIPT) as editor:
        repository(editor.root, FILES)
        chat = {"taskProvider": "openai-compatible", "taskBaseUrl": editor.service.url}
        options = {"settings": {**chat, "taskModel": "scripted", "enabled": False}}
        editor.notify("workspace/didChangeConfiguration", {"settings": options})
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
