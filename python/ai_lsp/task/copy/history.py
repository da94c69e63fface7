"""The copy's own git repository. It stores bytes as they are, whatever the user's git would do."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.languages.toolchain import gathered
from ai_lsp.system.git import blobs, git, names
from ai_lsp.task.copy.inventory import CACHES, Inventory

_CONFIGURATION = """
[core]
  bare = false
  autocrlf = false
  compression = 0
  hooksPath = no-hooks
  ignoreStat = false
  trustctime = true
  checkStat = default
  sparseCheckout = false
  longpaths = true
[user]
  name = AI LSP
  email = ai-lsp@localhost
"""
_ATTRIBUTES = "* -text -filter -ident !eol !diff !working-tree-encoding\n"
_LITTER = gathered(lambda each: each.litter, *CACHES)
_BUILD_FOLDERS = ("build", "dist", "target", "coverage")
_LINK, _ABSENT = "120000", "000000"


class History:
    """Snapshots follow what happens below `root`; the rest stays as it began."""

    def __init__(self, folder: Path, top: Path, root: Path, inventory: Inventory) -> None:
        self._folder, self._top = folder, top
        self._prefix = "".join(f"{part}/" for part in root.relative_to(top).parts)
        self._parents: tuple[str, ...] = ()
        self._tree, self._names = "", list[str]()
        git(folder.parent, "init", "--quiet", "--bare", "--template=", str(folder))
        with (folder / "config").open("a") as file:
            file.write(_CONFIGURATION)
        (folder / "info").mkdir(exist_ok=True)
        (folder / "info/attributes").write_text(_ATTRIBUTES)
        patterns = "".join(f"\n{pattern}" for pattern in _LITTER).encode()
        (folder / "info/exclude").write_bytes(inventory.private_ignores + patterns + b"\n")
        self._ignore(
            f"{self._prefix}{name}/" for name in _BUILD_FOLDERS if not (root / name).exists()
        )
        self._ignore(inventory.generated)
        self._first = inventory.files
        self._record(name for name in inventory.files if not self._is_behind_link(name))

    def snapshot(self) -> str:
        """Records the files as they are, and returns the id of their tree."""
        known = [name for name in {*self._names, *self._first} if name.startswith(self._prefix)]
        gone = {name for name in known if not self._is_file(name)}
        if gone:
            self._git("update-index", "--force-remove", "-z", "--stdin", stdin=_joined(gone))
        self._record({*known, *self._new_files()} - gone)
        self._note_index(self._git("write-tree").decode().strip())
        return self._tree

    def commit(self, message: str) -> str:
        """Returns the id of the tree, as `snapshot` does."""
        command = ("commit-tree", "--no-gpg-sign", *self._parents, self.snapshot())
        text = message.replace("\0", "").encode(errors="replace")
        commit = self._git(*command, stdin=text).decode().strip()
        self._git("update-ref", "HEAD", commit)
        self._parents = ("-p", commit)
        return self._tree

    def check_out(self, tree: str) -> None:
        self._git("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
        self._note_index(tree)

    def names(self) -> list[str]:
        """The files of the last snapshot or check-out."""
        return self._names

    def differences(self, start: str) -> Iterator[tuple[str, bytes | None, bytes | None, bool]]:
        """Each changed file's name, old and new content, and whether it is now a link."""
        if (now := self.snapshot()) == start:
            return
        fields = names(self._git("diff-tree", "-r", "-z", "--no-renames", start, now))
        rows = [row.lstrip(":").split() for row in fields[::2]]
        ids = [row[side + 2] for row in rows for side in (0, 1) if row[side] != _ABSENT]
        contents = blobs(self._folder, ids)
        for name, (_, mode, old, new, _) in zip(fields[1::2], rows, strict=True):
            yield name, contents.get(old), contents.get(new), mode == _LINK

    def patch(self, start: str) -> bytes:
        return self._git("diff-tree", "-p", "--binary", "--no-renames", start, self.snapshot())

    def grep(self, *options: str) -> bytes:
        """Searches the files below `root`, and names them relative to it."""
        self.snapshot()
        places = (f"--git-dir={self._folder}", f"--work-tree={self._top}")
        return git(self._top / self._prefix, *places, "grep", *options, may_fail=True)

    def ignores(self, name: str) -> bool:
        with contextlib.suppress(InputError):  # Status 1 means no.
            return bool(self._git("check-ignore", "-z", "--stdin", stdin=_joined([f"./{name}"])))
        return False

    def ignore_new_files(self) -> None:
        self._ignore(self._new_files())

    def _note_index(self, tree: str) -> None:
        if tree != self._tree:
            self._tree, self._names = tree, names(self._git("ls-files", "-z"))

    def _new_files(self) -> list[str]:
        found = names(self._git("ls-files", "-z", "--others", "--exclude-standard"))
        return [name for name in found if name.startswith(self._prefix) and self._is_file(name)]

    def _is_file(self, name: str) -> bool:
        path = self._top / name
        return (path.is_symlink() or path.is_file()) and not self._is_behind_link(name)

    def _is_behind_link(self, name: str) -> bool:
        folder = (self._top / name).parent
        return os.path.realpath(folder) != str(folder)

    def _record(self, files: Iterable[str]) -> None:
        self._git("update-index", "--add", "--replace", "-z", "--stdin", stdin=_joined(files))

    def _ignore(self, files: Iterable[str]) -> None:
        with (self._folder / "info/exclude").open("ab") as file:
            for name in files:
                pattern = re.sub(r"[\\*?\[ ]", r"\\\g<0>", name).replace("\n", "?")
                file.write(os.fsencode(f"/{pattern}\n"))

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        places = (f"--git-dir={self._folder}", f"--work-tree={self._top}")
        return git(self._top, *places, *arguments, stdin=stdin)


def _joined(files: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in sorted(files))
