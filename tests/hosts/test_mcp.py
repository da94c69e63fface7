"""`ai-lsp mcp`, through the SDK's own client."""

import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.journal import Journal
from ai_lsp.settings.editor_choices import remember_choices
from ai_lsp.settings.schema import Settings
from tests.support.hooks import BROKEN, MENDED, NEW_CALL, NEW_SIGNATURE, SHOP, shop


def connected(root, **options):
    arguments = ["-I", "-m", "ai_lsp", "mcp"]
    return Client(
        StdioServerParameters(command=sys.executable, args=arguments, cwd=root, env=os.environ),
        **options,
    )


def edit(path, texts):
    return {"path": path, "old": texts[0], "new": texts[1]}


async def verdict(client, tool, arguments=None):
    result = await client.call_tool(tool, arguments or {})
    assert not result.is_error, result.content
    assert result.content[0].text.startswith(result.structured_content["verdict"])
    return result.structured_content["verdict"]


async def test_probe_check_apply_and_verify(tmp_path):
    saved = "\ufeff" + SHOP["prices.py"].replace("\n", "\r\n")
    root = shop(tmp_path, {"prices.py": saved})
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run(["git", *identity, *command], cwd=root, check=True, capture_output=True)

    async with connected(root) as client:
        tools = (await client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
            "probe": True,
            "check_edit": True,
            "apply_edit": False,
            "next": False,
            "verify": True,
        }
        probe = await client.call_tool("probe", {"path": "prices.py", "line": 1, "column": 6})
        assert "cart.py:3: DUE = total(3)" in probe.content[0].text

        assert await verdict(client, "check_edit", edit("prices.py", MENDED)) == "PASS"
        assert await verdict(client, "apply_edit", edit("prices.py", BROKEN)) == "HOLD"
        assert (root / "prices.py").read_bytes() == saved.encode()
        assert Journal(root).entries()[0].caller.endswith("(MCP)")

        assert await verdict(client, "apply_edit", edit("prices.py", NEW_SIGNATURE)) == "PASS"
        assert (root / "prices.py").read_bytes() == saved.replace(*NEW_SIGNATURE).encode()
        assert await verdict(client, "verify") == "HOLD"
        assert await verdict(client, "apply_edit", edit("cart.py", NEW_CALL)) == "PASS"
        assert await verdict(client, "verify") == "PASS"

        new_file = {"path": "new/tool.py", "content": "print(str.nothing)\n"}
        assert await verdict(client, "apply_edit", new_file) == "HOLD"
        Approvals(root).grant(Journal(root).entries()[0].id)
        assert await verdict(client, "check_edit", new_file) == "PASS"
        assert await verdict(client, "apply_edit", new_file) == "PASS"
        assert (root / "new/tool.py").exists()


async def test_wrong_calls_name_their_cause_and_write_nothing(tmp_path):
    root = shop(tmp_path, {".env": "KEY=hunter2\n"})
    remember_choices([root], Settings(exclude=("cart.py",)))
    calls = [
        ("apply_edit", {"path": "../far.py", "content": ""}, "outside the workspace"),
        ("apply_edit", edit("prices.py", ("absent", "")), "is not in prices.py"),
        ("apply_edit", edit("prices.py", ("amount", "")), "2 times"),
        ("apply_edit", {"path": "prices.py"}, "either content"),
        ("apply_edit", {"path": ".", "content": ""}, "folder"),
        ("check_edit", edit(".env", ("KEY=h", "")), "secret"),
        ("probe", {"path": "prices.py", "line": 9, "column": 1}, "no line 9"),
        ("probe", {"path": "absent.py"}, "absent.py"),
        ("probe", {"path": ".env"}, "secrets"),
        ("probe", {"path": "cart.py"}, "exclude"),
        ("check_edit", edit("cart.py", NEW_CALL), "exclude"),
        ("verify", {}, "not in a git repository"),
    ]
    async with connected(root, mode="legacy") as client:
        for tool, arguments, cause in calls:
            result = await client.call_tool(tool, arguments)
            assert cause in result.content[0].text
            assert result.is_error
    assert (root / "prices.py").read_text() == SHOP["prices.py"]
    assert not (tmp_path / "far.py").exists()


async def test_a_whole_file_keeps_its_line_ends_and_a_read_only_one_stays(tmp_path):
    root = shop(tmp_path, {"notes.md": b"Old.\r\n"})
    (root / "prices.py").chmod(0o444)
    async with connected(root) as client:
        await verdict(client, "apply_edit", {"path": "notes.md", "content": "New.\nText.\n"})
        refused = await client.call_tool("apply_edit", edit("prices.py", MENDED))
    assert (root / "notes.md").read_bytes() == b"New.\r\nText.\r\n"
    assert "read-only" in refused.content[0].text
    assert (root / "prices.py").read_text() == SHOP["prices.py"]
