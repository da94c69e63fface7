"""`ai-lsp hook` as hosts run it: a new process for each event, and a real daemon and checker."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ai_lsp.daemon.address import folder_for, read_address
from ai_lsp.domain.errors import InputError
from ai_lsp.gate.journal import Journal
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.events import HookCall, HookEvent
from ai_lsp.hosts.hook import respond
from tests.support.hooks import (
    BROKEN,
    DIALECTS,
    MENDED,
    NEW_SIGNATURE,
    SHOP,
    field_at,
    run_hook,
    shop,
    stop_daemon,
)
from tests.support.lsp_client import editor
from tests.support.projects import write_files

CLAUDE = DIALECTS["claude"]
NESTED_DENIAL = {"hookSpecificOutput.permissionDecision": "deny"}
DENIALS = {
    "claude": NESTED_DENIAL | {"hookSpecificOutput.hookEventName": "PreToolUse"},
    "codex": NESTED_DENIAL | {"hookSpecificOutput.hookEventName": "PreToolUse"},
    "gemini": {"decision": "deny"},
    "copilot": NESTED_DENIAL | {"permissionDecision": "deny"},
    "cursor": {"permission": "deny"},
    "opencode": {},
}


@pytest.fixture(scope="module")
def warm_root(tmp_path_factory):
    root = shop(tmp_path_factory.mktemp("hooks"))
    yield root
    stop_daemon(root)


@pytest.fixture
def root(warm_root):
    return write_files(warm_root, SHOP)


@pytest.fixture
def cold_root(tmp_path):
    root = shop(tmp_path)
    yield root
    stop_daemon(root)


def call(hook, payload):
    """The hook without the cost of a process."""
    source = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return json.loads(respond(HOSTS[hook], source) or "null")


def proposal(root, edit, dialect=CLAUDE):
    return dialect.payload("before", root, dialect.replace(root / "prices.py", *edit))


def denial(reply, dialect):
    for keys, value in DENIALS[dialect.hook].items():
        assert field_at(reply, keys) == value
    return field_at(reply, dialect.denial)


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
def test_a_turn_in_each_dialect(dialect, root):
    call(dialect.hook, dialect.payload("prompt", root))
    reason = denial(run_hook(dialect.hook, proposal(root, BROKEN, dialect)), dialect)
    assert "prices.py:2:12: error: Object of type `int` has no attribute `rate_of_tax`" in reason
    assert "used at cart.py:" in reason
    latest = Journal(root).entries()[0]
    assert (latest.status, latest.caller) == ("HOLD", HOSTS[dialect.hook].title)

    tool = dialect.replace(root / "prices.py", *NEW_SIGNATURE)
    assert not call(dialect.hook, dialect.payload("before", root, tool))
    write_files(root, {"prices.py": SHOP["prices.py"].replace(*NEW_SIGNATURE)})
    assert "cart.py:3" in field_at(
        call(dialect.hook, dialect.payload("after", root, tool)), dialect.advice
    )
    stop = dialect.payload("stop", root)
    assert "cart.py:3" in field_at(call(dialect.hook, stop), dialect.refused_stop)
    write_files(root, SHOP)
    assert not call(dialect.hook, stop)


def test_eight_hooks_at_once_start_one_daemon(cold_root):
    edits = [(BROKEN[0], f"    return amount.missing_{n}") if n % 2 else MENDED for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda edit: run_hook("claude", proposal(cold_root, edit)), edits))
    for n, reply in enumerate(replies):
        assert f"`missing_{n}`" in denial(reply, CLAUDE) if n % 2 else reply is None
    commands = [process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"])]
    assert sum(c[-2:] == ["ai_lsp.hosts.background", str(cold_root)] for c in commands) == 1


def test_the_turn_outlives_the_daemon_which_holds_no_keys(cold_root):
    run_hook("claude", CLAUDE.payload("prompt", cold_root), env={"ANTHROPIC_API_KEY": "hush"})
    daemon = psutil.Process(read_address(folder_for(cold_root)).pid)
    assert "hush" not in daemon.environ().values()
    run_hook("claude", CLAUDE.payload("before", cold_root, ("Bash", {"command": "make"})))
    stop_daemon(cold_root)
    write_files(cold_root, {"prices.py": ""})
    assert "cart.py:1" in run_hook("claude", CLAUDE.payload("stop", cold_root))["reason"]


def test_a_tool_that_writes_nothing_needs_no_daemon(cold_root):
    for dialect in DIALECTS.values():
        assert not call(dialect.hook, dialect.payload("before", cold_root, ("Grep", {"x": 1})))
    assert read_address(folder_for(cold_root)) is None


def test_the_hook_loads_only_the_standard_library(root):
    call("claude", CLAUDE.payload("prompt", root))

    def run(*arguments):
        command = [sys.executable, "-I", "-X", "importtime", *arguments]
        stdin = json.dumps(proposal(root, BROKEN))
        result = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
        return result.stdout, set(re.findall(r"\| +(\w+)[\w.]*$", result.stderr, re.MULTILINE))

    reply, loaded = run("-m", "ai_lsp", "hook", "claude")
    loaded -= run("-c", "")[1]
    assert "rate_of_tax" in reply
    assert loaded - sys.stdlib_module_names == {"ai_lsp"}
    assert not loaded & {"argparse", "asyncio", "dataclasses", "logging", "subprocess"}


@pytest.mark.parametrize("name", ["cursor", "copilot", "vs code"])
def test_a_host_that_runs_the_hooks_of_claude_is_answered_once(name, root):
    dialect = DIALECTS[name]
    payload = proposal(root, BROKEN, dialect)
    assert "rate_of_tax" in denial(call("claude", payload), dialect)
    own = root / HOSTS[dialect.hook].settings_file
    write_files(root, {own: json.dumps({"command": f"ai-lsp hook {dialect.hook}"})})
    assert not call("claude", payload)
    own.unlink()


def test_an_agent_that_enters_a_subproject_stays_in_its_workspace(root):
    write_files(root, {"web/package.json": "{}"})
    payload = proposal(root, BROKEN) | {"cwd": str(root / "web")}
    reply = run_hook("claude", payload, env={"CLAUDE_PROJECT_DIR": str(root)})
    assert "rate_of_tax" in denial(reply, CLAUDE)


def test_byte_order_marks_before_the_payload(root):
    cursor = DIALECTS["cursor"]
    source = ("\ufeff\ufeff" + json.dumps(proposal(root, BROKEN, cursor))).encode()
    assert "rate_of_tax" in denial(call("cursor", source), cursor)


def test_an_edit_in_the_second_folder_of_a_window_is_judged_there(root, tmp_path):
    cursor = DIALECTS["cursor"]
    payload = proposal(root, BROKEN, cursor) | {"workspace_roots": [str(tmp_path), str(root)]}
    assert "rate_of_tax" in denial(call("cursor", payload), cursor)


def test_rarer_spellings_of_an_edit(root):
    codex, copilot = DIALECTS["codex"], DIALECTS["copilot"]
    name, arguments = codex.replace("prices.py", *BROKEN)
    as_words = codex.payload("before", root, (name, {"command": [name, arguments["command"]]}))
    assert "rate_of_tax" in denial(call("codex", as_words), codex)
    deletion = ("edit", {"path": "cart.py", "old_str": "3"})
    reply = call("copilot", copilot.payload("before", root, deletion))
    assert "`amount`" in denial(reply, copilot)


@pytest.mark.parametrize("stop", [{"hookEventName": "agentStop"}, {"transcriptPath": "log"}])
def test_rarer_spellings_of_a_stop(stop):
    copilot = HOSTS["copilot"]
    assert copilot.event_of(copilot.normalize(stop)) is HookEvent.STOP


@pytest.mark.parametrize("step", ["before", "after"])
def test_a_failure_never_refuses_a_read(step, tmp_path):
    payload = CLAUDE.payload(step, tmp_path / "gone", ("Read", {"file_path": "notes.md"}))
    reply = call("claude", payload)
    assert list(reply) == ["systemMessage"]
    assert "does not exist" in reply["systemMessage"]


def test_a_turn_that_the_user_ended_is_not_restarted(root):
    cursor = DIALECTS["cursor"]
    call("cursor", cursor.payload("prompt", root))
    write_files(root, {"prices.py": ""})
    assert call("cursor", cursor.payload("stop", root, status="aborted")) == {}
    assert call("cursor", cursor.payload("stop", root, status="completed"))


@pytest.mark.parametrize("host", HOSTS)
def test_malformed_input_is_refused_with_the_way_out(host, root):
    dialect = DIALECTS[host]
    tool, _ = dialect.replace(root / "prices.py", *BROKEN)
    faulty = [dialect.payload("before", root, (tool, wrong)) for wrong in ({}, None, 7, "{")]
    faulty.append(dialect.payload("before", root, (tool, {}), hook_event_name=""))
    for payload in (b"", b"{", b"[]", b"{}", b"\xff\xfe", b"[" * 100_000, *faulty):
        assert f"`ai-lsp connect {host} --remove`" in denial(call(host, payload), dialect)


def test_a_failure_refuses_edits_but_traps_nobody(cold_root):
    gone = cold_root / "gone"
    assert "gone does not exist" in denial(run_hook("claude", proposal(gone, MENDED)), CLAUDE)
    assert list(run_hook("claude", CLAUDE.payload("prompt", gone))) == ["systemMessage"]
    stop = CLAUDE.payload("stop", gone)
    assert run_hook("claude", stop)["decision"] == "block"
    again = run_hook("claude", stop | {"stop_hook_active": True})
    assert list(again) == ["systemMessage"]


_NAMES = """file_path path filePath content old_string new_string old_str new_str edits
replacements command input insert_line insert_text replace_all include workdir"""
_FIELDS = st.sampled_from(_NAMES.split())
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_FIELDS, inner, max_size=5),
    max_leaves=8,
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.too_slow])
@given(arguments=_VALUES)
def test_any_arguments_give_an_event_or_a_named_cause(arguments):
    for host in HOSTS.values():
        for tool in host.tools:
            try:
                event = host.read_call(
                    HookEvent.BEFORE_TOOL, {"tool_name": tool, "tool_input": arguments}
                )
            except InputError:
                continue
            assert HookCall.from_json(json.loads(json.dumps(event))) == event


async def test_a_limit_set_in_the_editor_reaches_the_hook(cold_root):
    assert call("claude", proposal(cold_root, BROKEN))
    async with editor(cold_root, {"maxErrors": 1, "gateOnly": True}):
        pass
    assert call("claude", proposal(cold_root, BROKEN)) is None


@pytest.mark.parametrize("enters", [False, True])
def test_a_break_in_an_ignored_work_tree_holds_the_stop(cold_root, enters):
    tree = cold_root / ".claude/worktrees/fix"
    write_files(cold_root, {".gitignore": ".claude/worktrees/\n"})
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"], ["worktree", "add", tree]):
        subprocess.run(["git", *identity, *command], cwd=cold_root, check=True, capture_output=True)
    name = "prices.py" if enters else ".claude/worktrees/fix/prices.py"
    tool = ("Bash", {"command": f"sed -i s/amount/amount,fee/ {name}"})
    try:
        run_hook("claude", CLAUDE.payload("prompt", cold_root))
        run_hook("claude", CLAUDE.payload("before", tree if enters else cold_root, tool))
        write_files(tree, {"prices.py": SHOP["prices.py"].replace(*NEW_SIGNATURE)})
        reason = run_hook("claude", CLAUDE.payload("stop", cold_root))["reason"]
    finally:
        stop_daemon(tree)
    assert "cart.py:3" in reason
    assert str(tree) in reason


def test_a_data_folder_that_cannot_be_written_refuses_only_edits(root, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "file/home"))

    def reply(step, tool=None):
        payload = json.dumps(CLAUDE.payload(step, root, tool)).encode()
        return json.loads(respond(HOSTS["claude"], payload) or "null")

    refusal = field_at(reply("before", CLAUDE.replace(root / "prices.py", *MENDED)), CLAUDE.denial)
    assert f"data folder {tmp_path / 'file/home'}: " in refusal
    assert reply("before", ("Bash", {"command": "rm big.log"})) is None
    assert field_at(reply("before", ("Bash", {"command": "ai-lsp approve 1"})), CLAUDE.denial)
    assert list(reply("stop")) == ["systemMessage"]
