"""Puts the gate into a host's settings for one workspace, and takes it out again."""

import contextlib
import dataclasses
import json
from pathlib import Path

from ai_lsp.changes.replacement import with_line_ends_of
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import with_lf
from ai_lsp.hosts import launcher, wiring
from ai_lsp.hosts.adapters.base import BYTE_ORDER_MARK, COMMENTS, Host
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.wiring import Receipt
from ai_lsp.syntax.jsonc import JsonText
from ai_lsp.system.files import (
    SourceFile,
    read_source,
    require_writable,
    save,
    saved,
    write_atomically,
)
from ai_lsp.system.folders import data_folder, name_for

TITLES = {name: host.title for name, host in HOSTS.items()}


def connect(host: str, root: Path, remove: bool = False) -> str:
    """Adds or removes a host's hooks. Returns what was done, and what the user must do next."""
    if host not in HOSTS:
        raise InputError(f"There is no agent {host}. Choose one of {', '.join(HOSTS)}.")
    adapter = HOSTS[host]
    path = root / adapter.settings_file
    try:
        source = read_source(path) if path.exists() else None
        return (_disconnect if remove else _connect)(adapter, path, source)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} was left as it is, as it cannot be parsed: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or path}: {error.strerror}.") from error


def outdated_connections(root: Path) -> dict[str, str]:
    """By the title of each agent whose hooks miss one of its tools, what to do about it."""
    remedies = {}
    for host in HOSTS.values():
        with contextlib.suppress(ValueError, RecursionError):
            if missed := wiring.unhooked_tools(host, saved(root / host.settings_file) or "{}"):
                remedies[host.title] = (
                    f"Its hooks do not cover {', '.join(missed)}. "
                    f"Run `ai-lsp connect {host.name}` again."
                )
    return remedies


def _connect(host: Host, path: Path, source: SourceFile | None) -> str:
    command, text = launcher.hook_command(host), source.text if source else None
    if _is_current(host, command, text):
        launcher.install()
        steps = _next_steps(host, source)
        return f"{host.title} is already connected in {host.settings_file}. {steps}"
    original = None if text is None else _without_ours(host, path, text)
    if host.entry:
        connected, receipt = wiring.add_hooks(host, command, original)
    elif original is None:
        connected, receipt = with_line_ends_of(text or "", wiring.plugin(host, command)), Receipt()
    else:
        raise InputError(f"{path} was left as it is, as AI LSP did not write it.")
    require_writable(path)
    launcher.install()
    stored = {"format": 1, **dataclasses.asdict(receipt)}
    write_atomically(_receipt_file(path), json.dumps(stored).encode())
    save(path, (source or SourceFile("")).encode(connected))
    return (
        f"Connected {host.title} in {host.settings_file}. {_next_steps(host, source)} "
        "The file now names a path on this machine, so keep that change out of your commits."
    )


def _next_steps(host: Host, source: SourceFile | None) -> str:
    if not source or not host.unsupported_syntax:
        return host.next_step
    has_comments = bool(source.text.strip()) and JsonText(source.text).has_comments
    has = {COMMENTS: has_comments, BYTE_ORDER_MARK: bool(source.mark)}
    if obstacles := " and ".join(each for each in host.unsupported_syntax if has[each]):
        return (
            f"But {host.title} ignores that file while it has {obstacles}, "
            f"so THE GATE IS OFF until you save it as plain JSON. {host.next_step}"
        )
    return host.next_step


def _disconnect(host: Host, path: Path, source: SourceFile | None) -> str:
    if source is None or (text := _without_ours(host, path, source.text)) == source.text:
        return f"{host.title} is not connected in {host.settings_file}."
    if text is None:
        require_writable(path)
        path.unlink()
        with contextlib.suppress(OSError):  # Only empty folders go.
            for folder in path.parents[: host.settings_file.count("/")]:
                folder.rmdir()
    else:
        save(path, source.encode(text))
    _receipt_file(path).unlink(missing_ok=True)
    return f"Disconnected {host.title}. Its running sessions may keep the hooks until they end."


def _is_current(host: Host, command: str, text: str | None) -> bool:
    if not host.entry:
        return with_lf(text or "") == wiring.plugin(host, command)
    found = wiring.our_entries(text) if text and text.strip() else []
    return len(found) == len(host.events) and dict(found) == wiring.entries(host, command)


def _without_ours(host: Host, path: Path, text: str) -> str | None:
    if not host.entry:
        return None if f"ai-lsp connect {host.name}" in text else text
    try:
        stored = json.loads(_receipt_file(path).read_bytes())
        receipt = Receipt(stored["had_file"], stored["blanks"], stored["added_keys"])
    except (OSError, ValueError, KeyError, TypeError):
        receipt = Receipt()
    return wiring.remove_hooks(host, text, receipt)


def _receipt_file(path: Path) -> Path:
    return data_folder() / "connections" / f"{name_for(path)}.json"
