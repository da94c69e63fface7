"""One call of a hook: a host's payload in, that host's reply out. A failure is never silent."""

import errno
import json
import os
import sys
import time
from pathlib import Path

from ai_lsp.daemon import client
from ai_lsp.domain.errors import AiLspError
from ai_lsp.hosts.adapters.base import Host, Json, parse
from ai_lsp.hosts.adapters.cursor import original_payload
from ai_lsp.hosts.adapters.registry import real_host
from ai_lsp.hosts.events import REFUSED_STOP, Action, Answer, HookCall, HookEvent
from ai_lsp.hosts.worktrees import concerned, is_linked_work_tree
from ai_lsp.system.folders import data_folder
from ai_lsp.system.workspace import find_root

# Neither the workspace's modules nor the host's PYTHON* variables may reach our interpreter.
PYTHON = (sys.executable, "-E", "-P", "-m")

_SECONDS = 25  # Below the shortest default of any host, in case a user wired the hook by hand.
_STOP_SECONDS = 100
_PROBE_BYTES = 64 * 1024


def respond(named: Host, source: bytes) -> str:
    """The text that the hook prints. It always exits 0: hosts disagree on any other status."""
    # What a failure goes by, until the payload has said more.
    host, event, payload = named, HookEvent.BEFORE_TOOL, Json()
    call = None
    try:
        if sys.platform == "win32" and (temporary := os.environ.get("TEMP")):
            source = original_payload(source, Path(temporary))
        payload = parse(source.decode("utf-8", "replace").lstrip("\ufeff"))
        host = real_host(named, payload)
        payload = host.normalize(payload)
        answer = Answer()
        if known := host.event_of(payload):
            event = known
            call = host.read_call(event, payload)
            answer = _ask(call, host, named)
    except Exception as error:
        answer = _failure(error, named, event, is_follow_up=bool(payload.get("stop_hook_active")))
        if call and (fault := _storage_fault(error)):
            answer = _without_storage(fault, event, call.action)
        elif call and call.action.reads:
            answer = Answer(notice=answer.refusal or answer.notice)
    reply = host.reply(event, answer)
    return "" if reply is None else host.preface(answer) + json.dumps(reply)


def _ask(call: HookCall, host: Host, named: Host) -> Answer:
    if call.event in (HookEvent.BEFORE_TOOL, HookEvent.AFTER_TOOL) and not any(call.action):
        return Answer()
    folder = Path(call.folder).resolve()
    root = _workspace(folder, host)
    if host is not named and _is_connected(host, (folder, root)):
        return Answer()  # The host's own hook gets this event too.
    call = call._replace(folder=str(folder))
    seconds = _STOP_SECONDS if call.event is HookEvent.STOP else _SECONDS
    program, began, answers = (*PYTHON, "ai_lsp.hosts.background"), time.monotonic(), []
    for tree in concerned(call, root):
        left = max(1, round(seconds - (time.monotonic() - began)))
        answer = Answer(**client.ask(tree, {"event": call}, program=program, seconds=left))
        place = "" if tree == root else f"\nThese paths are in the work tree {tree}."
        answers.append([text and text + place for text in answer])
    return Answer(*("\n".join(filter(None, texts)) for texts in zip(*answers, strict=True)))


def _workspace(folder: Path, host: Host) -> Path:
    """The agent's workspace. Entering a subproject keeps it; entering a work tree does not."""
    if not folder.is_dir():
        raise AiLspError(f"The agent's folder {folder} does not exist.")
    root, project = find_root(folder), os.environ.get(host.project_variable)
    if project and root.is_relative_to(Path(project).resolve()) and not is_linked_work_tree(root):
        return find_root(Path(project))
    return root


def _is_connected(host: Host, folders: tuple[Path, ...]) -> bool:
    files = (folder / host.settings_file for folder in folders)
    return any(f" hook {host.name}".encode() in f.read_bytes() for f in files if f.is_file())


def _failure(error: Exception, host: Host, event: HookEvent, *, is_follow_up: bool) -> Answer:
    cause = str(error) if isinstance(error, AiLspError) else f"{error!r}."
    message = (
        f"AI LSP could not check this. {cause} "
        f"To work without the gate, the user can run `ai-lsp connect {host.name} --remove`."
    )
    if event is HookEvent.BEFORE_TOOL:
        return Answer(refusal=message)
    if event is HookEvent.AFTER_TOOL:
        return Answer(advice=message, notice=message)
    # Refusals are counted by the daemon. Without it, one refusal is all that cannot trap.
    if event is HookEvent.STOP and not is_follow_up:
        return Answer(refusal=f"{REFUSED_STOP} {message}")
    return Answer(notice=message)


def _storage_fault(error: Exception) -> str:
    """Why the data folder cannot be written, if that may be behind the error."""
    import tempfile

    try:
        (folder := data_folder() / "daemons").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_PROBE_BYTES))
    except OSError as fault:
        return fault.strerror or str(fault)
    # There may be room for the probe, but not for the daemon's copies.
    return full if (full := os.strerror(errno.ENOSPC)) in str(error) else ""


def _without_storage(fault: str, event: HookEvent, action: Action) -> Answer:
    """Only edits are refused, so that a command can still make room."""
    from ai_lsp.hosts.safeguards import objection_to_command

    message = (
        f"AI LSP cannot write to its data folder {data_folder()}: {fault}. "
        "Until it can, edits are refused and nothing else is checked."
    )
    if event is not HookEvent.BEFORE_TOOL:
        return Answer(notice=message)
    if action.edits:
        return Answer(refusal=message)
    return Answer(refusal=objection_to_command(action.command))
