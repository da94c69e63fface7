"""Which server checks which file."""

import functools
from collections.abc import Callable
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.languages import generic as custom
from ai_lsp.languages.data import servers as data
from ai_lsp.languages.python import servers as python
from ai_lsp.languages.registry import language_id
from ai_lsp.languages.typescript import servers as typescript
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Server
from ai_lsp.settings.schema import Settings

_BY_LANGUAGE: dict[str, Callable[[Path, ProjectFiles], Server]] = {
    "python": python.server_for,
    **dict.fromkeys(typescript.LANGUAGES, typescript.server_for),
    "json": data.json_server_for,
    "jsonc": data.json_server_for,
    "yaml": data.yaml_server_for,
}


def covers(path: Path, settings: Settings) -> bool:
    return _is_built_in(path) or any(
        custom.takes(checker, path) for checker in settings.languages.values()
    )


def matters(path: Path, settings: Settings) -> bool:
    """Whether some server may read the file. A user's own server may read any."""
    return bool(settings.languages) or covers(path, settings) or path.suffix in (".toml", ".typed")


def server_for(path: Path, files: ProjectFiles) -> Server:
    for language, checker in files.settings.languages.items():
        if custom.takes(checker, path):
            root = files.nearest(path, lambda folder: False)
            return custom.CustomServer(Project(root, language), checker)
    if choose := _BY_LANGUAGE.get(language_id(path)):
        return choose(path, files)
    raise CheckerError(f"There is no checker for {path.name}.")


@functools.lru_cache(maxsize=20_000)  # Asked about every file, for every verdict.
def _is_built_in(path: Path) -> bool:
    return language_id(path) in _BY_LANGUAGE
