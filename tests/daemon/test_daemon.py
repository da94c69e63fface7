"""The transport and the daemon's life, with a daemon that only echoes."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from ai_lsp.daemon import client
from ai_lsp.daemon.address import build, encode_line, folder_for, read_address
from ai_lsp.daemon.client import DaemonError
from tests.support.hooks import is_running, stop_daemon, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Needs Unix sockets and signals.")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "home"))
    (root := tmp_path / "work").mkdir()
    yield root
    stop_daemon(root)


def program(transport="unix", idle=600, version=""):
    script = Path(__file__).with_name("echo_daemon.py")
    return [sys.executable, str(script), transport, str(idle), version]


def ask(root, seconds=120, command=None, **request):
    return client.ask(root, request, program=command or program(), seconds=seconds)


@pytest.mark.parametrize("transport", ["unix", "loopback"])
def test_eight_callers_start_one_daemon_and_get_their_own_answers(root, transport):
    with ThreadPoolExecutor(8) as pool:
        texts = [f"{n}é\n" * 100_000 for n in range(8)]
        answers = list(pool.map(lambda t: ask(root, command=program(transport), text=t), texts))
    assert [answer["text"] for answer in answers] == texts
    assert (root / "starts").read_text().split() == [str(answers[0]["pid"])]


@posix_only
@pytest.mark.parametrize("depth", [0, 30])
def test_only_the_owner_can_reach_it_however_long_the_home(root, monkeypatch, depth):
    monkeypatch.setenv("AI_LSP_HOME", str(root.joinpath(*["home"] * depth)))
    ask(root)
    place = Path(read_address(folder_for(root)).place)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder_for(root), place.parent, place)]
    assert modes == [0o700, 0o700, 0o600]
    stop_daemon(root)
    assert not place.exists()


def test_a_caller_without_the_password_gets_no_answer(root):
    pid = ask(root, command=program("loopback"))["pid"]
    guess = encode_line({"password": "guess", "build": build(), "request": {}})
    for line in (guess, b"nonsense\n", b"[]\n"):
        with socket.create_connection(("127.0.0.1", read_address(folder_for(root)).place)) as peer:
            peer.sendall(line)
            assert len(peer.makefile().readlines()) == 1  # Only the greeting.
    assert ask(root)["pid"] == pid


def test_it_leaves_when_idle_but_not_while_it_works(root):
    pid = ask(root, command=program(idle=2), sleep=2.5)["pid"]
    wait_until(lambda: not is_running(pid))
    assert read_address(folder_for(root)) is None


def test_it_leaves_with_its_workspace(root):
    pid = ask(root)["pid"]
    shutil.rmtree(root)
    wait_until(lambda: not is_running(pid))


def test_another_version_is_replaced(root):
    with subprocess.Popen([*program(version="-old"), root]) as old:
        wait_until(lambda: read_address(folder_for(root)))
        assert ask(root)["pid"] != old.pid
        assert old.wait() == 0


def test_a_killed_daemon_is_replaced(root):
    pid = ask(root)["pid"]
    psutil.Process(pid).kill()
    assert ask(root)["pid"] != pid


def test_a_late_answer_is_a_failure_that_costs_the_next_caller_nothing(root):
    pid = ask(root)["pid"]
    with pytest.raises(DaemonError, match=r"no answer within 0\.2 seconds"):
        ask(root, seconds=0.2, sleep=2)
    assert ask(root)["pid"] == pid


@posix_only
def test_a_frozen_daemon_is_ended(root):
    pid = ask(root)["pid"]
    os.kill(pid, signal.SIGSTOP)
    with pytest.raises(DaemonError, match="no answer"):
        ask(root, seconds=3)
    assert ask(root)["pid"] != pid


def test_failures_name_their_cause(root):
    with pytest.raises(DaemonError, match="could not start: no disk"):
        ask(root, command=[sys.executable, "-c", "raise SystemExit('no disk')"])
    with pytest.raises(DaemonError, match=r"^Not that\.$"):
        ask(root, refuse="Not that.")
    with pytest.raises(DaemonError, match=r"ZeroDivisionError.*log\.txt"):
        ask(root, among=0)
