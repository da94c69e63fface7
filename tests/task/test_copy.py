import json
import os
import subprocess
import sys

import pytest

from ai_lsp.checkers import Checkers
from ai_lsp.domain.errors import InputError
from ai_lsp.settings.schema import Settings
from ai_lsp.task.copy import WorkCopy
from tests.support.copies import contents, copy_of, repository, run_git, sandbox_on
from tests.support.projects import errors_in, virtual_environment, write_files
from tests.support.systems import IS_WINE, needs_gits_shell


def names(copy):
    return {path.relative_to(copy.root).as_posix() for path in copy.files()}


def changed(copy):
    return {c.path.relative_to(copy.root).as_posix(): (c.before, c.after) for c in copy.changes()}


def test_it_starts_from_the_work_tree_and_leaves_the_repository_alone(tmp_path):
    root = repository(tmp_path, {"a.txt": "1", "gone.txt": "", "staged.txt": "1"})
    write_files(root, {"a.txt": "2", "staged.txt": "2", "new ü.txt": "3"})
    run_git(root, "add", "staged.txt")
    (root / "gone.txt").unlink()
    before = contents(root)
    with copy_of(root) as copy:
        assert names(copy) == {"a.txt", "staged.txt", "new ü.txt"}
        assert (copy.changes(), copy.patch()) == ([], b"")
        write_files(copy.root, {"a.txt": "kept"})
        copy.checkpoint("Keep")
        write_files(copy.root, {"a.txt": "lost", "more/b.txt": "lost"})
        (copy.root / "staged.txt").unlink()
        copy.restore_checkpoint()
        assert changed(copy) == {"a.txt": ("2", "kept")}
    assert not copy.folder.exists()
    assert contents(root) == before


def test_secret_and_excluded_files_stay_behind(tmp_path):
    key = "-----BEGIN PRIVATE KEY-----\n" + "A" * 40
    files = {".env": "A=1", ".env.example": "A=", "deploy": key, "private/a.txt": "", "a.txt": ""}
    root = repository(tmp_path, files)
    (root / "harmless").symlink_to(".env")
    with copy_of(root, Settings(exclude=("private/",))) as copy:
        assert set(os.listdir(copy.root)) == {".env.example", "a.txt"}  # noqa: PTH208
        assert copy.changes() == []


@pytest.mark.parametrize("commit", [True, False])
def test_the_patch_carries_every_kind_of_change(tmp_path, commit):
    files = {
        ".gitattributes": "*.txt text\n",
        "pkg/crlf.txt": "a\r\nb\r\n",
        "pkg/run": "#!/bin/sh\n",
        "pkg/old.txt": "moved\n",
        "pkg/turns": "into a folder",
        "shared.txt": "s",
    }
    top = repository(tmp_path, files, commit)
    (top / "pkg/run").chmod(0o755)
    with copy_of(top / "pkg") as copy:
        assert os.access(copy.root / "run", os.X_OK)
        assert (copy.root / "../shared.txt").exists() == commit
        (copy.root / "turns").unlink()
        write_files(copy.root, {"crlf.txt": "a\r\nc\r\n", "logo": b"\0\xff", "turns/a": "a"})
        (copy.root / "old.txt").rename(copy.root / "new.txt")
        (copy.root / "run").chmod(0o644)
        (copy.root / "link").symlink_to("new.txt")
        changes = {change.path.name: change for change in copy.changes()}
        assert changes["new.txt"].moved_from == copy.root / "old.txt"
        assert changes["run"].before == changes["run"].after
        assert changes["logo"].unreadable and changes["link"].unreadable

        run_git(top / "pkg", "apply", stdin=copy.patch())
        for name in names(copy) - {"crlf.txt"}:
            assert (top / "pkg" / name).read_bytes() == (copy.root / name).read_bytes()
    assert (top / "pkg/crlf.txt").read_text() == "a\nc\n"
    assert not os.access(top / "pkg/run", os.X_OK)
    assert not (top / "pkg/old.txt").exists()


