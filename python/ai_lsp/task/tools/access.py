"""The files that a model's tools may reach: those in the copy that are not private."""

from pathlib import Path

from ai_lsp.changes.paths import inside
from ai_lsp.domain.errors import InputError
from ai_lsp.system.files import SourceFile, read_source
from ai_lsp.system.privacy import why_private
from ai_lsp.task.site import Site


def locate(site: Site, name: str) -> Path:
    try:
        path = inside(Path(name), site.root)
    except InputError as error:
        raise InputError(f"{name} is outside the project. Give a path relative to it.") from error
    require_public(site, site.root / name, name)
    return path


def read(site: Site, name: str) -> tuple[Path, SourceFile]:
    if not (path := locate(site, name)).exists():
        raise InputError(f"There is no file {name}. list_files and search show what there is.")
    if not path.is_file():
        raise InputError(f"{name} is not a file.")
    source = read_source(path)
    require_public(site, path, name, source.text)
    return path, source


def require_public(site: Site, path: Path, name: str, text: str = "") -> None:
    if reason := why_private(path, site.root, site.checkers.settings.exclude, text):
        raise InputError(f"{name} is private. {reason}")
