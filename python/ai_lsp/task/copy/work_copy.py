"""Makes a copy of the project, and follows what changes in it.

The original is only ever read. The copy's history lies beside it, out of every command's reach.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ai_lsp.changes.contents import change_between
from ai_lsp.changes.renames import with_renames
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.languages.toolchain import Environment, Toolchain, toolchains
from ai_lsp.settings.schema import Settings
from ai_lsp.system.folders import data_folder
from ai_lsp.system.git import top_level
from ai_lsp.system.mirror import Mirror
from ai_lsp.system.scratch import Scratch
from ai_lsp.task.copy.history import History
from ai_lsp.task.copy.inventory import take_inventory


class WorkCopy:
    """A copy whose `root` stands for `original`, inside the repository's copy at `top`."""

    @classmethod
    def create(cls, root: Path, settings: Settings | None = None) -> "WorkCopy":
        """Copies the project, which blocks. `settings` name the interpreter and excluded files."""
        original = root.resolve()
        original_top = top_level(original)
        storage = Scratch("task-", data_folder() / "copies")
        try:
            return cls(original, original_top, storage, settings or Settings())
        except BaseException as error:
            storage.remove()
            if isinstance(error, OSError):
                raise InputError(f"Cannot copy {original}: {error}.") from error
            raise

    def __init__(
        self, original: Path, original_top: Path, storage: Scratch, settings: Settings
    ) -> None:
        self.original, self.original_top, self._storage = original, original_top, storage
        self.folder = storage.path
        self.top = self.folder / "work" / (original_top.name or "project")
        self.root = self.top / original.relative_to(original_top)
        self.root.mkdir(parents=True)

        inventory = take_inventory(original_top, original, settings.exclude)
        self.withheld = [original_top / name for name in inventory.withheld]
        self._mirror = Mirror(original_top, self.top)
        for name in inventory.files:
            self._mirror.copy(name)
        for name in inventory.generated:
            self._mirror.lend(name)
        self._environments = {
            each: each.lend(
                self._mirror,
                original,
                inventory.files,
                self.folder / f"environments/{number}",
                settings,
            )
            for number, each in enumerate(toolchains())
        }
        self._history = History(self.folder / "history", self.top, self.root, inventory)
        self._start = self._checkpoint = self._history.commit("Start")

    @property
    def borrowed(self) -> frozenset[Path]:
        """The installed packages outside the copy that its links lead to."""
        return frozenset(self._mirror.borrowed)

    def environments(self, folder: Path = Path()) -> dict[Toolchain, Environment]:
        """Each language's nearest environment for a folder, which is relative to `root`."""
        return {
            toolchain: by_folder[at]
            for toolchain, by_folder in self._environments.items()
            for at in (*reversed(folder.parents), folder)
            if at in by_folder
        }

    def files(self) -> list[Path]:
        """The project's files below `root` as they are now, without what git ignores."""
        self._history.snapshot()
        paths = (self.top / name for name in self._history.names())
        return [path for path in paths if path.is_relative_to(self.root)]

    def grep(self, *options: str) -> bytes:
        """The output of `git grep` over `files`."""
        return self._history.grep(*options)

    def is_ignored(self, path: Path) -> bool:
        """Whether writing this file would be no change, and be undone before the tests run."""
        return self._history.ignores(path.relative_to(self.top).as_posix())

    def checkpoint(self, message: str) -> None:
        self._checkpoint = self._history.commit(message)

    def restore_checkpoint(self) -> None:
        self._restore(self._checkpoint)

    def changes(self) -> list[FileChange]:
        """The changes since the start. One of mode or line ends alone has `before == after`."""
        changes = []
        for name, old, new, is_link in self._history.differences(self._start):
            path = self.top / name
            change = change_between(path, old, new) or _change_without_text(path, new)
            changes.append(replace(change, unreadable=f"{name} is a link.") if is_link else change)
        return with_renames(changes)

    def patch(self) -> bytes:
        """The changes for `git apply`, with paths that start at the repository's top."""
        return self._history.patch(self._start)

    @contextlib.contextmanager
    def pristine(self) -> Iterator[None]:
        """Inside, the copy is the start plus the patch and nothing else; afterwards it is again.

        So no ignored file can sway a test, and nothing that a test writes becomes a change.
        """
        tree = self._history.snapshot()
        self._tidy()
        try:
            yield
        finally:
            if tree == self._start:
                self._history.ignore_new_files()
            self._restore(tree)

    def checker_settings(self, settings: Settings) -> Settings:
        """Names the copy's interpreters, lest a checker find one that the model has written."""
        for environment in self.environments().values():
            settings = replace(settings, **environment.settings)
        return settings

    def remove(self) -> None:
        self._storage.remove()

    def _restore(self, tree: str) -> None:
        self._history.check_out(tree)
        self._tidy()

    def _tidy(self) -> None:
        self._mirror.tidy(self._history.names())
        self.root.mkdir(parents=True, exist_ok=True)


def _change_without_text(path: Path, content: bytes | None) -> FileChange:
    created = change_between(path, None, content)
    assert created
    return replace(created, before=created.after)
