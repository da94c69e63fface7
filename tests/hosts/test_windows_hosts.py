"""What agents do to a hook on Windows: the shells that they run it in, and Cursor's pipe."""

import codecs
import json
import os
import subprocess
import sys

import pytest

from ai_lsp.hosts import launcher
from ai_lsp.hosts.adapters.cursor import original_payload
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.connect import connect
from tests.support.hooks import BROKEN, DIALECTS, MENDED, field_at, run_hook, shop, stop_daemon
from tests.support.isolation import from_conda_forge
from tests.support.systems import IS_WINE

USERS = ["José Díaz", "Ann O'Neil (work) & co", "a$b `c"]


def through_powershell(payload, code_page):
    return codecs.BOM_UTF8 + payload.decode(code_page, "replace").encode() + b"\r\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Starts a shell script.")
@pytest.mark.parametrize("user", USERS)
def test_bash_and_powershell_run_the_same_command(user, tmp_path):
    program = tmp_path / user / "ai-lsp"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "ran $*"\n')
    program.chmod(0o755)
    command = f"{launcher.for_any_shell(program.as_posix())} hook claude"
    powershell = from_conda_forge("powershell", "pwsh", "powershell") / "pwsh"
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    for shell in (["bash", "-c"], [powershell, "-NoProfile", "-Command"]):
        printed = subprocess.check_output([*shell, command], env=os.environ | quiet, text=True)
        assert printed == "ran hook claude\n"


@pytest.mark.parametrize("host", ["claude", "opencode"])
def test_an_edit_is_judged_through_the_installed_launcher(host, tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / USERS[0] / "ai-lsp"))
    root, dialect = shop(tmp_path / USERS[0]), DIALECTS[host]
    connect(host, root)
    if IS_WINE:  # Its cmd ignores `chcp`, and reads every script in the old code page.
        launcher.path().write_bytes(launcher.path().read_bytes().decode().encode("oem"))

    def refusal(change):
        payload = dialect.payload("before", root, dialect.replace(root / "prices.py", *change))
        printed = subprocess.check_output(
            launcher.hook_command(HOSTS[host]),
            shell=True,
            input=json.dumps(payload, ensure_ascii=False).encode(),
        )
        return field_at(json.loads(printed or "null"), dialect.denial)

    try:
        assert "rate_of_tax" in refusal(BROKEN)
        assert refusal(MENDED) is None
    finally:
        stop_daemon(root)


def test_the_change_of_code_page_leaves_the_input_alone():
    """Windows' `chcp` reads its input to the end, which Wine's does not show."""
    [line] = [line for line in launcher._batch_file({}).splitlines() if "chcp" in line]
    assert line.endswith("<nul")


@pytest.mark.parametrize("code_page", ["cp1252", "cp932", "cp936", "ascii"])
def test_cursors_garbled_payload_is_read_from_its_file(code_page, tmp_path):
    def written(number, content):
        fields = {"id": number, "path": "C:\\José\\表\\あ", "text": content, "cursor_version": "3"}
        payload = json.dumps(fields, ensure_ascii=False).encode()
        (tmp_path / f"cursor-hook-payload-{number}.json").write_bytes(payload)
        return payload

    payloads = [written(1, "a = 'あ'"), written(2, "b = '€'"), written(3, "")]
    for payload in payloads:
        assert original_payload(through_powershell(payload, code_page), tmp_path) == payload
    unwritten = payloads[0].replace(b"a = ", b"c = ")
    assert original_payload(unwritten, tmp_path) == unwritten


@pytest.mark.skipif(sys.platform != "win32", reason="Cursor garbles a payload only on Windows.")
def test_cursor_is_answered_in_a_folder_with_an_accent(tmp_path):
    root, cursor = shop(tmp_path / "José"), DIALECTS["cursor"]
    payload = cursor.payload("before", root, cursor.replace(root / "prices.py", *BROKEN))
    content = json.dumps(payload, ensure_ascii=False).encode()
    (tmp_path / "cursor-hook-payload-1.json").write_bytes(content)
    try:
        garbled = through_powershell(content, "cp1252").decode()
        reply = run_hook("cursor", garbled, env={"TEMP": str(tmp_path)})
    finally:
        stop_daemon(root)
    assert "rate_of_tax" in reply["agent_message"]
