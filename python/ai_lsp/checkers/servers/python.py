"""ty and Pyright."""

from dataclasses import dataclass
from pathlib import Path

from ai_lsp.checkers.connection import Json
from ai_lsp.checkers.install import Installer, ty_program
from ai_lsp.checkers.project import Project
from ai_lsp.checkers.servers.base import Launch, Server, nearest
from ai_lsp.domain.languages import language_of
from ai_lsp.settings.schema import Settings


def server_for(path: Path, root: Path, settings: Settings) -> Server:
    folder = nearest(path, root, ("pyproject.toml", "setup.py", ".venv"))
    found = Path(settings.python_interpreter or folder / ".venv/bin/python")
    return Ty(Project(folder, "ty", found if found.exists() else None))


@dataclass(frozen=True)
class Ty(Server):
    async def launch(self, installer: Installer) -> Launch:
        python = self.project.interpreter
        own = {"environment": {"python": str(python)}} if python else {}
        options = {"configuration": own, "completions": {"autoImport": False}}
        return Launch((ty_program(), "server"), {"VIRTUAL_ENV": ""}, configuration={"ty": options})

    def reads(self, path: Path) -> bool:
        return language_of(path) == "python"

    def is_syntax(self, diagnostic: Json) -> bool:
        return bool(diagnostic.get("code") == "invalid-syntax")
