import asyncio

from tests.support.lsp_client import INVOKED
from tests.support.lsp_client import editor as start_editor
from tests.support.model_service import Raw, Stall
from tests.support.projects import python_project

SHOUT = "def shout(text: str) -> str:\n    return text.$0\n"
SHOUTED = SHOUT.replace("$0", "upper()")


async def test_a_good_suggestion_is_shown_and_an_invented_one_is_held(scripted_editor):
    async with scripted_editor(["upper()", "make_loud()"]) as editor:
        assert editor.initialized["capabilities"]["positionEncoding"] == "utf-16"
        assert await editor.complete("a.py", SHOUT) == SHOUTED
        assert editor.status["state"] == "PASS"
        assert "scripted" in editor.status["model"]

        assert await editor.complete("b.py", "\n" + SHOUT) is None
        assert editor.status["state"] == "HOLD"
        assert "make_loud" in editor.status["reason"]
        report = (await editor.request("aiLsp/lastHeld"))["report"]
        assert "b.py:3:" in report
        assert "return text.make_loud()" in report


async def test_files_as_people_save_them_give_the_clean_result(scripted_editor):
    forms = {
        "emoji.py": "def f(text: str) -> str:\n    return '😀語' + text.$0\n",
        "crlf.py": SHOUT.replace("\n", "\r\n"),
        "bom.py": "\ufeff" + SHOUT,
        "tabs.py": SHOUT.replace("    ", "\t"),
        "form feed/a b.py": "\f\n" + SHOUT,
        "untitled:Untitled-1": SHOUT,
    }
    async with scripted_editor(["upper()"]) as editor:
        for name, text in forms.items():
            assert await editor.complete(name, text, "python") == text.replace("$0", "upper()")
            assert editor.status["state"] == "PASS", name


async def test_a_block_keeps_the_files_line_ends_and_loses_its_failing_lines(scripted_editor):
    source = "export function f(a: string) {\r\n  $0\r\n}\r\n"
    async with scripted_editor(["const b = a.trim();\n  let c = b;\n  return c.nope();"]) as editor:
        kept = "const b = a.trim();\r\n  let c = b;"
        assert await editor.complete("a.ts", source) == source.replace("$0", kept)


async def test_edits_by_range_are_followed(scripted_editor):
    async with scripted_editor(["upper()"]) as editor:
        editor.edit("a.py", "\f# 😀\u2028\nname = '😀'\n")
        end = {"line": 1, "character": 11}
        change = {"range": {"start": end, "end": end}, "text": "; name."}
        document = {"uri": editor.uri("a.py"), "version": 9}
        editor.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
        )
        assert await editor.items("a.py", {"line": 1, "character": 18})
        assert editor.service.requests[0].prompt.endswith("\nname = '😀'; name.")


async def test_other_unsaved_buffers_count(scripted_editor):
    use = "import shop\n\nshop.$0\n"
    async with scripted_editor(["refund()"]) as editor:
        (editor.root / "shop.py").write_text("")
        editor.edit("shop.py", "def refund() -> None: ...\n")
        assert await editor.complete("a.py", use) == use.replace("$0", "refund()")
        editor.close("shop.py")
        assert await editor.complete("a.py", use) is None


async def test_an_item_extends_the_selected_entry_of_the_suggest_list(scripted_editor):
    async with scripted_editor(["()"]) as editor:
        cursor = editor.edit("a.py", SHOUT.replace("$0", "up$0"))
        word = {"start": {**cursor, "character": cursor["character"] - 2}, "end": cursor}
        selected = {"range": word, "text": "upper"}
        [item] = await editor.items("a.py", cursor, selectedCompletionInfo=selected)
        assert (item["range"], item["insertText"]) == (word, "upper()")


async def test_every_silence_has_its_reason_and_asks_no_model(scripted_editor):
    silences = {
        ".env": ("TOKEN=$0", "secrets"),
        "large.py": ("x = 1\n" * 400_000 + "$0", "2 MB"),
        "wide.py": ("#" * 20_001 + "\n$0", "20,000"),
        "a.go": ("package $0", "paused for this language"),
    }
    async with scripted_editor(["x"], pausedLanguages=["go"]) as editor:
        for name, (text, reason) in silences.items():
            assert await editor.complete(name, text) is None
            assert reason in editor.status["reason"]
        settings = {**editor.settings, "enabled": False}
        editor.notify("workspace/didChangeConfiguration", {"settings": {"settings": settings}})
        assert await editor.complete("a.py", SHOUT) is None
        assert editor.status["state"] == "off"
        assert not editor.service.requests


async def test_manual_trigger_waits_to_be_asked(scripted_editor):
    async with scripted_editor(["upper()"], trigger="manual") as editor:
        assert await editor.complete("a.py", SHOUT) is None
        assert await editor.complete("a.py", SHOUT, trigger=INVOKED) == SHOUTED


async def test_a_failing_model_gives_its_cause_and_is_no_held_suggestion(scripted_editor):
    replies = ["make_loud()", Raw('{"error": {"message": "out of memory"}}', 500)]
    async with scripted_editor(replies) as editor:
        assert await editor.complete("a.py", SHOUT) is None
        assert await editor.complete("b.py", "\n" + SHOUT) is None
        assert editor.status["state"] == "error"
        assert "out of memory" in editor.status["reason"]
        assert "make_loud" in (await editor.request("aiLsp/lastHeld"))["report"]
        report = (await editor.request("aiLsp/statistics"))["report"]
        assert "Held: 1\n" in report
        assert "Failed: 1\n" in report