@needs_gits_shell
def test_submodules_are_plain_folders(tmp_path):
    library = repository(tmp_path / "library", {"lib.txt": "1\n"})
    root = repository(tmp_path / "app", {"a.txt": ""})
    run_git(root, "submodule", "add", str(library), "sub")
    write_files(root, {"sub/lib.txt": "2\n"})
    with copy_of(root) as copy:
        write_files(copy.root, {"sub/lib.txt": "3\n"})
        assert changed(copy) == {"sub/lib.txt": ("2\n", "3\n")}
        run_git(root, "apply", stdin=copy.patch())
    assert (root / "sub/lib.txt").read_text() == "3\n"


def test_links_lead_to_the_copy(tmp_path):
    root = repository(tmp_path, {"real/a.txt": "1"})
    (root / "absolute").symlink_to(root / "real")
    (root / "relative").symlink_to("real/a.txt")
    (root / "broken").symlink_to("nowhere")
    with copy_of(root) as copy:
        assert (copy.root / "absolute").resolve() == copy.root / "real"
        assert (copy.root / "relative").resolve() == copy.root / "real/a.txt"
        assert copy.changes() == []


def test_restoring_never_writes_through_a_link(tmp_path):
    root = repository(tmp_path / "app", {".gitignore": "gen/\n", "gen/a.js": "", "src/a.txt": "1"})
    outside = write_files(tmp_path / "outside", {"a.txt": "private"})
    with copy_of(root) as copy:
        for name in ("src", "gen"):
            (copy.root / name).rename(copy.folder / name)
            (copy.root / name).symlink_to(outside)
        assert b"private" not in copy.patch()
        with copy.pristine():
            pass
        copy.restore_checkpoint()
        assert (copy.root / "src/a.txt").read_text() == "1"
    assert contents(outside) == {outside / "a.txt": b"private"}


def test_only_the_start_and_the_patch_are_there_for_the_tests(tmp_path):
    files = {".gitignore": "gen/\n", "gen/version.js": "1", "gen/dump.sql": "", "a.txt": "1"}
    with copy_of(repository(tmp_path, files)) as copy:
        assert os.listdir(copy.root / "gen") == ["version.js"]  # noqa: PTH208
        with copy.pristine():
            write_files(copy.root, {"out [1].xml": "", "a.txt": "written by a test"})
        litter = {"out [1].xml": "", "__pycache__/a.pyc": "", "dist/a.js": "", "gen/cheat.js": ""}
        write_files(copy.root, {**litter, "gen/version.js": "2", "b.txt": "new"})
        assert changed(copy) == {"b.txt": (None, "new")}
        assert copy.is_ignored(copy.root / "gen/b.js") and not copy.is_ignored(copy.root / "c.js")
        with copy.pristine():
            assert not any((copy.root / name).exists() for name in litter)
            assert (copy.root / "gen/version.js").read_text() == "1"
            assert (copy.root / "b.txt").read_text() == "new"


def test_a_folder_without_git_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="git init"):
        WorkCopy.create(tmp_path)


def test_a_killed_task_s_copy_is_swept_and_a_living_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "home"))
    root = repository(tmp_path / "app", {"a.txt": ""})
    script = (
        "import os, pathlib; from ai_lsp.task.copy import WorkCopy; "
        "copy = WorkCopy.create(pathlib.Path()); print(copy.folder.name, flush=True); os._exit(9)"
    )
    with copy_of(root) as living:
        killed = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True)
        abandoned = living.folder.with_name(killed.stdout.decode().strip())
        assert (abandoned / "work").exists()
        with copy_of(root):
            assert living.root.exists() and not abandoned.exists()


