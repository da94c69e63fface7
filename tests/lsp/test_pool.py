import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from ai_lsp.domain.errors import CheckerError, InputError
from ai_lsp.lsp import pool
from ai_lsp.settings.schema import CustomChecker
from tests.support.projects import errors_in, open_checkers, python_project, write_files


def running_ty():
    children = psutil.Process().children()
    living = [child for child in children if child.status() != "zombie"]
    return [child for child in living if Path(child.cmdline()[0]).stem == "ty"]


async def errors_once_restarted(checkers, name):
    async with asyncio.timeout(120):
        while True:
            try:
                return await errors_in(checkers, name)
            except CheckerError:
                await asyncio.sleep(0.05)


@pytest.fixture
def root(tmp_path):
    return python_project(tmp_path / "shop", {"a.py": "nope()\n"})


async def test_a_dead_server_is_an_error_and_then_restarts(root):
    async with open_checkers(root) as checkers:
        await errors_in(checkers, "a.py")
        [server] = running_ty()
        server.kill()
        with pytest.raises(CheckerError, match="ty stopped unexpectedly"):
            await errors_in(checkers, "a.py")
        assert await errors_once_restarted(checkers, "a.py") == ["nope"]
    assert running_ty() == []


async def test_a_hung_server_is_an_error_and_is_replaced(root):
    async with open_checkers(root, checker_timeout=2) as checkers:
        await errors_once_restarted(checkers, "a.py")
        [server] = running_ty()
        server.suspend()
        with pytest.raises(CheckerError, match=r"ty did not answer within 2 s .*`checker_timeout`"):
            await errors_in(checkers, "a.py", {"a.py": "#" * 500_000})
        assert await errors_once_restarted(checkers, "a.py") == ["nope"]
        assert not server.is_running()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("no-such-server",), "Cannot start no-such-server"),
        ((sys.executable, "-c", "exit('Error: no licence')"), "unexpectedly: Error: no licence"),
        ((sys.executable, "-uc", "print('Hi\\r\\n\\r\\n'); open(0).read()"), "not the Language"),
    ],
)
async def test_a_server_that_cannot_start_says_why_and_is_left_alone_for_a_while(
    root, command, cause
):
    async with open_checkers(root, languages={"zig": CustomChecker(command, ("zig",))}) as checkers:
        async with checkers.trial({root / "a.zig": ""}) as trial:
            with pytest.raises(CheckerError, match=cause):
                await trial.findings(root / "a.zig")
            with pytest.raises(CheckerError, match=f"{cause}.*Trying again in"):
                await trial.findings(root / "a.zig")
        assert await errors_in(checkers, "a.py") == ["nope"]


async def test_cancelling_neither_ends_a_starting_server_nor_counts_as_a_failure(root):
    async with open_checkers(root) as checkers:
        seen, pause = set(), 0.001
        while not seen:
            trial = asyncio.create_task(errors_in(checkers, "a.py"))
            await asyncio.sleep(pause := pause * 1.2)  # Windows does not sleep for a millisecond.
            trial.cancel()
            seen = set(running_ty())
        assert await errors_in(checkers, "a.py") == ["nope"]
        assert set(running_ty()) == seen


async def test_projects_take_turns_within_the_bound_on_servers(root):
    names = [f"p{index}/a.py" for index in range(5)]
    write_files(root, dict.fromkeys(names, "nope()\n"))
    write_files(root, {f"p{index}/pyproject.toml": "" for index in range(5)})
    async with open_checkers(root, max_checkers=2) as checkers:
        work = asyncio.gather(*(errors_in(checkers, name) for name in names))
        most = 0
        while not work.done():
            most = max(most, len(running_ty()))
            await asyncio.sleep(0.002)
        assert await work == [["nope"]] * 5
    assert most == 2


