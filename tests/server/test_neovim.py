"""The set-up in the manual, word for word, in a real Neovim."""

import json
import os
import re
import subprocess
import sysconfig
from pathlib import Path

from ai_lsp.languages.installation import install_checkers
from tests.support.isolation import from_conda_forge
from tests.support.model_service import ModelService
from tests.support.projects import python_project

MANUAL = Path(__file__).parents[2] / "docs/backend.md"
SOURCE = "def shout(text: str) -> str:\n    return '😀' + text\n"
TYPIST = """
vim.lsp.config("ai_lsp", { init_options = { settings = vim.json.decode(vim.env.SETTINGS) } })

local function once(condition, action)
  if condition() then action() else vim.defer_fn(function() once(condition, action) end, 50) end
end
local function is_drawn()
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    if vim.inspect(mark[4].virt_text):find("upper") then return true end
  end
end

once(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end, function()
  vim.api.nvim_input("GA.")
  once(is_drawn, function()
    vim.api.nvim_input("<Tab>")
    once(function() return vim.fn.getline(2):find("upper") end, function() vim.cmd("wq") end)
  end)
end)
"""


async def test_ghost_text_is_drawn_and_tab_accepts_it(tmp_path):
    await install_checkers()
    neovim = from_conda_forge("neovim", "nvim", "nvim=0.12") / "nvim"
    [setup] = re.findall(r"```lua\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    (tmp_path / "init.lua").write_text(setup + TYPIST, "utf-8")
    root = python_project(tmp_path / "my project", {"a.py": SOURCE})
    with ModelService(["upper()"]) as service:
        settings = {"provider": "openai-compatible", "baseUrl": service.url, "model": "scripted"}
        environment = {
            **os.environ,
            **{f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")},
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            "SETTINGS": json.dumps(settings),
        }
        command = [neovim, "--headless", "-n", "-u", tmp_path / "init.lua", "a.py"]
        subprocess.run(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, timeout=90, check=True
        )
    assert (root / "a.py").read_text("utf-8") == SOURCE.replace("+ text", "+ text.upper()")
