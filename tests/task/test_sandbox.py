"""Every file and server that a command reaches for here was set up by its test."""

import asyncio
import contextlib
import json
import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from ai_lsp.settings.schema import Settings, TaskPermissions
from ai_lsp.task.commands import RefusedCommand, parse_command
from ai_lsp.task.sandbox.confinement import Confinement
from ai_lsp.task.sandbox.isolation import isolation, why_no_isolation
from ai_lsp.task.sandbox.runner import Sandbox
from ai_lsp.task.sandbox.seatbelt import profile
from tests.support.copies import contents, copy_of, repository, sandbox_on
from tests.support.isolation import needs_sandbox, real_isolation
from tests.support.projects import virtual_environment, write_files

both_ways = pytest.mark.parametrize("isolated", [pytest.param(True, marks=needs_sandbox), False])


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    files = {"a.py": "", "package.json": "{}", ".env": "KEY=private", "node_modules/b/index.js": ""}
    root = repository(tmp_path_factory.mktemp("shop"), files, commit=False)
    with copy_of(root) as copy:
        yield copy


def sandbox_for(copy, isolated=True, timeout=120, **permissions):
    isolation = real_isolation() if isolated else None
    return Sandbox(copy, TaskPermissions(**permissions), timeout, isolation)


def scripts_of(copy):
    [environment] = copy.environments().values()
    return environment.program.parent


def python(sandbox, script):
    return sandbox.run(["python", "-S", "-c", script])


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("curl a", "not on the allowlist.*python"),
        ("./a.py", "not on the allowlist"),
        (".venv/bin/python a.py", "Call `python`"),
        ("npm install b", "cannot be installed"),
        ("python -m pip install b", "cannot be installed"),
        ("cat ../../history/config", "outside the project"),
        ("cat '{original}/a.py'", "outside the project"),
        ("python -m pytest '--junitxml={original}/a.xml'", "outside the project"),
        ("rm -r node_modules/b/index.js", "outside the project"),
        ("mkdir /nowhere", "outside the project"),
    ],
)
async def test_refusals(copy, command, advice):
    if command.startswith(("cat", "rm", "mkdir")) and not shutil.which("cat"):
        pytest.skip("It needs POSIX's programs.")
    with pytest.raises(RefusedCommand, match=advice):
        await sandbox_for(copy).run(
            parse_command(command.format(original=copy.original.as_posix()))
        )


@pytest.mark.skipif(not shutil.which("grep"), reason="It needs POSIX's programs.")
async def test_patterns_and_installed_packages_are_not_taken_for_escapes(copy):
    command = ["grep", "-c", "-e", "/api/users", "-e", "//", "node_modules/b/index.js"]
    result = await sandbox_for(copy).run(command)
    assert (result.status, result.output) == (1, "0\n")


def test_only_commands_that_exist_are_offered(copy):
    allowed = sandbox_for(copy, commands=("git", "no-such-program")).allowed_commands
    assert {"python", "pytest", "git"} <= set(allowed) and "no-such-program" not in allowed


async def test_a_find_that_is_offered_finds_files(copy):
    sandbox = sandbox_for(copy)
    try:
        result = await sandbox.run(["find", "node_modules/b/", "-name", "index.js"])
    except RefusedCommand as refusal:
        assert sys.platform == "win32" and "is not installed" in str(refusal)
    else:
        assert result.output.strip() == "node_modules/b/index.js"


@both_ways
async def test_only_named_variables_pass(copy, isolated, monkeypatch):
    monkeypatch.setenv("SHOP_URL", "postgres://a:b@c:1/d")
    monkeypatch.setenv("SHOP_OTHER", "private")
    sandbox = sandbox_for(copy, isolated, variables=("SHOP_URL",))
    output = (await python(sandbox, "import os; print(os.environ)")).output
    assert "'postgres://a:b@c:1/d'" in output and "SHOP_OTHER" not in output
    assert f"'HOME': {str(copy.folder)!r}".removesuffix("'") in output


