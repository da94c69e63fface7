"""`ai-lsp next`, the MCP tool and the hook's note, as a user and an agent meet them."""

import json

from ai_lsp.gate.warm import WarmGate
from ai_lsp.hosts.events import Edit, HookEvent
from ai_lsp.system.closing import closing
from tests.hosts.test_handler import Agent
from tests.hosts.test_mcp import connected
from tests.support.command import ai_lsp
from tests.support.gate import commit_all
from tests.support.model_service import ModelService
from tests.support.projects import python_project, write_files

CALLER = "from prices import total\r\n\r\nprint('é', total(1))"
FILES = {
    "prices.py": "def total(n):\n    return n\n",
    "marked.py": CALLER.encode("utf-8-sig"),
    "old läden.py": f"# coding: latin-1\r\n{CALLER}".encode("latin-1"),
}
RENAMED = {"prices.py": "def price(n):\n    return n\n"}


def renamed_project(folder, files=FILES):
    return write_files(commit_all(python_project(folder, files)), RENAMED)


def callers(root):
    return [(root / name).read_bytes() for name in list(FILES)[1:]]


def test_apply_keeps_each_file_as_it_was_saved_and_writes_all_or_nothing(tmp_path):
    root = renamed_project(tmp_path)
    before = callers(root)
    assert json.loads(ai_lsp("next", "--json", cwd=root).stdout)["edits"][1] == {
        "path": "marked.py",
        "line": 3,
        "column": 12,
        "end_line": 3,
        "end_column": 17,
        "text": "price",
        "reason": "`total` is now `price`.",
        "mends_error": True,
    }

    (root / "old läden.py").chmod(0o444)
    refused = ai_lsp("next", "--apply", cwd=root)
    assert (refused.returncode, callers(root)) == (1, before)
    assert "old läden.py cannot be written" in refused.stderr

    (root / "old läden.py").chmod(0o644)
    assert "Applied: 2 repairs in 2 files." in ai_lsp("next", "--apply", cwd=root).stdout
    assert callers(root) == [each.replace(b"total", b"price") for each in before]


def test_apply_leaves_what_mends_no_error(tmp_path):
    root = commit_all(python_project(tmp_path, {"a.py": "print(1)\n" * 3}))
    write_files(root, {"a.py": "repr(1)\nrepr(1)\nprint(1)\n"})
    result = ai_lsp("next", "--apply", cwd=root)
    assert result.returncode == 0
    assert "  - print(1)\n  + repr(1)" in result.stdout
    assert (root / "a.py").read_text().endswith("print(1)\n")


def test_the_model_gets_what_is_left_and_the_gate_judges_it(tmp_path):
    files = dict.fromkeys(("a.py", "b.py", "c.py"), "from prices import total\n\ntotal(1)\n")
    settings = {"ai-lsp.toml": 'exclude = ["c.py"]\n', "prices.py": FILES["prices.py"]}
    root = commit_all(python_project(tmp_path, files | settings))
    write_files(root, {"prices.py": "def total(n, tax):\n    return n\n"})
    with ModelService(["total(1, 0)", "total(1, invented)"]) as service:
        flags = ("--provider", "openai-compatible", "--base-url", service.url, "--model", "m")
        edits = json.loads(ai_lsp("next", "--json", *flags, cwd=root).stdout)["edits"]
    assert [(each["path"], each["text"]) for each in edits] == [("a.py", ", 0")]
    assert len(service.requests) == 2


async def test_the_mcp_tool_lists_and_applies(tmp_path):
    root = renamed_project(tmp_path)
    async with connected(root) as client:
        assert len((await client.call_tool("next", {})).structured_content["edits"]) == 4
        await client.call_tool("next", {"apply": True})
        assert (await client.call_tool("next", {})).structured_content["edits"] == []
    assert all(b"price(1)" in each for each in callers(root))


async def test_a_hook_says_when_debts_can_be_repaired_mechanically(tmp_path):
    root = commit_all(python_project(tmp_path / "shop", FILES))
    async with closing(WarmGate(root)) as warm:
        agent = Agent(root, warm)

        async def advice(text):
            edit = Edit("write", "prices.py", text)
            await agent.tell(HookEvent.BEFORE_TOOL, edit)
            write_files(root, {"prices.py": text})
            return (await agent.tell(HookEvent.AFTER_TOOL, edit)).advice

        await agent.prompt()
        unknown_argument = await advice("def total(n, tax):\n    return n\n")
        assert "marked.py:3" in unknown_argument and "next --apply" not in unknown_argument
        assert "2 errors can be repaired mechanically" in await advice(RENAMED["prices.py"])
