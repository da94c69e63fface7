"""`ai-lsp doctor`: tries each part for real, and says how to mend what fails."""

from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator, Awaitable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp import __version__
from ai_lsp.checkers import Checkers
from ai_lsp.cli.arguments import add_model_flags, model_flags
from ai_lsp.cli.output import Exit
from ai_lsp.domain.errors import AiLspError, InputError
from ai_lsp.domain.phrases import count
from ai_lsp.gate.dependents import projects_of
from ai_lsp.gate.own_checkers import commands_for
from ai_lsp.hosts.connect import outdated_connections
from ai_lsp.languages.checking import Checking, built_in, checking_for, covers
from ai_lsp.languages.generic import CustomChecking
from ai_lsp.languages.installation import checker_states, wanted
from ai_lsp.languages.registry import language_of
from ai_lsp.lsp.trial import Trial
from ai_lsp.models.providers import try_chat, try_completion
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings, user_file
from ai_lsp.system.closing import closing
from ai_lsp.system.folders import data_folder
from ai_lsp.system.programs import Programs
from ai_lsp.system.walk import walk
from ai_lsp.system.workspace import display_path, find_root
from ai_lsp.task.sandbox.isolation import isolation, why_no_isolation

_MAX_PROJECTS = 5


@dataclass(frozen=True)
class Examination:
    subject: str
    works: bool
    detail: str


def configure(parser: ArgumentParser) -> None:
    add_model_flags(parser)


async def run(arguments: Namespace) -> Exit:
    root = find_root(Path.cwd())
    print(
        f"AI LSP {__version__}\nWorkspace: {root}\nSettings: {user_file()}\nData: {data_folder()}\n"
    )
    ending = Exit.OK
    async for result in _examine(root, model_flags(arguments)):
        print(
            f"{'ok  ' if result.works else 'FAIL'}  {result.subject}: {result.detail}", flush=True
        )
        ending = ending if result.works else Exit.FAILED
    return ending


async def _examine(root: Path, flags: dict[str, object]) -> AsyncIterator[Examination]:
    problems: list[InputError] = []
    settings = load_settings(root, flags=flags, on_problem=problems.append)
    yield Examination("Settings", not problems, " ".join(map(str, problems)) or "valid")
    for agent, remedy in outdated_connections(root).items():
        yield Examination(agent, False, remedy)
    for state in checker_states(settings, root):
        yield Examination(state.name, state.is_installed, state.remedy or state.version or "found")
    used = wanted(root)
    async with closing(Checkers(root, settings, may_install=lambda: False)) as checkers:
        for language, checking in built_in().items():
            if checking.faulty_sample and checking in used:
                name, text = checking.faulty_sample
                yield await _try_checker(checkers, f"Checking {language}", root / name, text)
        for language, (checking, path) in _users_own(root, settings).items():
            yield await _try_own_server(checkers, f"Checking {language}", checking, path)
        async for examination in _deciders(checkers):
            yield examination
    if not settings.gate_only:
        yield await _try_model("Model", try_completion(settings))
    if settings.task_provider != "none":
        yield await _try_model("Chat model", try_chat(settings))
        if found := isolation():
            yield Examination("Sandbox", True, f"{found.name} isolates a task's commands")
        else:
            yield Examination("Sandbox", False, why_no_isolation())


async def _deciders(checkers: Checkers) -> AsyncIterator[Examination]:
    """Which program judges a finished change, in each language's largest projects."""
    async with checkers.trial({}, own_checkers=True) as trial:
        for projects in projects_of(trial).values():
            for root in sorted(projects, key=lambda each: -len(projects[each]))[:_MAX_PROJECTS]:
                subject = f"A finished change in {display_path(root, checkers.root)}"
                try:
                    yield Examination(subject, True, _decider(projects[root], trial))
                except AiLspError as error:
                    yield Examination(subject, False, str(error))


def _decider(paths: Sequence[Path], trial: Trial) -> str:
    own = [
        f"the project's own {command.project.checker} decides {count(covered, 'file')}"
        for command, covered in commands_for(paths, trial).items()
    ]
    server = max({trial.server(path) for path in paths}, key=lambda it: it.is_projects_own)
    whose = "the project's own" if server.is_projects_own else "AI LSP's"
    rest = f"{whose} {server.title} decides" + (" any others" if own else "")
    return "; ".join([*own, rest])


async def _try_checker(checkers: Checkers, subject: str, path: Path, text: str) -> Examination:
    try:
        async with checkers.trial({path: text}) as trial:
            findings, project = await trial.findings(path), await trial.project(path)
    except AiLspError as error:
        return Examination(subject, False, str(error))
    if not findings:
        return Examination(subject, False, f"{project.checker} missed an undefined name.")
    packages = f", with the packages of {project.interpreter}" if project.interpreter else ""
    return Examination(subject, True, f"{project.checker} found a planted error{packages}")


def _users_own(root: Path, settings: Settings) -> dict[str, tuple[Checking, Path]]:
    """By language, a file of the workspace for each server that we do not install."""
    found: dict[str, tuple[Checking, Path]] = {}
    for path in walk(root, lambda path: covers(path, settings)).files:
        checking = checking_for(path, settings)
        if isinstance(checking, CustomChecking):
            found.setdefault(checking.language, (checking, path))
        elif checking and not (checking.packages or checking.faulty_sample):
            found.setdefault(language_of(path).name, (checking, path))
    return found


async def _try_own_server(
    checkers: Checkers, subject: str, checking: Checking, path: Path
) -> Examination:
    """A server gives no findings before it has found the error that its canary plants."""
    try:
        tools = checking.find_tools(Programs())
        async with checkers.trial({}) as trial:
            await trial.findings(path)
            detail = f"{trial.server(path).title} found a planted error in {path.name}."
    except AiLspError as error:
        return Examination(subject, False, str(error))
    uses = f"It uses {', '.join(map(str, tools))}." if tools else ""
    return Examination(
        subject, True, " ".join(filter(None, [detail, uses, trial.blind_spots[path]]))
    )


async def _try_model(subject: str, trial: Awaitable[str]) -> Examination:
    try:
        return Examination(subject, True, await trial)
    except AiLspError as error:
        return Examination(subject, False, str(error))
