"""Each fault has a clear outcome, leaves the user's files alone, and loses no work."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ai_lsp.domain.progress import no_progress
from ai_lsp.models.providers import download_model, needs_download
from ai_lsp.settings.schema import Settings
from tests.support.command import ai_lsp
from tests.support.copies import contents, run_git
from tests.support.isolation import TASK_FLAGS, real_isolation
from tests.support.model_service import Call, ModelService, Raw, Stall
from tests.support.projects import write_files
from tests.support.tasks import (
    BUGGY,
    CORRECT,
    FIX,
    GIVE_UP,
    calculator,
    run_task,
    with_pytest,
    without_tests,
)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")


def test_each_bad_call_gets_an_answer_that_says_what_to_do(tmp_path):
    calls = {
        Call("shell", command="ls"): "There is no tool `shell`",
        Call("edit", "{oops"): "not valid JSON",
        Call("edit", "[1]"): "a JSON object that has path, old, new",
        Call("edit", path="calc.py", old="a"): "`new` is missing",
        Call("edit", path="calc.py", old="int", new="x"): "occurs 3 times",
        Call("edit", path="calc.py", old="return a-b", new="x"): "Around line 2",
        Call("read_file", path=["calc.py"]): "must be a string",
        Call("read_file", path="nothing.py"): "There is no file",
        Call("read_file", path="x" * 5000): "no file" if sys.platform == "win32" else "too long",
        Call("read_file", path="long.txt"): "read it with line=",
        Call("write_file", path="calc.py/x.py", content="1"): "calc.py",
        Call("probe", path="calc.py", line=99, column=1): "has lines 1 to 3",
        Call("search", query="def a.d\\("): "calc.py:1:",
        Call("search", query="line"): "There are more",
        Call("run", command="ls && pytest"): "&&",
        Call("run", command="python -c \"print('x' * 10**7)\""): "left out",
        Call("finish", completion_status="done", summary=""): "one of complete, partial, blocked",
    }
    root = without_tests(tmp_path, {"long.txt": "line\n" * 9000})

    ending = run_task(root, ["Let me think.", tuple(calls), GIVE_UP])

    assert "no tool call" in ending.requests[1].prompt
    for expected, answer in zip(calls.values(), ending.answers, strict=True):
        assert expected in answer
        assert len(answer) < 12_200
    assert ending.status == "blocked"


def test_a_test_that_hangs_is_a_fault_to_mend(tmp_path):
    root = calculator(tmp_path, {"calc.py": "import time\n\ntime.sleep(600)\n" + BUGGY})

    ending = run_task(root, [GIVE_UP], "--command-timeout", "1")

    assert "the suite did not run to its end" in ending.requests[0].prompt


def test_a_service_that_fails_midway_leaves_the_work_as_a_patch(tmp_path):
    ending = run_task(without_tests(tmp_path), [FIX, Raw('{"error": "no credit"}', 402)], "--apply")

    assert (ending.status, ending.applied) == ("bailout", False)
    run_git(tmp_path, "apply", ending.patch_path)
    assert (tmp_path / "calc.py").read_text() == CORRECT


@pytest.mark.parametrize("quota", ["max_steps", "max_tool_calls", "max_tokens"])
def test_a_quota_ends_the_task(tmp_path, quota):
    ending = run_task(without_tests(tmp_path), [FIX], f"--{quota.replace('_', '-')}", "1")

    assert f"({quota} is 1)" in ending.summary
    assert (len(ending.requests), ending.files) == (1, ["calc.py"])


def test_without_a_repository_the_model_is_not_called(tmp_path):
    ending = run_task(write_files(tmp_path, {"calc.py": BUGGY}), [GIVE_UP])

    assert "git init" in ending.summary
    assert not ending.requests


def test_a_baseline_that_wants_a_variable_stops_before_the_model(tmp_path):
    test = "import os\n\n\ndef test_it():\n    assert os.environ['SHOP_URL']\n"

    ending = run_task(
        calculator(tmp_path, {"test_calc.py": test}), [GIVE_UP], env={"SHOP_URL": "x"}
    )

    assert "SHOP_URL" in ending.summary
    assert not ending.requests


@pytest.mark.parametrize(
    ("command", "cause"), [("make && make test", "needs a shell"), ("./check", "task_permissions")]
)
def test_a_verify_command_that_cannot_run_is_named(tmp_path, command, cause):
    root = without_tests(tmp_path, {"ai-lsp.toml": f'verify_cmds = ["{command}"]'})

    ending = run_task(root, [GIVE_UP])

    assert all(words in ending.summary for words in ("verify_cmds", command, cause))
    assert not ending.requests


@pytest.fixture
def no_sandbox(tmp_path):
    if sys.platform != "linux":
        pytest.skip("It stands in for bubblewrap.")
    tools = write_files(tmp_path / "bin", {"bwrap": "#!/bin/sh\nexit 1\n"})
    (tools / "bwrap").chmod(0o755)
    real_isolation()
    return {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize(
    ("typed", "ending"), [(b"y\n", "BLOCKED"), (b"\n", "Nothing was run"), (b"\x03", "CANCELLED")]
)
def test_without_a_sandbox_the_terminal_is_asked(tmp_path, no_sandbox, typed, ending):
    import fcntl
    import termios

    def prepare():
        fcntl.ioctl(0, termios.TIOCSCTTY)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    root, (keyboard, terminal) = without_tests(tmp_path / "project"), os.openpty()
    options = {"stdin": terminal, "stderr": terminal, "env": os.environ | no_sandbox}
    options |= {"start_new_session": True, "preexec_fn": prepare}
    with ModelService([GIVE_UP]) as service, _started(root, service, **options) as process:
        os.close(terminal)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(keyboard, 1000)
        os.write(keyboard, typed)
        output, _ = process.communicate(timeout=120)
    os.close(keyboard)

    assert b"your files, your keys and the network" in shown
    assert ending in output
    assert len(service.requests) == (typed == b"y\n")


def test_without_a_sandbox_or_a_terminal_only_the_flag_lets_anything_run(tmp_path, no_sandbox):
    root, env = without_tests(tmp_path / "project"), no_sandbox

    refused = run_task(root, [GIVE_UP], env=env)
    allowed = run_task(root, [GIVE_UP], "--allow-unsandboxed", env=env)

    assert "--allow-unsandboxed" in refused.steps
    assert not refused.requests
    assert "without a sandbox" in allowed.evidence


@pytest.mark.parametrize("arguments", [[" "], ["Fix it", "--max-steps", "0"], ["Fix it"]])
def test_a_wrong_call_is_refused(tmp_path, arguments):
    result = ai_lsp("task", *arguments, cwd=tmp_path)

    assert (result.returncode, result.stdout) == (2, "")


@posix_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_loses_nothing(tmp_path, ending):
    real_isolation()
    before = contents(without_tests(tmp_path))
    sleep = Call("run", command='python -c "import time; time.sleep(600)"')
    replies = [FIX, Stall() if ending == "SIGTERM" else sleep]
    with ModelService(replies) as service, _started(tmp_path, service) as process:
        while len(service.requests) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(getattr(signal, ending))
        output, steps = process.communicate(timeout=120)

    assert contents(tmp_path) == before
    assert "+    return a + b" in Path(re.search(r"saved in (.*)", steps)[1]).read_text()
    if ending != "SIGKILL":
        assert process.returncode == 130
        assert "+    return a + b" in output
        assert "CANCELLED" in output


@pytest.mark.heavy
async def test_a_real_confused_model_ends_cleanly_within_its_quotas(tmp_path):
    real_isolation()
    settings = Settings(model="HuggingFaceTB/SmolLM2-135M-Instruct")
    if needs_download(settings):
        await download_model(settings, no_progress)
    before = contents(calculator(tmp_path))
    flags = ("--provider", "embedded", "--model", settings.model, "--apply")
    flags += ("--max-steps", "2", "--max-minutes", "4", *TASK_FLAGS)

    result = ai_lsp(
        "task", "Fix the failing tests", "--json", *flags, cwd=tmp_path, env=with_pytest()
    )

    outcome = json.loads(result.stdout)
    assert result.returncode == 1
    assert outcome["status"] in ("partial", "blocked") or "The quota of" in outcome["summary"]
    assert " 0 of 1,000,000 tokens" not in outcome["evidence"], "The model never replied."
    assert contents(tmp_path) == before


@contextlib.contextmanager
def _started(root, service, **options):
    usual = {
        "stdin": subprocess.DEVNULL,
        "stderr": subprocess.PIPE,
        # A shell's background job would inherit that Ctrl-C is ignored.
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    command = [sys.executable, "-I", "-m", "ai_lsp", "task", "Fix add()", *service.flags]
    process = subprocess.Popen(
        command, cwd=root, stdout=subprocess.PIPE, text=True, **usual | options
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
