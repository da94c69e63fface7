"""Installs every language's checkers, and says which are there."""

from ai_lsp.domain.progress import Progress, no_progress
from ai_lsp.languages.checking import built_in
from ai_lsp.languages.generic import CustomChecking
from ai_lsp.lsp.install import CheckerState, Package, install
from ai_lsp.settings.schema import Settings


def packages() -> list[Package]:
    return list(dict.fromkeys(each for it in built_in().values() for each in it.packages))


async def install_checkers(progress: Progress = no_progress) -> None:
    for package in packages():
        await install(package, progress)


def checker_states(settings: Settings) -> list[CheckerState]:
    custom = (CustomChecking(name, checker) for name, checker in settings.languages.items())
    checkings = dict.fromkeys([*built_in().values(), *custom])
    return [state for checking in checkings for state in checking.states()]
