"""What the work tree has changed since a commit: staged, unstaged and untracked alike."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import with_lf
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import PROJECT_FILE, load_settings, with_project_file
from ai_lsp.system.files import MAX_FILE_BYTES, decode
from ai_lsp.system.git import blobs, git, names

MAX_CHANGED_FILES = 5_000

_REGULAR_FILE = "100"  # How its mode begins; links and submodules have others.
_NOT_THE_PROJECT = ("node_modules/", "site-packages/", "__pycache__/", ".venv/")
_SIMILAR = 0.5
_MAX_COMPARED_PAIRS = 2_500


def changes_since_commit(root: Path, ref: str = "HEAD") -> list[FileChange]:
    """The changes below `root`. Before the first commit, every file is new."""
    compare = ("diff-index", "--raw", "-z", "--no-renames", "--relative", "--ignore-submodules")
    fields = names(git(root, *compare, _tree(root, ref), "--"))
    rows = {name: row.split() for row, name in zip(fields[::2], fields[1::2], strict=True)}
    old = {name: row[2] for name, row in rows.items() if row[0].startswith(f":{_REGULAR_FILE}")}
    excluded = (f"--exclude={folder}" for folder in _NOT_THE_PROJECT)
    untracked = names(git(root, "ls-files", "-z", "--others", "--exclude-standard", *excluded))
    contents = dict(zip(old, blobs(root, list(old.values())), strict=True))
    changes = []
    for name in sorted({*rows, *untracked}):
        if change := change_between(root / name, contents.get(name), _content(root / name)):
            changes.append(change)
        if len(changes) > MAX_CHANGED_FILES:
            raise InputError(
                f"More than {MAX_CHANGED_FILES} files differ from {ref}. "
                "Add generated folders to .gitignore, or choose a nearer commit."
            )
    return with_renames(changes)


def settings_before(
    root: Path, changes: list[FileChange], editor: dict[str, object] | None = None
) -> Settings:
    """The settings under the ai-lsp.toml that `changes` began with."""
    for change in changes:
        if change.old_path == root / PROJECT_FILE:
            try:
                return with_project_file(load_settings(editor=editor), change.before or "")
            except InputError:
                # It was broken, and the change may be what mends it.
                return load_settings(editor=editor)
    return load_settings(root, editor=editor)


def change_between(path: Path, old: bytes | None, new: bytes | None) -> FileChange | None:
    """None if they differ at most in their line ends or encoding, which git may convert."""
    if old == new:
        return None
    (before, was_unreadable), (after, unreadable) = _text(old, path), _text(new, path)
    if before is not None and after is not None and with_lf(before) == with_lf(after):
        return None
    return FileChange(path, "" if was_unreadable else before, after, unreadable=unreadable)


def with_renames(changes: list[FileChange]) -> list[FileChange]:
    """Joins each deleted file with the new one that is most like it, staged or not."""
    deleted = [change for change in changes if change.after is None and change.before]
    created = [change for change in changes if change.before is None and not change.unreadable]
    result = {change.path: change for change in changes}
    for _, old, new in sorted(_likenesses(deleted, created), key=lambda pair: -pair[0]):
        if old.path in result and result[new.path] is new:
            del result[old.path]
            result[new.path] = replace(new, before=old.before, moved_from=old.path)
    return list(result.values())


def _likenesses(
    deleted: list[FileChange], created: list[FileChange]
) -> Iterator[tuple[float, FileChange, FileChange]]:
    is_few = len(deleted) * len(created) <= _MAX_COMPARED_PAIRS
    for old in deleted:
        matcher = SequenceMatcher(None, b=(old.before or "").splitlines(), autojunk=False)
        for new in created:
            is_namesake = old.path.name == new.path.name
            if is_few or is_namesake or old.before == new.after:
                matcher.set_seq1((new.after or "").splitlines())
                if (likeness := matcher.quick_ratio()) >= _SIMILAR:
                    yield likeness + is_namesake, old, new


def _tree(root: Path, ref: str) -> str:
    git(root, "rev-parse", "--git-dir")
    asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{tree}}")
    if tree := git(root, *asked, may_fail=True):
        return tree.decode().strip()
    if ref != "HEAD":
        raise InputError(f"This repository has no commit {ref}. A shallow clone must fetch it.")
    return git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()


def _content(path: Path) -> bytes | None:
    """A link is not followed: its target is judged under its own name, or is not ours."""
    if path.is_symlink() or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            head = file.read(MAX_FILE_BYTES + 1)
            return head + (hashlib.file_digest(file, "sha256").digest() if file.peek(1) else b"")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _text(content: bytes | None, path: Path) -> tuple[str | None, str]:
    """The text, or the hash of what is no text and the reason."""
    try:
        return None if content is None else decode(content, Path(path.name)).text, ""
    except InputError as error:
        return hashlib.sha256(content or b"").hexdigest(), str(error)
