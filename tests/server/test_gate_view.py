import asyncio
import json
import os

from ai_lsp.system.folders import data_folder, name_for
from tests.support.command import ai_lsp
from tests.support.copies import repository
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


async def test_only_what_changed_since_the_last_commit_holds_a_file(scripted_editor):
    old = "from shop import price\n\nprint(price(missing))\n"
    async with scripted_editor([""], exclude=["private.py"]) as editor:
        repository(editor.root, FILES | {"old.py": old, "private.py": old, ".gitignore": "lib/"})
        write_files(editor.root, {"lib/vendored.py": old, "new.py": old, ".env": "A=1"})

        async def state(name, text):
            editor.edit(name, text)
            active = {"uri": editor.uri(name), "position": {"line": 0, "character": 0}}
            editor.notify("aiLsp/activeDocument", active)
            await editor.request("aiLsp/statistics")
            editor.received.clear()
            status = await editor.until("aiLsp/status", lambda it: it["subject"] == "file")
            return f"{status['state']}: {status['reason']}"

        untouched = "PASS: 0 new errors since the last commit. Not counted: 1 older finding."
        assert untouched in await state("old.py", old)
        assert untouched in await state("private.py", "\n" + old)
        assert "PASS: 0 new errors since it was opened" in await state("lib/vendored.py", old)
        assert (await state(".env", "A=1")).startswith("UNCHECKED")
        assert (await state("new.py", old)).startswith("HOLD")
        added = await state("old.py", "print(missing)\n" + old)
        assert added.startswith("HOLD: 1 new error since the last commit.\nLine 1:")

        editor.notify("aiLsp/activeDocument", {"uri": "", "position": {"line": 0, "character": 0}})
        editor.edit("till.py", FILES["till.py"])
        await editor.request("aiLsp/statistics")
        assert editor.status["state"] == "idle"


async def test_the_strict_policy_holds_a_file_for_its_old_errors(scripted_editor):
    async with scripted_editor([""], policy="strict") as editor:
        repository(editor.root, {"old.py": "print(missing)\n"})
        editor.edit("old.py", "print(missing)\n")
        assert "missing" in (await editor.until("aiLsp/status", about("file", "HOLD")))["reason"]


async def judged(editor, name, text):
    """Has another process judge a proposed text. Returns its verdict, once the editor knows it."""
    write_files(editor.root, {"new.txt": text})
    await editor.request("aiLsp/verdictRows")
    editor.received.clear()
    command = ("gate", name, "--proposed", "new.txt", "--json")
    result = await asyncio.to_thread(ai_lsp, *command, cwd=editor.root)
    await editor.until("aiLsp/verdictsChanged")
    return json.loads(result.stdout)["verdict"]


async def test_a_held_edit_is_seen_before_it_is_let_through_and_stays_marked(scripted_editor):
    broken = "if True:\n    from shop import price\nprint(undefined)\n"
    async with scripted_editor([""]) as editor:
        write_files(editor.root, FILES)
        assert await judged(editor, "till.py", broken) == "HOLD"
        assert about("agent", "HOLD")(editor.status)
        assert not editor.sent("aiLsp/personNeeded")
        [row] = await editor.request("aiLsp/verdictRows")
        assert row["label"] == "HOLD till.py"
        assert row["description"].startswith("+3 -3")

        review = await editor.request("aiLsp/heldEdit", row["edit"])
        [change] = review["changes"]
        assert (change["before"], change["after"]) == (FILES["till.py"], broken)
        assert [mark["line"] for mark in change["marks"]] == [3]
        assert "indentation changes at line 2" in review["evidence"]

        await editor.request("aiLsp/approve", row["edit"])
        assert editor.status["subject"] != "agent"
        assert await judged(editor, "till.py", broken) == "PASS"
        passed, held = await editor.request("aiLsp/verdictRows")
        assert (passed["label"], held["label"]) == ("LET THROUGH till.py", "APPROVED till.py")
        assert "undefined" in passed["children"][-1]["description"]
        assert (await editor.request("aiLsp/heldEdit", row["edit"]))["action"] is None


async def test_a_secret_asks_for_a_person_and_an_expired_edit_cannot_be_approved(scripted_editor):
    async with scripted_editor([""], exclude=["till.py"]) as editor:
        write_files(editor.root, FILES)
        assert await judged(editor, ".env", "TOKEN=planted\n") == "HOLD"
        [asked] = editor.sent("aiLsp/personNeeded")
        assert ".env" in asked["message"]
        # The command line does not know this editor's exclusions.
        assert await judged(editor, "till.py", "print(planted)\n") == "HOLD"
        for row in await editor.request("aiLsp/verdictRows"):
            review = await editor.request("aiLsp/heldEdit", row["edit"])
            assert (review["changes"], review["action"]) == ([], "approve")
            assert "secret or excluded" in review["evidence"]

        [kept] = (data_folder() / "gate/held").glob(
            f"{name_for(editor.root)}-{asked['edit']['id']}*"
        )
        os.utime(kept, (0, 0))
        assert "not kept" in (await editor.request("aiLsp/heldEdit", asked["edit"]))["evidence"]
        assert "error" in await editor.send("aiLsp/approve", asked["edit"])[1]