async def test_an_idle_server_ends_and_comes_back(root, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
    async with open_checkers(root) as checkers, asyncio.timeout(60):
        await errors_in(checkers, "a.py")
        while running_ty():
            await asyncio.sleep(0.05)
        assert await errors_in(checkers, "a.py") == ["nope"]


async def test_a_server_that_outgrows_the_memory_is_ended_and_the_setting_named(root):
    glutton = (sys.executable, "-c", "ballast = b'x' * 200_000_000; open(0).read()")
    languages = {"zig": CustomChecker(glutton, ("zig",))}
    async with open_checkers(root, languages=languages, checker_memory=100) as checkers:
        with pytest.raises(CheckerError, match=r"100 MB \(the setting `checker_memory`\)"):
            await errors_in(checkers, "a.zig", {"a.zig": ""})


async def test_a_server_that_never_starts_delays_no_other_language(root):
    mute = CustomChecker((sys.executable, "-c", "open(0).read()"), ("zig",))
    async with open_checkers(root, languages={"zig": mute}) as checkers:
        waiting = asyncio.create_task(errors_in(checkers, "a.zig", {"a.zig": ""}))
        assert await errors_in(checkers, "a.py") == ["nope"]
        assert not waiting.done()
        waiting.cancel()


async def test_trials_that_overlap_each_see_their_own_texts(root):
    write_files(root, {"use.py": "import a\na.one\na.two\n"})
    async with open_checkers(root) as checkers:
        overlays = [{"a.py": "one = 1"}, {"a.py": "two = 2"}, {"a.py": None, "a/__init__.py": ""}]
        found = await asyncio.gather(*(errors_in(checkers, "use.py", it) for it in overlays * 3))
    assert found == [["a.two"], ["a.one"], ["a.one", "a.two"]] * 3


async def test_a_question_that_outlives_its_trial_is_refused(root):
    async with open_checkers(root) as checkers:
        async with checkers.trial({root / "a.py": ""}) as trial:
            pass
        with pytest.raises(CheckerError, match="trial is over"):
            await trial.findings(root / "a.py")


async def test_the_revision_follows_the_disk_and_the_buffers_alone(root):
    buffers = {}

    async def revision(overlay):
        async with checkers.trial(overlay) as trial:
            await trial.findings(root / "a.py")
            return checkers.revision

    async with open_checkers(root, buffers=lambda: buffers) as checkers:
        first = await revision({})
        assert await revision({root / "a.py": ""}) == first
        write_files(root, {"b.py": ""})
        second = await revision({})
        buffers[root / "b.py"] = "x = 1"
        assert len({first, second, await revision({})}) == 3


async def test_a_state_is_the_same_whether_its_texts_are_saved_or_not(root):
    async def state(overlay):
        async with checkers.trial(overlay) as trial:
            return await trial.state(root / "a.py")

    async with open_checkers(root) as checkers:
        first, proposed = await state({}), await state({root / "a.py": "epon()\n"})
        write_files(root, {"a.py": "epon()\n", "other.ts": ""})
        assert await state({}) == proposed != first
        assert await state({root / "a.py": "nope()\n"}) == first
        write_files(root, {"b.py": ""})
        assert await state({}) != proposed
        assert await state({root / "b.py": None}) == proposed


async def test_source_files_are_those_of_the_trial(root):
    write_files(root, {".gitignore": "made.py", "made.py": "", "b.ts": "", "c.md": ""})
    overlay = {root / "a.py": None, root / "new.py": ""}
    async with open_checkers(root) as checkers, checkers.trial(overlay) as trial:
        assert trial.source_files() == [root / "b.ts", root / "new.py"]


async def test_generated_code_that_git_ignores_is_followed(root):
    write_files(root, {".gitignore": "gen/", "gen/made.py": "", "a.py": "from gen.made import x"})
    async with open_checkers(root) as checkers:
        assert await errors_in(checkers, "a.py") == ["x"]
        write_files(root, {"gen/made.py": "x = 1"})
        assert await errors_in(checkers, "a.py") == []


async def test_files_outside_the_root_are_checked_and_followed(root):
    write_files(root.parent, {"other/a.py": "from b import x\n", "other/b.py": ""})
    outside, homeless = root.parent / "other/a.py", root.parent / "no/such/a.py"
    async with open_checkers(root) as checkers:
        assert await errors_in(checkers, outside) == ["x"]
        write_files(root.parent, {"other/b.py": "x = 1"})
        assert await errors_in(checkers, outside) == []
        assert await errors_in(checkers, homeless, {homeless: "nope()"}) == ["nope"]


async def test_a_root_behind_a_link(root):
    write_files(root, {"a.py": "from b import x\n", "b.py": "x = 1\n"})
    link = root.with_name("link")
    link.symlink_to(root)
    async with open_checkers(link) as checkers:
        assert await errors_in(checkers, "a.py", {"b.py": ""}) == ["x"]
        for overlay in ({}, {link / "new.py": ""}):
            async with checkers.trial(overlay) as trial:
                [place] = await trial.definitions(link / "a.py", 14)
            assert place.path == link / "b.py"


async def test_the_shadow_copy_is_removed_and_never_writes_through_a_link(root, monkeypatch):
    (scratch := root.with_name("scratch")).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    write_files(root, {"node_modules/kit/a.py": "kept = 1\n"})
    async with open_checkers(root) as checkers:
        for name, text in (("a.py", None), ("b.py", ""), ("c.py", "")):
            await errors_in(checkers, "a.py", {f"node_modules/kit/{name}": text})
        [copy] = scratch.glob("ai-lsp-copy-*/")
    assert not copy.exists()
    assert [path.name for path in (root / "node_modules/kit").iterdir()] == ["a.py"]


async def test_a_binary_file_is_refused_by_name(root):
    async with open_checkers(write_files(root, {"b.py": b"\0\xff"})) as checkers:
        with pytest.raises(InputError, match=r"b\.py is a binary file"):
            await errors_in(checkers, "b.py")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
async def test_odd_files_that_appear_leave_the_verdicts_on_others_alone(root):
    latin = os.fsdecode(b"caf\xe9")
    write_files(root, {"sound.py": "import os\nos.nope\n"})
    async with open_checkers(root) as checkers:
        assert await errors_in(checkers, "sound.py") == ["os.nope"]
        write_files(root, {f"{latin}.py": "", f"{latin}/a.py": "", "binary.py": b"\0\xff"})
        os.mkfifo(root / "pipe.py")
        (root / "loop.py").symlink_to("loop.py")
        with pytest.raises(InputError, match=r"caf\\xe9\.py is not valid UTF-8"):
            await errors_in(checkers, f"{latin}.py")
        for overlay in ({}, {f"{latin}.py": "x = 1\n"}, {f"{latin}2.py": ""}):
            assert await errors_in(checkers, "sound.py", overlay) == ["os.nope"]


@pytest.mark.parametrize("module", ["lib", "shop.parts.lib"])
async def test_a_module_that_was_missing_for_a_moment_is_found_again(root, module):
    """As during a switch of branches, which removes a file and even its folders, then writes."""
    name = f"{module.replace('.', '/')}.py"
    write_files(root, {"use.py": f"import {module} as lib\nlib.old\nlib.new\n", name: "old = 1\n"})
    async with open_checkers(root) as checkers:
        assert await errors_in(checkers, "use.py") == ["lib.new"]
        write_files(root, {name: "old = 2\n", "other.py": ""})
        async with checkers.trial({}) as trial:
            (root / name).unlink()
            shutil.rmtree(root / "shop", ignore_errors=True)
            await trial.findings(root / "use.py")
        write_files(root, {name: "new = 1\n"})
        assert await errors_in(checkers, "use.py") == ["lib.old"]
