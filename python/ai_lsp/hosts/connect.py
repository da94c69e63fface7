"""Puts the gate into a host's settings for one workspace, and takes it out again."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path

from ai_lsp.changes.replacement import with_line_ends_of
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import with_lf
from ai_lsp.hosts import launcher, sharing, wiring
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


def connect(host: str, root: Path, remove: bool = False, *, shared: bool = False) -> str:
    """Adds or removes a host's hooks. Returns what was done, and what the user must do next.

    `shared` hooks name no path on this machine, so they can be committed.
    """
    if host not in HOSTS:
        raise InputError(f"There is no agent {host}. Choose one of {', '.join(HOSTS)}.")
    adapter = HOSTS[host]
    try:
        if remove:
            return _disconnect(adapter, root)
        return _connect_team(adapter, root) if shared else _connect_person(adapter, root)
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or root}: {error.strerror}.") from error


def outdated_connections(root: Path) -> dict[str, str]:
    """By the title of each agent whose hooks miss one of its tools, what to do about it."""
    remedies = {}
    for host in HOSTS.values():
        command = f"ai-lsp connect {host.name}{' --shared' if _is_shared(host, root) else ''}"
        for name in _files(host):
            with contextlib.suppress(ValueError, RecursionError):
                if missed := ", ".join(wiring.unhooked_tools(host, saved(root / name) or "{}")):
                    remedies[host.title] = (
                        f"Its hooks do not cover {missed}. Run `{command}` again."
                    )
    return remedies


def _connect_person(host: Host, root: Path) -> str:
    if _is_shared(host, root):
        launcher.install()
        return f"{host.title} is already connected for the whole team. {host.next_step}"
    name = host.personal_file or host.settings_file
    done = _add_hooks(host, root, name, launcher.hook_command(host))
    if host.personal_file:
        sharing.hide(root, name)
    if sharing.is_ignored(root, name):
        return done
    return (
        f"{done} The file names a path on this machine, so keep that change out of your commits. "
        f"`ai-lsp connect {host.name} --shared` writes hooks for a team."
    )


def _connect_team(host: Host, root: Path) -> str:
    name = host.settings_file
    done = _add_hooks(host, root, name, sharing.hook_command(host, root))
    sharing.write_script(root)
    sharing.unhide(root, name)
    done += f" Commit {name} and {sharing.FOLDER}/."
    if ignored := [each for each in (name, sharing.SCRIPT) if sharing.is_ignored(root, each)]:
        done += f" git ignores {' and '.join(ignored)}, so use `git add --force`."
    return done


def _disconnect(host: Host, root: Path) -> str:
    was_shared = _is_shared(host, root)
    removed = [name for name in _files(host) if _remove_hooks(host, root, name)]
    if not removed:
        return f"{host.title} is not connected in {' or '.join(_files(host))}."
    if was_shared and not any(_is_shared(each, root) for each in HOSTS.values()):
        sharing.remove_script(root)
    done = f"Disconnected {host.title}. Its running sessions may keep the hooks until they end."
    return f"{done} If you commit this, it holds for the whole team." if was_shared else done


def _add_hooks(host: Host, root: Path, name: str, command: str) -> str:
    """Leaves the hooks in this one of the host's files, since two sets would both run."""
    path = root / name
    with _parsing(path):
        source = read_source(path) if path.exists() else None
        is_current = _is_current(host, command, source.text if source else None)
        if not is_current:
            _write_hooks(host, path, source, command)
        steps = _next_steps(host, source)
    launcher.install()
    for other in _files(host):
        if other != name and _remove_hooks(host, root, other):
            steps = f"Its earlier hooks are gone from {other}. {steps}"
    done = f"{host.title} is already connected" if is_current else f"Connected {host.title}"
    return f"{done} in {name}. {steps}"


def _write_hooks(host: Host, path: Path, source: SourceFile | None, command: str) -> None:
    original = _without_ours(host, path, source.text) if source else None
    if host.entry:
        connected, receipt = wiring.add_hooks(host, command, original)
    elif original is None:
        connected = with_line_ends_of(source.text if source else "", wiring.plugin(host, command))
        receipt = Receipt()
    else:
        raise InputError(f"{path} was left as it is, as AI LSP did not write it.")
    require_writable(path)
    stored = {"format": 1, **dataclasses.asdict(receipt)}
    write_atomically(_receipt_file(path), json.dumps(stored).encode())
    save(path, (source or SourceFile("")).encode(connected))


def _remove_hooks(host: Host, root: Path, name: str) -> bool:
    """False if the file has none of ours."""
    path = root / name
    if not _mentions(path, f" hook {host.name}"):
        return False
    with _parsing(path):
        source = read_source(path)
        text = _without_ours(host, path, source.text)
    if text == source.text:
        return False
    if text is None:
        require_writable(path)
        path.unlink()
        sharing.unhide(root, name)
        with contextlib.suppress(OSError):  # Only empty folders go.
            for folder in path.parents[: name.count("/")]:
                folder.rmdir()
    else:
        save(path, source.encode(text))
    _receipt_file(path).unlink(missing_ok=True)
    return True


def _files(host: Host) -> list[str]:
    return list(dict.fromkeys(filter(None, (host.personal_file, host.settings_file))))


def _is_shared(host: Host, root: Path) -> bool:
    return _mentions(root / host.settings_file, sharing.SCRIPT)


def _mentions(path: Path, words: str) -> bool:
    return words in (saved(path) or "")


@contextlib.contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} was left as it is, as it cannot be parsed: {error}.") from error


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
