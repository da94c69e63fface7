import subprocess
import sys

from tests.support.lsp_client import editor

DEAR = {"httpx2", "openai", "numpy", "tree_sitter", "sqlite3", "ai_lsp.checkers"}
NOISY = """
import asyncio, os
from ai_lsp.server.main import serve
from ai_lsp.server.routes import add_routes

def equip(editor):
    add_routes(editor)
    os.write(1, b"A library's greeting.\\r\\n\\r\\n" + os.read(0, 1))

asyncio.run(serve({}, equip))
"""


def test_what_initialize_does_not_need_is_not_imported_before_it():
    command = [sys.executable, "-c", "import sys, ai_lsp.cli.serve; print(*sys.modules)"]
    assert not DEAR & set(subprocess.check_output(command, text=True).split())


async def test_a_library_that_uses_the_standard_streams_cannot_disturb_the_protocol(tmp_path):
    command = (sys.executable, "-c", NOISY)
    async with editor(tmp_path, {"enabled": False}, command=command) as client:
        assert client.initialized["serverInfo"]["name"] == "ai-lsp"