FINDER = """import sys, importlib.util
MAPPING = {{'shop': {!r}}}
class Finder:
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
def install(): sys.meta_path.append(Finder)
"""
UP_TO_THE_PROJECT = "../../.." if sys.platform == "win32" else "../../../.."
INSTALLS = {
    "path file": lambda root: {"__editable__.shop-1.pth": f"{root}/src\n"},
    "relative path file": lambda root: {"easy-install.pth": f"{UP_TO_THE_PROJECT}/src\n"},
    "import hook": lambda root: {
        "__editable__.shop-1.pth": "import __editable___shop_finder as f; f.install()",
        "__editable___shop_finder.py": FINDER.format(f"{root}/src/shop"),
    },
    "snapshot": lambda root: {
        "shop/__init__.py": "WHERE = 'installed'",
        "shop-1.dist-info/RECORD": "shop/__init__.py,,\n",
        "shop-1.dist-info/direct_url.json": json.dumps({"url": root.as_uri()}),
    },
}


def installed_project(tmp_path, install):
    root = repository(tmp_path / "my shop", {"src/shop/__init__.py": "WHERE = 'original'\n"})
    virtual_environment(root / ".venv", {**INSTALLS[install](root), "dependency.py": "A = 1"})
    script = f"#!{root}/.venv/bin/python\nimport shop, dependency; print(shop.WHERE)"
    write_files(root, {".venv/bin/shop": script})
    return root


@pytest.mark.parametrize("isolated", [True, False])
@pytest.mark.parametrize("install", INSTALLS)
async def test_python_imports_the_copy_s_code(tmp_path, install, isolated):
    if IS_WINE and install == "snapshot":
        pytest.skip("It needs a junction.")
    root = installed_project(tmp_path, install)
    scripts = [] if sys.platform == "win32" else [["shop"]]
    with sandbox_on(root, Settings(), isolated, commands=("shop",)) as sandbox:
        write_files(sandbox.copy.root, {"src/shop/__init__.py": "WHERE = 'copy'\n"})
        for command in (["python", "-I", "-c", "import shop; print(shop.WHERE)"], *scripts):
            assert (await sandbox.run(command)).output == "copy\n"


async def test_checkers_see_the_copy_s_code_and_the_original_s_packages(tmp_path):
    with copy_of(installed_project(tmp_path, "path file"), Settings()) as copy:
        use = "import dependency, shop\nprint(dependency.A, dependency.B, shop.NEW)\n"
        write_files(copy.root, {"src/shop/__init__.py": "NEW = 1\n", "use.py": use})
        checkers = Checkers(copy.root, copy.checker_settings(Settings(checker_timeout=120)))
        try:
            assert await errors_in(checkers, "use.py") == ["dependency.B"]
        finally:
            await checkers.close()


@pytest.mark.parametrize("isolated", [True, False])
async def test_node_follows_workspace_links_to_the_copy(tmp_path, isolated):
    files = {"package.json": "{}", "app/package.json": "{}", "app/lib/index.js": "exports.a = 1"}
    top = repository(tmp_path, files)
    write_files(top, {"node_modules/dependency/index.js": "exports.b = 3"})
    (top / "node_modules/@shop").mkdir()
    (top / "node_modules/@shop/lib").symlink_to("../../app/lib")
    with sandbox_on(top / "app", isolated=isolated) as sandbox:
        write_files(sandbox.copy.root, {"lib/index.js": "exports.a = 2"})
        command = ["node", "-p", "require('@shop/lib').a * require('dependency').b"]
        assert (await sandbox.run(command)).output == "6\n"
        assert list(changed(sandbox.copy)) == ["lib/index.js"]


def test_a_tracked_file_in_an_ignored_folder_is_searched(tmp_path):
    files = {".gitignore": "lib/\n", "lib/kept.py": "needle\n", "lib/built.py": "needle\n"}
    run_git(write_files(tmp_path, files), "init")
    run_git(tmp_path, "add", "--force", "lib/kept.py")
    with copy_of(tmp_path) as copy:
        assert copy.grep("-l", "needle") == b"lib/kept.py\n"
