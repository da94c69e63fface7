import asyncio
import os
import shutil
import sys
import tempfile

import psutil
import pytest

from ai_lsp.domain.errors import CheckerError, InputError
from ai_lsp.settings.schema import CustomChecker
from tests.support.projects import errors_in, open_checkers, python_project, write_files


def running_ty():
    children = psutil.Process().children()
    return [child for child in children if child.status() != "zombie" and child.name() == "ty"]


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
        with pytest.raises(CheckerError, match="ty did not answer within 2 s"):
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
        seen = set()
        while not seen:
            trial = asyncio.create_task(errors_in(checkers, "a.py"))
            await asyncio.sleep(0.001)
            trial.cancel()
            seen = set(running_ty())
        assert await errors_in(checkers, "a.py") == ["nope"]
        assert set(running_ty()) == seen


async def test_urgent_trials_go_first_and_a_cancelled_one_gives_up_its_place(root):
    order = []

    async def enter(name, **options):
        async with checkers.trial({}, **options):
            order.append(name)

    async with open_checkers(root) as checkers:
        async with checkers.trial({}):
            waiting = [
                asyncio.create_task(enter(name, urgent=name != "gate"))
                for name in ("gate", "stale", "ghost")
            ]
            await asyncio.sleep(0)
            waiting[1].cancel()
        await asyncio.wait(waiting)
    assert order == ["ghost", "gate"]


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
            return trial.revision

    async with open_checkers(root, buffers=lambda: buffers) as checkers:
        first = await revision({})
        assert await revision({root / "a.py": ""}) == first
        write_files(root, {"b.py": ""})
        second = await revision({})
        buffers[root / "b.py"] = "x = 1"
        assert len({first, second, await revision({})}) == 3


async def test_a_files_version_changes_with_its_text_alone(root):
    async def version(overlay):
        async with checkers.trial(overlay) as trial:
            return trial.version(root / "a.py")

    async with open_checkers(root) as checkers:
        first = await version({})
        write_files(root, {"b.py": ""})
        assert await version({}) == first
        assert await version({root / "a.py": ""}) != first
        write_files(root, {"a.py": "epon()\n"})
        assert await version({}) != first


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
        [copy] = scratch.glob("ai-lsp-shadow-*")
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
