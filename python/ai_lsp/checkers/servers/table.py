"""Which server checks which file."""

import functools
from collections.abc import Callable
from pathlib import Path

from ai_lsp.checkers.project import Project
from ai_lsp.checkers.servers import custom, data, python, typescript
from ai_lsp.checkers.servers.base import Server
from ai_lsp.checkers.survey import Survey
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.languages import language_of
from ai_lsp.settings.schema import Settings

_BY_LANGUAGE: dict[str, Callable[[Path, Survey], Server]] = {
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


def server_for(path: Path, survey: Survey) -> Server:
    for language, checker in survey.settings.languages.items():
        if custom.takes(checker, path):
            root = survey.nearest(path, lambda folder: False)
            return custom.CustomServer(Project(root, language), checker)
    if choose := _BY_LANGUAGE.get(language_of(path)):
        return choose(path, survey)
    raise CheckerError(f"There is no checker for {path.name}.")


@functools.lru_cache(maxsize=20_000)  # Asked about every file, for every verdict.
def _is_built_in(path: Path) -> bool:
    return language_of(path) in _BY_LANGUAGE
