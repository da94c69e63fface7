"""What the work broke, and its repairs, as any editor gets them."""

from contextlib import asynccontextmanager

from tests.support.gate import commit_all
from tests.support.lsp_client import editor
from tests.support.projects import python_project, write_files

STATE = "aiLsp/nextEdits"
FILES = {
    "shop.py": "def total(n):\n    return n\n",
    "till.py": "import shop\n\nprint('😀', shop.total(1), old_error)\n",
    "twice.py": "import shop\n\nshop.total(1)\n",
}


@asynccontextmanager
async def opened(root):
    answers = {"workspace/applyEdit": {"applied": True}}
    async with editor(root, {"gateOnly": True}, answers=answers) as client:
        client.edit("shop.py", FILES["shop.py"])
        await client.request("aiLsp/statistics")  # By now it has read the file from the disk.
        yield client


async def after(client, name, text, **wanted):
    """Edits a buffer, and waits for a state with these counts."""
    client.received.clear()
    client.edit(name, text)
    return await client.until(STATE, lambda state: wanted.items() <= state.items())


async def quick_fixes(client, name, line):
    place = {"line": line, "character": 0}
    asked = {"range": {"start": place, "end": place}, "context": {"diagnostics": []}}
    document = {"textDocument": {"uri": client.uri(name)}}
    return await client.request("textDocument/codeAction", document | asked)


async def test_an_unsaved_rename_gives_errors_with_their_cause_and_quick_fixes(tmp_path):
    async with opened(commit_all(python_project(tmp_path, FILES))) as client:
        await after(client, "shop.py", "def price(n):\n    return n\n", errors=2, edits=2)
        published = {it["uri"]: it for it in client.sent("textDocument/publishDiagnostics")}
        (error,) = published[client.uri("till.py")]["diagnostics"]
        cause = error["relatedInformation"][0]["location"]
        assert (cause["uri"], cause["range"]["start"]["character"]) == (client.uri("shop.py"), 4)
        (section,) = await client.request("aiLsp/verdictRows")
        assert [row["label"] for row in section["children"][0]["children"]] == [
            "till.py:3",
            "twice.py:3",
        ]

        client.edit("till.py", FILES["till.py"])
        (fix,) = await quick_fixes(client, "till.py", 2)
        assert fix["title"] == "Replace total with price: `total` is now `price`."
        (change,) = fix["edit"]["documentChanges"]
        assert change["edits"][0]["range"]["start"] == {"line": 2, "character": 17}
        assert change["textDocument"]["version"] is not None

        # Once its file has changed, a suggestion is gone until it has been checked again.
        await client.request("aiLsp/reviewRepairs")
        client.edit("till.py", "\n" + FILES["till.py"])
        assert await quick_fixes(client, "till.py", 3) == []
        refusal = await client.send("aiLsp/applyRepairs")[1]
        assert "till.py has changed" in refusal["error"]["message"]


async def test_a_second_rename_is_followed_though_no_commit_knows_the_first(tmp_path):
    async with opened(commit_all(python_project(tmp_path, FILES))) as client:
        await after(client, "shop.py", "def price(n):\n    return n\n", edits=2)
        await after(client, "till.py", FILES["till.py"].replace("total", "price"), edits=1)
        await after(client, "twice.py", FILES["twice.py"].replace("total", "price"), errors=0)
        state = await after(client, "shop.py", "def cost(n):\n    return n\n", edits=2)
        assert state["next"]["reason"] == "`price` is now `cost`."


async def test_outside_git_the_base_is_the_file_as_it_was_opened(tmp_path):
    async with opened(python_project(tmp_path, FILES)) as client:
        write_files(tmp_path, {"shop.py": (renamed := "def price(n):\n    return n\n")})
        await after(client, "shop.py", renamed, errors=2, edits=2)
        state = await after(client, "shop.py", "def price(n\n    return n\n", errors=1)
        assert state["edits"] == 0
