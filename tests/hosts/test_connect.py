import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp import __version__
from ai_lsp.domain.errors import InputError
from ai_lsp.hosts import launcher, wiring
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.connect import connect
from ai_lsp.syntax.jsonc import JsonText
from tests.support.command import ai_lsp
from tests.support.projects import write_files

JSON_HOSTS = [name for name, host in HOSTS.items() if host.entry]
OWN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint // 'é'"}]}
OWN = {"z": 1.50, "hooks": {"Stop": [OWN_HOOK], "stop": [], "Other": [OWN_HOOK]}, "a": {}}
AS_PEOPLE_SAVE_THEM = [
    "",
    "{}",
    "{\n}\n",
    '{"hooks": { }}',
    '{ "version": 1 }\n',
    json.dumps(OWN),
    json.dumps(OWN, indent=4) + "\n",
    json.dumps(OWN, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
    "\ufeff" + json.dumps(OWN, indent=2),
    '// Mine.\n{\n  "a": 1, /* one */\n  "b": "//" // two\n}\n',
    '{\r\n  "hooks": { // None yet.\r\n  }\r\n}',
    "{\n  // Nothing.\n}",
]

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Runs the shell's launcher.")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "Ann's $HOME é"))
    (root := tmp_path / "work").mkdir()
    return root


def personal(host):
    return HOSTS[host].personal_file or HOSTS[host].settings_file


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


@pytest.mark.parametrize("host", HOSTS)
def test_connect_repeat_and_remove(host, root):
    file = root / personal(host)
    assert HOSTS[host].next_step in connect(host, root)
    connected = file.read_bytes()
    assert f" hook {host}".encode() in connected
    assert "already connected" in connect(host, root)
    assert file.read_bytes() == connected
    assert "Disconnected" in connect(host, root, remove=True)
    assert list(root.iterdir()) == []
    assert "not connected" in connect(host, root, remove=True)


@pytest.mark.parametrize("text", AS_PEOPLE_SAVE_THEM)
def test_all_else_stays_and_remove_restores_every_byte(text, root):
    for name in JSON_HOSTS:
        file = write_files(root, {personal(name): text}) / personal(name)
        connect(name, root)
        connected = file.read_bytes().decode()
        assert is_subsequence(text, connected)
        assert len(wiring.our_entries(connected.lstrip("\ufeff"))) == len(HOSTS[name].events)
        assert connected.count("\r\n") == (connected.count("\n") if "\r" in text else 0)
        connect(name, root)
        connect(name, root, remove=True)
        assert file.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("host", "text", "is_ignored"),
    [
        ("claude", "// Mine.\n{}", True),
        ("claude", '\ufeff{"url": "http://a"}', False),
        ("gemini", "// Mine.\n{}", False),
        ("gemini", "\ufeff{}", True),
    ],
)
def test_the_user_is_told_if_the_host_will_ignore_the_file(host, text, is_ignored, root):
    write_files(root, {personal(host): text})
    for _ in range(2):
        assert ("THE GATE IS OFF" in connect(host, root)) is is_ignored


def test_the_entries_are_indented_like_the_rest(root):
    file = write_files(root, {".claude/settings.local.json": json.dumps(OWN, indent=4)})
    connect("claude", root)
    text = (file / ".claude/settings.local.json").read_text("utf-8").replace("\\u00e9", "é")
    assert text == json.dumps(json.loads(text), indent=4, ensure_ascii=False)


def test_remove_keeps_what_was_added_since(root):
    connect("claude", root)
    file = root / ".claude/settings.local.json"
    settings = json.loads(file.read_bytes())
    settings["hooks"]["Stop"].append(OWN_HOOK)
    settings["hooks"]["PreToolUse"][0]["hooks"] += OWN_HOOK["hooks"]
    matcher = settings["hooks"]["PreToolUse"][0]["matcher"]
    file.write_text(json.dumps(settings | {"model": "other"}, indent=2))
    assert "already" in connect("claude", root)
    connect("claude", root, remove=True)
    hooks = {"PreToolUse": [OWN_HOOK | {"matcher": matcher}], "Stop": [OWN_HOOK]}
    assert json.loads(file.read_bytes()) == {"hooks": hooks, "model": "other"}


