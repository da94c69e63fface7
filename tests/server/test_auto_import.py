from tests.server.test_notebooks import cell_uri, open_notebook

SOURCE = '\ufeff"""Docs."""\r\nimport os\r\n\r\nx = {}$0\r\n'
IMPORTED = '\ufeff"""Docs."""\r\nimport math\r\nimport os\r\n\r\nx = {}\r\n'


async def asked_edits(editor):
    """The edits that the server has asked for since the last call."""
    await editor.request("aiLsp/statistics")  # Its answer comes after them.
    asked = editor.sent("workspace/applyEdit")
    editor.received.clear()
    return [edit for each in asked for edits in each["edit"]["changes"].values() for edit in edits]


async def writes(editor, text):
    """Writes after `x = `, and returns the file with its import, or None if it gets none."""
    editor.edit("a.py", SOURCE.format(text))
    edits = await asked_edits(editor)
    assert len(edits) <= 1
    items = [{"range": edit["range"], "insertText": edit["newText"]} for edit in edits]
    return editor.accepted("a.py", items[0]) if items else None


async def offered(editor, typed):
    [item] = await editor.items("a.py", editor.edit("a.py", SOURCE.format(typed)))
    assert "import math" in editor.status["reason"]
    return item["insertText"]


async def test_the_import_comes_once_however_the_suggestion_is_taken(scripted_editor):
    async with scripted_editor(["math.pi"]) as editor:
        editor.answers["workspace/applyEdit"] = {"applied": True}
        assert await offered(editor, "") == "math.pi"
        assert await writes(editor, "math.pi") == IMPORTED.format("math.pi")
        assert await writes(editor, "math.pi ") is None

        # After an Undo, the editor may show it again without asking.
        assert await writes(editor, "") is None
        assert await writes(editor, "math") is None
        assert await offered(editor, "math") == ".pi"
        assert await writes(editor, "math.pi") == IMPORTED.format("math.pi")

        assert await writes(editor, "") is None
        for length in range(len("math.pi")):
            assert await writes(editor, "math.pi"[:length]) is None
            assert await offered(editor, "math.pi"[:length]) == "math.pi"[length:]
        assert await writes(editor, "math.pi") == IMPORTED.format("math.pi")

        # Other editors undo the import by itself, and it must then stay away.
        editor.edit("a.py", IMPORTED.format("math.pi"))
        assert await writes(editor, "math.pi") is None


async def test_leaving_a_suggestion_brings_the_import_only_if_its_name_stays(scripted_editor):
    async with scripted_editor(["math.pi"]) as editor:
        editor.answers["workspace/applyEdit"] = {"applied": True}
        await offered(editor, "")
        for text in ("math", "maths", "math", "math."):
            assert await writes(editor, text) is None
        assert await writes(editor, "math.t") == IMPORTED.format("math.t")
        assert await writes(editor, "math.ta") is None


async def test_a_cells_import_goes_below_its_magic(scripted_editor):
    async with scripted_editor(["math.pi"]) as editor:
        editor.answers["workspace/applyEdit"] = {"applied": True}
        open_notebook(editor, [("python", "import os"), ("python", "%%time\nx = ")])
        cell, cursor = {"uri": cell_uri(editor, 1), "version": 2}, {"line": 1, "character": 4}
        params = editor.completion_params("sales.ipynb", cursor) | {"textDocument": cell}
        [item] = (await editor.request("textDocument/inlineCompletion", params))["items"]

        changes = [{"range": item["range"], "text": item["insertText"]}]
        editor.notify(
            "notebookDocument/didChange",
            {
                "notebookDocument": {"uri": editor.uri("sales.ipynb"), "version": 2},
                "change": {"cells": {"textContent": [{"document": cell, "changes": changes}]}},
            },
        )

        [edit] = await asked_edits(editor)
        assert edit["newText"] == "import math\n"
        assert edit["range"]["start"] == {"line": 1, "character": 0}