@needs_sandbox
async def test_nothing_outside_the_copy_is_read_or_written(copy, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("CARGO_HOME", raising=False)
    keys = {".ssh/id_test": "private", ".cargo/credentials.toml": "private"}
    write_files(tmp_path, {**keys, ".cargo/registry/crate": "public"})
    unread = [*(tmp_path / key for key in keys), copy.original / ".env"]
    unread.append(copy.folder / "history/HEAD")
    unwritten = [*unread, copy.original / "a.py", copy.root / "node_modules/b/index.js"]
    unwritten += [scripts_of(copy) / "new", tmp_path / ".cargo/registry/crate"]
    before = contents(tmp_path), contents(copy.original), contents(copy.folder / "history")
    script = f"""
def can(path, mode):
    try:
        with open(path, mode) as file:
            return bool(file.read() if mode == "r" else file.write("changed"))
    except OSError:
        return False
print([path for path in {list(map(str, unread))} if can(path, "r")])
[can(path, "w") for path in {list(map(str, unwritten))}]
print(can({str(tmp_path / ".cargo/registry/crate")!r}, "r"), can("inside", "w"))
"""
    assert (await python(sandbox_for(copy), script)).output == "[]\nTrue True\n"
    assert before == (
        contents(tmp_path),
        contents(copy.original),
        contents(copy.folder / "history"),
    )
    assert not (scripts_of(copy) / "new").exists()


@needs_sandbox
async def test_a_repository_cannot_make_a_private_folder_readable(tmp_path):
    private = write_files(tmp_path / "private", {"key": "private"})
    root = write_files(tmp_path / "shop", {"a.py": "", "package.json": "{}"})
    virtual_environment(root / ".venv", {"a.pth": str(private)})
    (root / ".venv/.gitignore").unlink(missing_ok=True)
    (root / "node_modules").symlink_to(private)
    with sandbox_on(repository(root, {}), Settings()) as sandbox:
        script = f"import os; print(os.path.exists({str(private / 'key')!r}))"
        assert (await python(sandbox, script)).output == "False\n"


@needs_sandbox
async def test_only_named_ports_are_reached(copy):
    async def shout(reader, writer):
        writer.write((await reader.read()).upper())
        await writer.drain()
        writer.close()

    servers = [await asyncio.start_server(shout, "127.0.0.1", 0) for _ in range(2)]
    named, other = (server.sockets[0].getsockname()[1] for server in servers)
    script = f"""import socket
for port in ({named}, {named}, {other}):
    try:
        with socket.create_connection(("localhost", port)) as connection:
            connection.sendall(b"a" * 500_000)
            connection.shutdown(socket.SHUT_WR)
            print(connection.makefile().read().count("A"))
    except OSError:
        print("refused")
"""
    async with servers[0], servers[1]:
        result = await python(sandbox_for(copy, ports=(named,)), script)
    assert result.output.split() == ["500000", "500000", "refused"]


@needs_sandbox
async def test_a_socket_in_a_readable_folder_is_not_reached():
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as server:
        files = {"package.json": "{}", "a.py": "", "node_modules/a": ""}
        root = repository(Path(folder), files, commit=False)
        server.bind(address := f"{folder}/node_modules/socket")
        server.listen()
        script = f"import socket; print(socket.socket(socket.AF_UNIX).connect_ex({address!r}) > 0)"
        with sandbox_on(root) as sandbox:
            assert (await python(sandbox, script)).output == "True\n"


async def test_a_flood_is_cut_and_stopped(copy):
    result = await python(sandbox_for(copy), "print('first')\nwhile True: print('x' * 99999)")
    assert "bytes left out" in result.output and result.status and not result.timed_out
    assert result.output.startswith("first") and result.output.endswith("64 MB of output.]")
    assert len(result.output) < 33_000


async def test_a_hang_is_stopped(copy):
    result = await python(sandbox_for(copy, timeout=0.5), "import time; time.sleep(600)")
    assert result.timed_out and result.status


DAEMON = """import os, subprocess, sys, time
sleeper = [sys.executable, "-c", "open('{mark}', 'w').close(); import time; time.sleep(600)"]
starter = f"import subprocess; subprocess.Popen({{sleeper}}, start_new_session=True)"
subprocess.run([sys.executable, "-c", starter], start_new_session=True)
while {stays} or not os.path.exists("{mark}"):
    time.sleep(0.05)
"""
OWNER = """import asyncio, json, pathlib, sys
from tests.support.copies import sandbox_on
with sandbox_on(pathlib.Path(sys.argv[1]), isolated={isolated}) as sandbox:
    print(json.dumps(str(sandbox.copy.root)), flush=True)
    asyncio.run(sandbox.run(["python", "-S", "-c", sys.argv[2]]))
"""


def running(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if mark in "".join(p.info["cmdline"] or ())]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.05)


@both_ways
@pytest.mark.parametrize("cancelled", [True, False])
async def test_no_process_outlives_its_command(copy, isolated, cancelled):
    mark = os.urandom(8).hex()
    script = DAEMON.format(mark=mark, stays=cancelled)
    command = asyncio.create_task(python(sandbox_for(copy, isolated), script))
    await until((copy.root / mark).exists)
    if cancelled:
        command.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        assert (await command).status == 0
    assert running(mark) == []


@both_ways
async def test_no_process_outlives_us(copy, isolated):
    mark = os.urandom(8).hex()
    scripts = (OWNER.format(isolated=isolated), copy.original, DAEMON.format(mark=mark, stays=True))
    owner = await asyncio.create_subprocess_exec(
        sys.executable,
        "-c",
        *scripts,
        stdout=asyncio.subprocess.PIPE,
        cwd=Path(__file__).parents[2],
    )
    root = Path(json.loads(await owner.stdout.readline()))
    await until((root / mark).exists)
    owner.kill()
    await owner.wait()
    await until(lambda: not running(mark))


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is Linux's")
def test_the_lack_of_isolation_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert isolation() is None and "not installed" in why_no_isolation()
    write_files(tmp_path, {"bwrap": "#!/bin/sh\necho 'No permission for a namespace' >&2; exit 1"})
    (tmp_path / "bwrap").chmod(0o755)
    assert isolation() is None and "No permission for a namespace" in why_no_isolation()


@needs_sandbox
def test_the_text_of_seatbelt_s_profile():
    home, copy = Path("/Users/a"), Path('/Users/a/my "copy")')
    text = profile(Confinement(copy, [copy], [home / ".pyenv"], [home], copy, [5432]))
    lines = text.splitlines()
    quoted = '(subpath "/Users/a/my \\"copy\\")")'
    assert lines[1] == "(deny default)"
    assert [line for line in lines if "/Users" in line] == [
        '(deny file-read-data (subpath "/Users/a"))',
        '(allow file-read* file-read-data file-map-executable (subpath "/Users/a/.pyenv"))',
        f"(allow file-read* file-read-data file-map-executable file-write* {quoted})",
        f"(allow network-bind network-outbound {quoted})",
    ]
    assert all('"localhost:5432"' in line for line in lines if " ip " in line)
    assert text.count("file-write*") == 1