async def test_a_missing_key_is_told_once_and_names_the_picker(scripted_editor):
    async with scripted_editor([Raw("", 401)]) as editor:
        for name in ("a.py", "b.py"):
            assert await editor.complete(name, SHOUT) is None
        [told] = editor.sent("window/showMessage")
        assert "needs a key, and none is set" in told["message"]
        assert '"Choose a model"' in told["message"]


async def test_a_verdict_leaves_with_its_suggestion(scripted_editor):
    async with scripted_editor(["upper()"]) as editor:
        for leave in (lambda: editor.notify("aiLsp/cursorMoved"), lambda: editor.edit("a.py", "")):
            assert await editor.complete("a.py", SHOUT) == SHOUTED
            leave()
            await editor.request("aiLsp/statistics")
            assert editor.status["state"] == "idle"


async def test_several_cursors_get_no_suggestion(scripted_editor):
    async with scripted_editor(["upper()"]) as editor:
        editor.notify("aiLsp/cursorCount", {"count": 2})
        assert await editor.complete("a.py", SHOUT) is None
        assert "several cursors" in editor.status["reason"]
        editor.notify("aiLsp/cursorCount", {"count": 1})
        assert await editor.complete("a.py", SHOUT) == SHOUTED


async def test_a_hold_says_that_the_suggest_list_chose_the_word(scripted_editor):
    async with scripted_editor(["_everything()"]) as editor:
        cursor = editor.edit("untitled:Untitled-1", SHOUT.replace("$0", "up$0"), "python")
        word = {"start": {**cursor, "character": cursor["character"] - 2}, "end": cursor}
        selected = {"range": word, "text": "upper"}
        assert not await editor.items(
            "untitled:Untitled-1", cursor, selectedCompletionInfo=selected
        )
        assert editor.status["reason"].startswith("The suggest list has `upper` selected")
        assert "\nUntitled-1:2:" in (await editor.request("aiLsp/lastHeld"))["report"]


async def test_a_suggestion_that_is_accepted_again_after_undo_is_shown_again(scripted_editor):
    async with scripted_editor(["upper()"]) as editor:
        for _ in range(2):
            [item] = await editor.items("a.py", editor.edit("a.py", SHOUT))
            command = {key: item["command"][key] for key in ("command", "arguments")}
            editor.edit("a.py", SHOUTED)
            await editor.request("workspace/executeCommand", command)
        assert "Accepted: 2 (100%)" in (await editor.request("aiLsp/statistics"))["report"]


async def test_cancelling_stops_the_model(scripted_editor):
    async with scripted_editor([Stall("up")]) as editor:
        params = editor.completion_params("a.py", editor.edit("a.py", SHOUT))
        request_id, response = editor.send("textDocument/inlineCompletion", params)
        while not editor.service.requests:
            await asyncio.sleep(0.05)
        editor.notify("$/cancelRequest", {"id": request_id})
        assert (await response)["error"]["code"] == -32800
        assert await asyncio.to_thread(editor.service.requests[0].abandoned.wait, 20)


async def test_accepting_is_counted(scripted_editor):
    async with scripted_editor(["1.5", "nope()"]) as editor:
        [item] = await editor.items("a.py", editor.edit("a.py", "x = $0\n"))
        command = {key: item["command"][key] for key in ("command", "arguments")}
        await editor.request("workspace/executeCommand", command)

        assert await editor.complete("b.py", SHOUT) is None
        report = (await editor.request("aiLsp/statistics"))["report"]
        for line in ("Shown: 1", "Accepted: 1", "Held: 1", "ty missing-attribute", "model: "):
            assert line in report


async def test_asking_gives_several_items_to_cycle_through(scripted_editor):
    async with scripted_editor(["upper()", "lower()", "upper()"]) as editor:
        items = await editor.items("a.py", editor.edit("a.py", SHOUT), INVOKED)
        assert [item["insertText"] for item in items] == ["upper()", "lower()"]


async def test_the_draft_serves_while_the_model_is_missing(tmp_path):
    body = "    folder = os.path.dirname(path)\n    name = os.path.basename(path)\n"
    source = f"import os\ndef a(path):\n{body}def b(path):\n{body}"
    # A home without a model, where the question about downloading stays unanswered.
    empty_home = {"AI_LSP_HOME": str(tmp_path / "home")}
    async with start_editor(python_project(tmp_path / "project"), env=empty_home) as editor:
        begun = source.removesuffix("os.path.basename(path)\n") + "$0\n"
        assert await editor.complete("a.py", begun) == source
        assert await editor.complete("b.py", SHOUT) is None
        assert "not downloaded" in editor.status["reason"]


async def test_an_excluded_folder_reaches_no_model_though_it_is_a_link(scripted_editor, tmp_path):
    async with scripted_editor(["upper()"], exclude=["clients/"]) as editor:
        (editor.root / "clients").symlink_to(python_project(tmp_path / "elsewhere"))
        assert await editor.complete("clients/a.py", SHOUT) is None
        assert "exclude" in editor.status["reason"]
        assert not editor.service.requests
