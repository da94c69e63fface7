import asyncio
import contextlib
import shutil
import sys

import pytest

from ai_lsp.checkers import Checkers
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.progress import no_progress
from ai_lsp.languages.data.checking import JSON
from ai_lsp.languages.installation import checker_states, packages
from ai_lsp.lsp.install import install
from ai_lsp.settings.schema import Settings
from tests.support.projects import errors_in, write_files

BROKEN = {"a.json": "{,}"}


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "home"))


def json_state():
    return next(state for state in checker_states(Settings()) if state.name == JSON.title)


async def test_a_download_needs_consent_and_outlives_a_cancelled_trial(tmp_path):
    consent, began, messages = [], asyncio.Event(), []

    def progress(message, share):
        messages.append(message)
        began.set()

    root = write_files(tmp_path / "shop", BROKEN)
    checkers = Checkers(root, Settings(), may_install=lambda: bool(consent), progress=progress)
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(checkers.close)
        with pytest.raises(CheckerError, match="ai-lsp setup"):
            await errors_in(checkers, "a.json")
        assert "ai-lsp setup" in json_state().remedy

        consent.append(True)
        trial = asyncio.create_task(errors_in(checkers, "a.json"))
        await began.wait()
        trial.cancel()
        assert await errors_in(checkers, "a.json")
    assert [message.split()[0] for message in messages] == ["Installing", "Installed"]
    assert json_state().is_installed


async def test_a_failed_install_says_why_and_two_processes_may_then_race(tmp_path, monkeypatch):
    write_files(tmp_path, {"npm.js": "console.error('npm error offline'); process.exit(1)"})
    with monkeypatch.context() as patch:
        patch.setenv("AI_LSP_NODE", shutil.which("node"))
        patch.setenv("AI_LSP_NPM", str(tmp_path / "npm.js"))
        with pytest.raises(CheckerError, match=r"\(offline\)"):
            await install(JSON, no_progress)
    assert not json_state().is_installed

    script = (
        "import asyncio, ai_lsp.lsp.install as i, ai_lsp.languages.data.checking as data;"
        "asyncio.run(i.install(data.JSON, print))"
    )
    rivals = [await asyncio.create_subprocess_exec(sys.executable, "-c", script) for _ in range(2)]
    assert [await rival.wait() for rival in rivals] == [0, 0]
    assert (JSON.modules / "vscode-json-languageserver").is_dir()


async def test_without_npm_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CheckerError, match=r"Install Node\.js"):
        await install(JSON, no_progress)


@pytest.mark.parametrize("package", packages(), ids=lambda package: package.recipe.name)
def test_lock_files_name_no_registry(package):
    assert "://" not in (package.recipe / "package-lock.json").read_text()
