"""Copies a tree's files to another place. No link that it makes leads to the original's code."""

import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from ai_lsp.system.platforms import is_folder, link


class Mirror:
    """Fills `top` from `original`.

    Lent entries, such as installed packages, are there for the tests and are never a change.
    `borrowed` are the folders outside the copy that they lead to.
    """

    def __init__(self, original: Path, top: Path) -> None:
        self.original, self.top = original, top
        self.borrowed: set[Path] = set()
        self._lent: dict[str, tuple[Path | None, object]] = {}

    def counterpart(self, path: Path) -> Path:
        """The copy's version of a path of the original; any other path stays as it is."""
        is_ours = path.is_relative_to(self.original)
        return self.top / path.relative_to(self.original) if is_ours else path

    def has(self, path: Path) -> bool:
        """Whether a path of the original came with the repository."""
        return path.is_relative_to(self.original) and os.path.lexists(self.counterpart(path))

    def copy(self, name: str) -> None:
        source, place = self.original / name, self.top / name
        place.parent.mkdir(parents=True, exist_ok=True)
        if not place.parent.resolve().is_relative_to(self.top) or os.path.lexists(place):
            return  # A link has taken the place of one of its folders.
        if not source.is_symlink():
            shutil.copyfile(source, place)
            place.chmod(stat.S_IMODE(source.stat().st_mode) & 0o777 | 0o600)
            return
        target = source.readlink()
        reached = Path(os.path.normpath(source.parent / target))
        if target.is_absolute() or not reached.is_relative_to(self.original):
            target = self.counterpart(Path(os.path.realpath(source)))
        place.symlink_to(target, source.is_dir())

    def lend(self, name: str, target: Path | None = None) -> None:
        """Copies the entry, or makes it a link to `target`."""
        place = self.top / name
        if not place.parent.resolve().is_relative_to(self.top) or os.path.lexists(place):
            return
        if target:
            link(place, target)
        else:
            self.copy(name)
        self._lent[name] = target, _version(place)

    def tidy(self, kept: Iterable[str]) -> None:
        """Leaves only the `kept` files and what was lent, as it was lent."""
        intact = {name for name, lent in self._lent.items() if _version(self.top / name) == lent[1]}
        self._prune(self.top, "", {*kept, *intact})
        for name in self._lent.keys() - intact:
            if os.path.lexists(self.original / name):
                self.lend(name, self._lent[name][0])

    def _prune(self, folder: Path, prefix: str, kept: set[str]) -> bool:
        """Deletes what is not kept, and returns whether anything is left in the folder."""
        is_used = False
        for entry in os.listdir(folder):  # noqa: PTH208 - far cheaper.
            name = prefix + entry
            if name in kept or (
                is_folder(folder / entry)
                and os.access(folder / entry, os.R_OK | os.W_OK | os.X_OK)
                and self._prune(folder / entry, f"{name}/", kept)
            ):
                is_used = True
            else:
                delete(folder / entry)
        return is_used


def delete(path: Path) -> None:
    """Removes whatever is there, read-only folders included. It follows no link."""
    if not is_folder(path):
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(stat.S_IRWXU)
        for entry in path.iterdir():
            if os.name == "nt" and not entry.is_symlink() and entry.is_file():
                entry.chmod(stat.S_IWRITE)
            delete(entry)
        path.rmdir()


def _version(path: Path) -> object:
    try:
        found = path.lstat()
    except OSError:
        return None
    return found.st_ino, found.st_ctime_ns, found.st_mtime_ns, found.st_size
