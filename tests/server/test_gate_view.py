import asyncio
import json

from tests.support.command import ai_lsp
from tests.support.projects import write_files

FILES = {
    "shop.py": "def price(item: str) -> int:\n    return len(item)\n",
    "till.py": "from shop import price\n\nprint(price('tea'))\n",
}


def about(subject, state):
    return lambda status: (status["subject"], status["state"]) == (subject, state)


async def test_the_status_follows_the_active_file(scripted_editor):
    async with scripted_editor([""]) as editor:
        write_files(editor.root, FILES)
        editor.edit("till.py", FILES["till.py"])
        await editor.until("aiLsp/status", about("file", "PASS"))
        editor.edit("shop.py", "")
        assert "price" in (await editor.until("aiLsp/status", about("file", "HOLD")))["reason"]


async def test_the_view_shows_the_symbol_and_its_callers(scripted_editor):
    async with scripted_editor([""]) as editor:
        write_files(editor.root, FILES)
        position = editor.edit("shop.py", FILES["shop.py"].replace("price", "pr$0ice"))
        cursor = {"uri": editor.uri("shop.py"), "position": position}
        symbol, callers = await editor.request("aiLsp/symbolRows", cursor)
        assert "item: str" in symbol["description"]
        links = [row["link"] for row in callers["children"]]
        assert {"uri": editor.uri("till.py"), "line": 3, "column": 7} in links


async def test_an_agents_hold_is_shown_and_can_be_let_through_once(scripted_editor):
    async with scripted_editor([""]) as editor:
        write_files(editor.root, FILES)
        (editor.root / "new.txt").write_text("print(undefined)\n")
        judge = ("gate", "till.py", "--proposed", "new.txt", "--json")

        async def verdict():
            result = await asyncio.to_thread(ai_lsp, *judge, cwd=editor.root)
            return json.loads(result.stdout)["verdict"]

        await editor.request("aiLsp/verdictRows")
        assert await verdict() == "HOLD"
        await editor.until("aiLsp/status", about("agent", "HOLD"))
        [section] = await editor.request("aiLsp/verdictRows")
        [row] = section["children"]
        assert row["label"] == "HOLD till.py"
        assert row["link"] == {"uri": editor.uri("till.py"), "line": 1, "column": 7}

        await editor.request("aiLsp/approve", row["held"])
        assert editor.status["subject"] != "agent"
        assert await verdict() == "PASS"
