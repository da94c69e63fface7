"""The settings, the model and each folder's services, renewed when the settings change."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ai_lsp.domain.errors import InputError
from ai_lsp.models.base import CompletionModel
from ai_lsp.models.providers import create_model
from ai_lsp.server.documents import Documents
from ai_lsp.server.options import EditorOptions
from ai_lsp.settings.editor_choices import remember_choices
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.closing import Closable
from ai_lsp.system.workspace import find_root

if TYPE_CHECKING:
    from ai_lsp.completion.pipeline import Pipeline
    from ai_lsp.gate.gate import Gate
    from ai_lsp.index.workspace import WorkspaceIndex
    from ai_lsp.server.folder import Folder

_log = logging.getLogger(__name__)


class Workspaces:
    """The methods that take news return what it outdates, for the caller to close."""

    def __init__(
        self, documents: Documents, flags: Mapping[str, object], warn: Callable[[str], None]
    ) -> None:
        self.folders: list[Path] = []
        self.options = EditorOptions()
        self.settings = Settings()
        self.keys: dict[str, str] = {}
        self._documents, self._flags, self._warn = documents, flags, warn
        self._problems_told: set[str] = set()
        self._model: CompletionModel | None = None
        self._in_use: dict[Path, Folder] = {}
        self._pipelines: dict[Path, Pipeline] = {}

    @property
    def model(self) -> CompletionModel:
        self._model = self._model or create_model(self.settings, self.keys)
        return self._model

    def root_of(self, path: Path) -> Path:
        enclosing = [folder for folder in self.folders if path.is_relative_to(folder)]
        return max(enclosing, key=lambda folder: len(folder.parts), default=None) or find_root(path)

    def settings_of(self, root: Path | None) -> Settings:
        editor = self.options.settings
        settings = load_settings(root, editor=editor, flags=self._flags, on_problem=self._tell_once)
        interpreter = settings.python_interpreter or self.options.interpreter
        return replace(settings, python_interpreter=interpreter)

    def gate(self, path: Path) -> Gate:
        return self.folder(self.root_of(path)).gate

    def index(self, root: Path) -> WorkspaceIndex | None:
        """Only an open folder is indexed: the root of a stray file may be the whole home."""
        folder = self.folder(root)
        if folder.index is None and root in self.folders:
            folder.start_index()
        return folder.index

    def pipeline(self, path: Path) -> Pipeline:
        root = self.root_of(path)
        if root not in self._pipelines:
            from ai_lsp.completion.pipeline import Pipeline

            checkers = self.folder(root).checkers
            self._pipelines[root] = Pipeline(self.model, checkers, self.index(root))
        return self._pipelines[root]

    def buffer_changed(self, path: Path, text: str | None) -> None:
        """None says that the buffer was closed."""
        for root, folder in self._in_use.items():
            if folder.index and text is None:
                folder.index.forget(path)
            elif folder.index and text is not None and path.is_relative_to(root):
                folder.index.update(path, text.removeprefix("\ufeff"))

    def configure(self, options: EditorOptions, folders: list[Path]) -> list[Closable]:
        is_new_window = (options.trusted, folders) != (self.options.trusted, self.folders)
        self.options, self.folders = options, folders
        before, self.settings = self.settings, self.settings_of(None)
        if options.trusted:
            remember_choices(folders, self.settings)
        outdated: list[Closable] = [
            self._in_use.pop(root)
            for root, folder in list(self._in_use.items())
            if is_new_window or _differ(folder.checkers.settings, self.settings_of(root))
        ]
        if outdated:
            self._drop_pipelines()
        return outdated + (self._drop_model() if _differ(before, self.settings) else [])

    def use_keys(self, keys: dict[str, str]) -> list[Closable]:
        before, self.keys = self.keys, keys
        # A new model also forgets the back-off that a wrong key has earned.
        return self._drop_model() if keys != before and self.settings.provider != "embedded" else []

    async def close(self) -> None:
        for closable in (*self._drop_model(), *self._in_use.values()):
            await closable.close()

    def folder(self, root: Path) -> Folder:
        if root not in self._in_use:
            from ai_lsp.server.folder import Folder

            settings, buffers = self.settings_of(root), self._documents.buffers
            self._in_use[root] = Folder(root, settings, buffers, trusted=self.options.trusted)
        return self._in_use[root]

    def _drop_model(self) -> list[Closable]:
        model, self._model = self._model, None
        self._drop_pipelines()
        return [model] if model else []

    def _drop_pipelines(self) -> None:
        while self._pipelines:
            self._pipelines.popitem()[1].stop()

    def _tell_once(self, problem: InputError) -> None:
        if str(problem) not in self._problems_told:
            self._problems_told.add(str(problem))
            _log.warning("%s", problem)
            self._warn(str(problem))


def _differ(old: Settings, new: Settings) -> bool:
    """Pausing is frequent, and no reason to restart anything."""
    return new != replace(
        old,
        enabled=new.enabled,
        paused_languages=new.paused_languages,
        trigger=new.trigger,
        next_edits=new.next_edits,
    )
