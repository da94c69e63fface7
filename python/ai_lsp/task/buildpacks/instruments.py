"""Gets a reporter into whichever runner a command starts.

Those for pytest and Node travel in the environment, so they pass through `make` and `npm` too.
"""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.languages.python.environment import site_folders
from ai_lsp.task.buildpacks.table import package_scripts
from ai_lsp.task.commands import program_name
from ai_lsp.task.sandbox import Sandbox, environment
from ai_lsp.task.sandbox.toolchains import own_python

_REPORTERS = Path(__file__).resolve().with_name("reporters")


def instrument(command: Sequence[str], sandbox: Sandbox) -> tuple[list[str], dict[str, str]]:
    """The command to run instead, and its additional variables."""
    allowed = environment.named_variables(sandbox.copy, sandbox.permissions)
    python_path = filter(None, (allowed.get("PYTHONPATH"), str(_REPORTERS)))
    if sandbox.python:  # A Makefile may set a PYTHONPATH of its own.
        path_file = site_folders(sandbox.python)[1][0] / "ai-lsp-reporters.pth"
        if not path_file.exists():
            path_file.write_bytes(bytes(_REPORTERS))
    variables = {
        "AI_LSP_REPORTS": str(sandbox.reports),
        "AI_LSP_ROOT": str(sandbox.folder),
        "PYTHONPATH": os.pathsep.join(python_path),
        "PYTEST_PLUGINS": "ai_lsp_pytest",
        "NODE_OPTIONS": " ".join(
            [allowed.get("NODE_OPTIONS", ""), *_node_options(command, sandbox.folder)]
        ).strip(),
    }
    return _with_reporter(list(command)), variables


def _with_reporter(command: list[str]) -> list[str]:
    wrapper = [str(own_python()), "-S", "-E", str(_REPORTERS / "ai_lsp_binary.py")]
    match [program_name(command[0]), *command[1:]]:
        case [python, "-m", "unittest", *rest] if python.startswith("python"):
            return [command[0], "-m", "ai_lsp_unittest", *rest]
        case ["go", "test", *rest]:
            runner = " ".join(f'"{word}"' for word in (*wrapper, "go"))
            return [command[0], "test", "-count=1", f"-exec={runner}", *rest]
        case ["cargo", "test", *rest] if "--doc" not in rest:
            runner = json.dumps([*wrapper, "rust"], ensure_ascii=False)
            setting = f"target.'cfg(all())'.runner={runner}"
            go_on = [] if "--no-fail-fast" in rest else ["--no-fail-fast"]
            return [command[0], "--config", setting, "test", *go_on, *rest]
    return command


def _node_options(command: Sequence[str], root: Path) -> list[str]:
    hook = json.dumps(str(_REPORTERS / "hook.cjs"), ensure_ascii=False)
    text = _with_scripts(" ".join(command), package_scripts(root))
    if not re.search(r"\b(node|tsx|make|sh|bash)\b", text):
        return [f"--require={hook}"]  # Before version 20, Node refuses the rest.
    # Node wants as many destinations as reporters, and one reporter alone needs none.
    reporters = len(re.findall(r"--test-reporter[= ]", text))
    lacking = max(0, reporters - text.count("--test-reporter-destination"))
    return [
        f"--require={hook}",
        f"--test-reporter={(_REPORTERS / 'node-test.mjs').as_uri()}",
        *["--test-reporter-destination=stdout"] * (1 + lacking),
    ]


def _with_scripts(command: str, scripts: dict[str, str]) -> str:
    """The command, followed by the scripts of package.json that it leads to."""
    for name in re.findall(r"\b(?:npm|pnpm|yarn) (?:run )?([\w:.-]+)", command):
        command += f" {_with_scripts(scripts.pop(name, ''), scripts)}"
    return command
