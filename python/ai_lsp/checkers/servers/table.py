"""Which server checks which file."""

from collections.abc import Callable
from pathlib import Path

from ai_lsp.checkers.servers import python, typescript
from ai_lsp.checkers.servers.base import Server
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.languages import language_of
from ai_lsp.settings.schema import Settings

_BY_LANGUAGE: dict[str, Callable[[Path, Path, Settings], Server]] = {
    "python": python.server_for,
    **dict.fromkeys(typescript.LANGUAGES, typescript.server_for),
}


def covers(path: Path, settings: Settings) -> bool:
    return language_of(path) in _BY_LANGUAGE


def server_for(path: Path, root: Path, settings: Settings) -> Server:
    if choose := _BY_LANGUAGE.get(language_of(path)):
        return choose(path, root, settings)
    raise CheckerError(f"There is no checker for {path.name}.")
