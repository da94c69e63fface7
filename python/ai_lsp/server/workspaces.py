"""The settings, the model and each folder's checkers, renewed when the settings change."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ai_lsp.checkers.pool import Checkers
from ai_lsp.completion.pipeline import Pipeline
from ai_lsp.domain.errors import InputError
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.models.base import CompletionModel
from ai_lsp.models.providers import create_model
from ai_lsp.server.documents import Documents
from ai_lsp.settings.consent import downloads_allowed
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.closing import Closable
from ai_lsp.system.workspace import find_root

_log = logging.getLogger(__name__)

Assembly = Callable[[CompletionModel, Checkers, WorkspaceIndex | None], Pipeline]


class Workspaces:
    def __init__(
        self, documents: Documents, flags: Mapping[str, object], warn: Callable[[str], None]
    ) -> None:
        self.folders: list[Path] = []
        self.settings = Settings()
        self._documents, self._flags, self._warn = documents, flags, warn
        self._editor_settings: Mapping[str, object] = {}
        self._interpreter = ""
        self._problems_told: set[str] = set()
        self._model: CompletionModel | None = None
        self._checkers: dict[Path, Checkers] = {}
        self._indexes: dict[Path, WorkspaceIndex] = {}
        self._pipelines: dict[Path, Pipeline] = {}
        self._assemble: Assembly = Pipeline

    @property
    def model(self) -> CompletionModel:
        self._model = self._model or create_model(self.settings)
        return self._model

    def root_of(self, path: Path) -> Path:
        enclosing = [folder for folder in self.folders if path.is_relative_to(folder)]
        return max(enclosing, key=lambda folder: len(folder.parts), default=None) or find_root(path)

    def checkers(self, root: Path) -> Checkers:
        if root not in self._checkers:
            self._checkers[root] = Checkers(
                root,
                self._load(root),
                buffers=self._documents.buffers,
                may_install=lambda: bool(downloads_allowed()),
            )
        return self._checkers[root]

    def index(self, root: Path) -> WorkspaceIndex | None:
        """Only an open folder is indexed: the root of a stray file may be the whole home."""
        if root not in self._indexes and root in self.folders:
            index = self._indexes[root] = WorkspaceIndex(root, self.checkers(root).settings)
            for path, text in self._documents.buffers().items():
                if path.is_relative_to(root):
                    index.update(path, text)
            index.start()
        return self._indexes.get(root)

    def buffer_changed(self, path: Path, text: str | None) -> None:
        """None says that the buffer was closed."""
        for root, index in self._indexes.items():
            if text is None:
                index.forget(path)
            elif path.is_relative_to(root):
                index.update(path, text.removeprefix("\ufeff"))

    def pipeline(self, path: Path) -> Pipeline:
        root = self.root_of(path)
        if root not in self._pipelines:
            self._pipelines[root] = self._assemble(
                self.model, self.checkers(root), self.index(root)
            )
        return self._pipelines[root]

    def assemble_with(self, assemble: Assembly) -> None:
        """Lets a benchmark run other pipelines in the real server."""
        self._assemble = assemble
        self._drop_pipelines()

    def configure(self, options: object) -> list[Closable]:
        """Takes the editor's options, and returns what they outdate, for the caller to close."""
        if isinstance(options, Mapping):
            chosen = options.get("settings", options.get("aiLsp"))
            self._editor_settings = chosen if isinstance(chosen, Mapping) else {}
            self._interpreter = str(options.get("interpreter") or "")
        return self.reload()

    def reload(self) -> list[Closable]:
        before, self.settings = self.settings, self._load(None)
        outdated: list[Closable] = [
            self._checkers.pop(root)
            for root, checkers in list(self._checkers.items())
            if _without_pauses(checkers.settings) != _without_pauses(self._load(root))
        ]
        outdated += [
            self._indexes.pop(root)
            for root in list(self._indexes)
            if root not in self._checkers or root not in self.folders
        ]
        if self._model and _without_pauses(before) != _without_pauses(self.settings):
            outdated.append(self._model)
            self._model = None
        if outdated:
            self._drop_pipelines()
        return outdated

    async def close(self) -> None:
        self._drop_pipelines()
        while self._indexes:
            await self._indexes.popitem()[1].close()
        while self._checkers:
            await self._checkers.popitem()[1].close()
        if self._model:
            await self._model.close()

    def _drop_pipelines(self) -> None:
        while self._pipelines:
            self._pipelines.popitem()[1].stop()

    def _load(self, root: Path | None) -> Settings:
        settings = load_settings(
            root, editor=self._editor_settings, flags=self._flags, on_problem=self._tell_once
        )
        return replace(
            settings, python_interpreter=self._interpreter or settings.python_interpreter
        )

    def _tell_once(self, problem: InputError) -> None:
        if str(problem) not in self._problems_told:
            self._problems_told.add(str(problem))
            _log.warning("%s", problem)
            self._warn(str(problem))


def _without_pauses(settings: Settings) -> Settings:
    """Pausing is frequent, and no reason to restart anything."""
    return replace(settings, enabled=True, paused_languages=(), trigger="automatic")
