"""Every program planted here only leaves a mark beside the workspace."""

import json
import os
import shutil
import sys

import pytest

from ai_lsp.domain.errors import CheckerError
from ai_lsp.languages.typescript.servers import OLDER_TYPESCRIPT
from ai_lsp.settings.schema import CustomChecker
from tests.support.projects import (
    errors_in,
    open_checkers,
    python_project,
    typescript_project,
    virtual_environment,
    write_files,
)


@pytest.fixture
def root(tmp_path):
    return write_files(tmp_path / "shop", {"a.py": "from kit import x\n", "a.ts": "nope;\n"})


@pytest.fixture
def mark(tmp_path):
    return tmp_path / "ran"


def plant(program, mark):
    if sys.platform == "win32":
        pytest.skip("It makes a POSIX script.")
    program.unlink(missing_ok=True)
    write_files(program.parent, {program.name: f'#!/bin/sh\necho "$0" >> "{mark}"\nexit 1\n'})
    program.chmod(0o755)


@pytest.mark.parametrize("trusted", [True, False])
async def test_the_interpreter_runs_only_with_trust(root, mark, trusted):
    python_project(root, {"pyrightconfig.json": "{}"})
    virtual_environment(root / ".venv", {"kit.py": ""})
    plant(root / ".venv/bin/python", mark)
    async with open_checkers(root, trusted=trusted, checker_timeout=120) as checkers:
        errors = await errors_in(checkers, "a.py")
    assert mark.exists() == trusted
    assert trusted or errors == ["x"], "its packages are still read"


async def test_a_chosen_launcher_in_the_workspace_is_not_asked(root, mark):
    plant(root / "tools/python", mark)
    async with open_checkers(root, trusted=False, python_interpreter="tools/python") as checkers:
        with pytest.raises(CheckerError, match="Python environment"):
            await errors_in(checkers, "a.py")
    assert not mark.exists()


@pytest.mark.parametrize("trusted", [True, False])
async def test_the_projects_typescript_runs_only_with_trust(root, mark, trusted):
    script = f"require('fs').writeFileSync({json.dumps(str(mark))}, '');"
    pinned = json.dumps(str(OLDER_TYPESCRIPT.modules / "typescript/lib/tsserver.js"))
    packages = {
        "node_modules/typescript/package.json": '{"version": "5.9.3"}',
        "node_modules/typescript/lib/tsserver.js": f"{script} require({pinned});",
        "node_modules/plugin/index.js": script,
    }
    plugins = [{"name": name} for name in ("plugin", str(root / "node_modules/plugin"))]
    typescript_project(root, packages, baseUrl=".", plugins=plugins)
    async with open_checkers(root, trusted=trusted, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "a.ts") == ["nope"]
    assert mark.exists() == trusted


async def test_no_program_is_found_in_the_workspace(root, mark, monkeypatch, tmp_path):
    for name in ("node", "npm", "python3", "uv", "git"):
        plant(root / name, mark)
        plant(root / "bin" / name, mark)
    # Like a version manager's shim, it obeys what it finds in its working folder.
    shim = f'#!/bin/sh\n[ -x ./node ] && ./node\nexec "{shutil.which("node")}" "$@"\n'
    (write_files(tmp_path / "shims", {"node": shim}) / "node").chmod(0o755)
    folders = [".", "", "bin", str(root / "bin"), str(tmp_path / "shims"), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    monkeypatch.chdir(root)
    async with open_checkers(root, trusted=False, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "a.py") == ["kit"]
        assert await errors_in(checkers, "a.ts") == ["nope"]
        assert await errors_in(checkers, "a.json", {"a.json": "[1 2]"}) == ["2"]
    assert not mark.exists()


async def test_a_users_own_server_stays_off(root, mark, tmp_path):
    plant(tmp_path / "server", mark)
    languages = {"zig": CustomChecker((str(tmp_path / "server"),), (".zig",))}
    async with open_checkers(root, trusted=False, languages=languages) as checkers:
        assert not checkers.covers(root / "a.zig")
        with pytest.raises(CheckerError, match="no checker"):
            await errors_in(checkers, "a.zig", {"a.zig": ""})
    assert not mark.exists()
