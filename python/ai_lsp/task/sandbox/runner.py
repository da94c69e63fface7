"""Gives each command its program, its variables and its view of the files."""

import asyncio
import contextlib
import functools
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ai_lsp.languages.toolchain import gathered
from ai_lsp.settings.schema import TaskPermissions
from ai_lsp.system.mirror import delete
from ai_lsp.system.platforms import is_folder, is_namesake
from ai_lsp.task.commands import RefusedCommand
from ai_lsp.task.copy import WorkCopy
from ai_lsp.task.sandbox import allowlist, environment
from ai_lsp.task.sandbox.confinement import Confinement, Isolation
from ai_lsp.task.sandbox.running import CommandResult, run_command


class Sandbox:
    """Runs commands in `folder`, one at a time, each with a new home and temporary folder."""

    def __init__(
        self,
        copy: WorkCopy,
        permissions: TaskPermissions,
        timeout: float,
        isolation: Isolation | None,
        folder: Path = Path(),
    ) -> None:
        self.folder, self.environments = copy.root / folder, copy.environments(folder)
        self.copy, self.permissions = copy, permissions
        self.timeout, self.isolation = timeout, isolation
        # Files that a command leaves here can be read until the next one starts.
        self.reports = copy.folder / "scratch/reports"
        self._search_path = environment.search_path(copy, self.folder)
        found = {name: self._find(name) for name in allowlist.names(permissions)}
        self._programs = {name: program for name, program in found.items() if program}
        self.allowed_commands = tuple(self._programs)
        self._private = (Path.home().resolve(), copy.original_top, copy.folder.parent)
        self._lock = asyncio.Lock()

    def within(self, folder: Path) -> "Sandbox":
        """The sandbox for a folder relative to the root, with that project's tools."""
        if self.copy.root / folder == self.folder:
            return self
        inner = Sandbox(self.copy, self.permissions, self.timeout, self.isolation, folder)
        inner._lock = self._lock
        return inner

    async def run(self, argv: Sequence[str]) -> CommandResult:
        """Runs what the model or the repository asks for, or raises `RefusedCommand`."""
        allowlist.check(argv, self.allowed_commands, self.copy, self.folder)
        return await self._run(argv, "commands", {})

    async def run_tests(self, argv: Sequence[str], variables: Mapping[str, str]) -> CommandResult:
        """Runs a test command, with build caches that no other can spoil."""
        return await self._run(argv, "tests", variables)

    def share_builds(self, other: "Sandbox") -> None:
        """Hands on what the tests have built. Only for the time before the first command."""
        for name in gathered(lambda each: each.portable_caches):
            if is_folder(built := self._cache("tests") / name):
                shared = self._cache("commands") / name
                shutil.copytree(built, shared, symlinks=True, dirs_exist_ok=True)
                other._cache("tests").mkdir(parents=True, exist_ok=True)
                built.rename(other._cache("tests") / name)

    def variables(self, scratch: Path = Path(), cache: Path = Path()) -> dict[str, str]:
        folder = self.folder.relative_to(self.copy.root)
        return environment.variables(self.copy, self.permissions, folder, scratch, cache)

    async def _run(
        self, argv: Sequence[str], purpose: str, variables: Mapping[str, str]
    ) -> CommandResult:
        if not (program := self._programs.get(argv[0]) or self._find(argv[0])):
            raise RefusedCommand(f"`{argv[0]}` is not installed.")
        scratch, cache = self.reports.parent, self._cache(purpose)
        async with self._lock, contextlib.AsyncExitStack() as stack:
            await asyncio.to_thread(self._prepare, scratch, cache)
            command = [str(program), *argv[1:]]
            env = {**self.variables(scratch, cache), "PATH": self._search_path, **variables}
            descriptors: Sequence[int] = ()
            if self.isolation:
                confinement = self._confinement(program, scratch, cache)
                command, descriptors = await stack.enter_async_context(
                    self.isolation.confine(command, confinement)
                )
            return await run_command(command, self.folder, env, self.timeout, descriptors)

    def _cache(self, purpose: str) -> Path:
        return self.copy.folder / "caches" / purpose

    def _prepare(self, scratch: Path, cache: Path) -> None:
        delete(scratch)
        for folder in (scratch / "home", scratch / "tmp", self.reports, cache, self.copy.root):
            folder.mkdir(parents=True, exist_ok=True)
        environment.link_toolchains(scratch / "home")

    def _confinement(self, program: Path, scratch: Path, cache: Path) -> Confinement:
        copy = self.copy
        lent = (each.folder for each in self.environments.values())
        own = () if program in self._programs.values() else self._readable([program])
        return Confinement(
            folder=self.folder,
            writable=(copy.root, scratch, cache),
            readable=(copy.top, *lent, *sorted({*self._installed, *own})),
            hidden=self._private,
            temporary=scratch / "tmp",
            ports=self.permissions.ports,
        )

    @functools.cached_property
    def _installed(self) -> set[Path]:
        return self._readable(self._programs.values())

    def _readable(self, programs: Iterable[Path]) -> set[Path]:
        copy = self.copy
        # A command can turn any link in the copy, so none of those may widen its view.
        outside = [path for path in programs if not path.is_relative_to(copy.folder)]
        for each in self.environments.values():
            outside += (each.program, *each.links)
        # A stray link or PATH entry must not open the whole of a private folder.
        too_wide = {above for folder in self._private for above in (folder, *folder.parents)}
        return {
            path
            for path in (*environment.needed_by(outside), *copy.borrowed)
            if path.resolve() not in too_wide and not path.is_relative_to(copy.folder)
        }

    def _find(self, name: str) -> Path | None:
        is_path = Path(name).name != name
        found = shutil.which(self.folder / name if is_path else name, path=self._search_path)
        return Path(found).absolute() if found and not is_namesake(Path(found)) else None
