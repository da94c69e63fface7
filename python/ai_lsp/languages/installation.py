"""Installs every language's checkers, and says which are there."""

from pathlib import Path

from ai_lsp.domain.progress import Progress, no_progress
from ai_lsp.languages.checking import Checking, built_in, built_in_for
from ai_lsp.languages.generic import CustomChecking
from ai_lsp.lsp.install import CheckerState, Package, install
from ai_lsp.settings.schema import Settings
from ai_lsp.system.walk import walk


def wanted(root: Path | None = None) -> list[Checking]:
    """The languages to install. Some are wanted only if the workspace at `root` has their files."""
    used = set(map(built_in_for, walk(root).files)) if root else set()
    return [it for it in built_in().values() if it in used or not it.is_on_demand]


def packages(root: Path | None = None) -> list[Package]:
    return list(dict.fromkeys(each for it in wanted(root) for each in it.packages))


async def install_checkers(progress: Progress = no_progress, root: Path | None = None) -> None:
    for package in packages(root):
        await install(package, progress)


def checker_states(settings: Settings, root: Path | None = None) -> list[CheckerState]:
    custom = (CustomChecking(name, checker) for name, checker in settings.languages.items())
    checkings = dict.fromkeys([*wanted(root), *custom])
    return [state for checking in checkings for state in checking.states()]
