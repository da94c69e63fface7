NOTEBOOK = "jupyter-notebook"
CODE, MARKUP = 2, 1


def cell_uri(editor, number):
    return editor.uri("sales.ipynb").replace("file:", "vscode-notebook-cell:") + f"#{number}"


def open_notebook(editor, cells):
    uris = [cell_uri(editor, number) for number in range(len(cells))]
    notebook = {
        "uri": editor.uri("sales.ipynb"),
        "notebookType": NOTEBOOK,
        "version": 1,
        "cells": [
            {"kind": CODE if language == "python" else MARKUP, "document": uri}
            for uri, (language, _) in zip(uris, cells, strict=True)
        ],
    }
    documents = [
        {"uri": uri, "languageId": language, "version": 1, "text": text}
        for uri, (language, text) in zip(uris, cells, strict=True)
    ]
    editor.notify(
        "notebookDocument/didOpen", {"notebookDocument": notebook, "cellTextDocuments": documents}
    )


async def suggestions(editor, number, character):
    params = editor.completion_params("sales.ipynb", {"line": 0, "character": character})
    params["textDocument"]["uri"] = cell_uri(editor, number)
    items = (await editor.request("textDocument/inlineCompletion", params))["items"]
    return [item["insertText"] for item in items]


async def test_a_cell_sees_the_cells_above_it_and_follows_their_order(scripted_editor):
    cells = [
        ("python", "%pip install tea\nfiles = !ls\nprices = [1.5]"),
        ("markdown", "Some *prose*."),
        ("python", "%%bash\nif true; then echo; fi"),
        ("python", "total = "),
        ("python", "below = 1"),
    ]
    async with scripted_editor(["sum(prices) + len(files)"]) as editor:
        open_notebook(editor, cells)
        assert await suggestions(editor, 3, 8) == ["sum(prices) + len(files)"]
        prompt = editor.service.requests[0].prompt
        assert "prices = [1.5]" in prompt
        assert not any(text in prompt for text in ("prose", "%pip", "echo", "below"))

        removal = {
            "array": {"start": 0, "deleteCount": 1},
            "didClose": [{"uri": cell_uri(editor, 0)}],
        }
        notebook = {"uri": editor.uri("sales.ipynb"), "version": 2}
        editor.notify(
            "notebookDocument/didChange",
            {"notebookDocument": notebook, "change": {"cells": {"structure": removal}}},
        )
        assert await suggestions(editor, 3, 8) == []
        assert editor.status["state"] == "HOLD"
        assert "prices" in editor.status["reason"]
        assert "line 1)" in editor.status["reason"]
        assert "\nsales.ipynb:cell 3:1:13:" in (await editor.request("aiLsp/lastHeld"))["report"]


async def test_an_excluded_notebook_reaches_no_model(scripted_editor):
    async with scripted_editor(["1"], exclude=["*.ipynb"]) as editor:
        open_notebook(editor, [("python", "total = ")])
        assert await suggestions(editor, 0, 8) == []
        assert not editor.service.requests