@pytest.mark.parametrize("host", HOSTS)
def test_the_entries_of_another_machine_are_replaced(host, root, monkeypatch):
    connect(host, root)
    monkeypatch.setenv("AI_LSP_HOME", str(root.with_name("other")))
    connect(host, root)
    assert "Ann" not in (root / personal(host)).read_text()
    connect(host, root, remove=True)
    assert list(root.iterdir()) == []


@pytest.mark.parametrize(
    "content",
    [b'{"a": ', b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": 1}}', b'{"a": 1,}', b"\xff\x00"],
)
def test_a_file_that_cannot_be_parsed_is_left_untouched(content, root):
    write_files(root, {".claude/settings.local.json": content})
    with pytest.raises(InputError, match=r"settings\.local\.json"):
        connect("claude", root)
    assert (root / ".claude/settings.local.json").read_bytes() == content


def test_a_plugin_of_the_same_name_is_not_overwritten(root):
    write_files(root, {personal("opencode"): "// Mine."})
    assert ai_lsp("connect", "opencode", cwd=root).returncode == 2
    assert "not connected" in ai_lsp("connect", "opencode", "--remove", cwd=root).stdout
    assert (root / personal("opencode")).read_text() == "// Mine."


@posix_only
def test_a_linked_private_file_stays_both(root):
    real = write_files(root, {"dotfiles/claude.json": "{}"}) / "dotfiles/claude.json"
    real.chmod(0o600)
    (root / ".claude").mkdir()
    (root / ".claude/settings.local.json").symlink_to(real)
    connect("claude", root)
    assert "hook claude" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o600


@posix_only
def test_the_command_survives_an_update(root):
    old = root.with_name("old version")
    old.symlink_to(sys.prefix)
    python = old / os.path.relpath(sys.executable, sys.prefix)
    subprocess.run([python, "-m", "ai_lsp", "connect", "claude"], cwd=root, check=True)
    settings = json.loads((root / ".claude/settings.local.json").read_text())
    command = settings["hooks"]["Stop"][0]["hooks"][0]["command"]
    write_files(root, {"json.py": "raise SystemExit('The workspace was imported.')"})

    def run():
        options = {"cwd": root, "env": {"PYTHONPATH": "."}, "capture_output": True, "text": True}
        return subprocess.run(command, shell=True, input="", **options)

    old.unlink()
    assert "no longer installed" in run().stderr
    launcher.install()
    assert "not JSON" in run().stdout


@posix_only
def test_the_launcher_carries_the_editors_node(root, monkeypatch):
    monkeypatch.setenv("AI_LSP_NODE", "/My Editor/electron")
    launcher.install()
    assert "export AI_LSP_NODE='/My Editor/electron'" in launcher.path().read_text()
    printed = subprocess.check_output([launcher.path(), "--version"], env={}, text=True)
    assert __version__ in printed


_JSON = st.recursive(
    st.none() | st.integers() | st.text('a/*"\\{,:é', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/"), inner, max_size=3),
    max_leaves=6,
)
_GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", " // , ] }\n", '/* " */'])


@given(
    others=st.dictionaries(st.text("ab"), _JSON, max_size=3),
    hooks=st.none() | st.dictionaries(st.sampled_from(["Stop", "stop", "x"]), st.lists(_JSON)),
    name=st.sampled_from(JSON_HOSTS),
    data=st.data(),
)
def test_unwiring_undoes_wiring_in_any_layout(others, hooks, name, data):
    value = others if hooks is None else {"hooks": hooks, **others}
    rows = json.dumps(value, indent=0).split("\n")
    text = "".join(row + data.draw(_GAPS) for row in rows)
    host, command = HOSTS[name], f"ai-lsp hook {name}"
    connected, receipt = wiring.add_hooks(host, command, text)
    assert dict(wiring.our_entries(connected)) == wiring.entries(host, command)
    assert JsonText(connected).value.items() >= others.items()
    assert wiring.remove_hooks(host, connected, receipt) == text


def test_a_linked_file_stays_linked_and_a_read_only_one_stays(root):
    file = write_files(root, {".claude/settings.local.json": "{}"}) / ".claude/settings.local.json"
    (root / "twin").hardlink_to(file)
    connect("claude", root)
    file.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        connect("claude", root, remove=True)
    assert "hook claude" in (root / "twin").read_text()
