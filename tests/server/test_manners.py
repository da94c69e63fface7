import asyncio

from tests.support.lsp_client import editor

RIVAL = {"rival": "GitHub Copilot"}
FILE_PASS = ("file", "PASS")


async def test_gate_only_mode_is_offered_beside_a_rival_and_needs_no_model(tmp_path):
    home = {"AI_LSP_HOME": str(tmp_path / "home")}
    async with editor(tmp_path, env=home, options=RIVAL) as client:
        question = await client.until("window/showMessageRequest")
        assert {"title": "Gate only"} in question["actions"]
    async with editor(tmp_path, {"gateOnly": True}, env=home, options=RIVAL) as client:
        assert "model" not in (await client.until("window/showMessageRequest"))["message"]
        assert await client.complete("a.py", "x = $0") is None
        assert "Gate-only" in client.status["reason"]


async def test_a_pass_does_not_vouch_for_a_rivals_text(scripted_editor):
    async with scripted_editor(["1", ""]) as client:
        options = {"settings": client.settings, **RIVAL}
        client.notify("workspace/didChangeConfiguration", {"settings": options})
        assert await client.complete("a.py", "x = $0\n")
        assert (client.status["subject"], client.status["quote"]) == ("own suggestion", "1")
        assert "GitHub Copilot are not checked" in client.status["reason"]

        assert await client.complete("a.py", "import os\n\ny = os$0\n") is None
        clean = await client.until("aiLsp/status", lambda it: "0 errors" in it["reason"])
        assert clean["state"] == "idle"
        client.notify("aiLsp/cursorMoved")
        await client.until("aiLsp/status", lambda it: (it["subject"], it["state"]) == FILE_PASS)


async def test_an_untrusted_workspace_gets_ghost_text_and_runs_nothing(scripted_editor):
    async with scripted_editor(["1"], pythonChecker="pyright") as client:
        planted, mark = client.root / ".venv/bin/python", client.root / "mark"
        planted.parent.mkdir(parents=True)
        planted.write_text(f"#!/bin/sh\ntouch '{mark}'\n")
        planted.chmod(0o755)
        (client.root / ".venv/pyvenv.cfg").write_text("home = /usr/bin\n")
        (client.root / ".venv/lib/python3.11/site-packages").mkdir(parents=True)
        options = {"settings": client.settings, "trusted": False}
        client.notify("workspace/didChangeConfiguration", {"settings": options})
        assert await client.complete("a.py", "x = $0\n") == "x = 1\n"
        assert not mark.exists()
        connection = {"host": "claude", "folder": str(client.root), "remove": False}
        refusal = await client.send("aiLsp/connect", connection)[1]
        assert "Trust this workspace" in refusal["error"]["message"]


async def test_the_status_says_for_what_code_leaves_the_machine(scripted_editor):
    async with scripted_editor(["1"]) as client:
        assert (await client.until("aiLsp/status"))["remote"] == []
        hosted = {**client.settings, "taskProvider": "deepseek", "taskBaseUrl": client.service.url}
        client.notify("workspace/didChangeConfiguration", {"settings": {"settings": hosted}})
        assert (await client.until("aiLsp/status", lambda it: it["remote"]))["remote"] == ["tasks"]


async def test_a_malformed_request_gets_an_error(scripted_editor):
    async with scripted_editor(["1"]) as client:
        whole = client.completion_params("a.py", {"line": 0, "character": 0})
        no_context = {key: value for key, value in whole.items() if key != "context"}
        for params in (no_context, whole | {"position": {"line": -1, "character": 0}}):
            _, reply = client.send("textDocument/inlineCompletion", params)
            assert (await asyncio.wait_for(reply, 30))["error"]["code"] == -32602
