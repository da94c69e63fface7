"""A checker's command line, which decides a finished change."""

import os
import re
from asyncio.subprocess import PIPE
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.domain.positions import Lines
from ai_lsp.lsp.kept_copy import KeptCopy
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Launch
from ai_lsp.lsp.session import WHOLE_PROJECT
from ai_lsp.system.processes import communicate, spawn

_NAME = re.compile(r"[\w$.]*")
_MAX_CAUSE = 300

Position = tuple[int, int]  # A line and a column, which start at 1.


class Output:
    """What a command printed, and where that points in the user's files."""

    def __init__(
        self,
        status: int,
        stdout: str,
        stderr: str,
        original: Callable[[str], Path],
        text: Callable[[Path], str],
    ) -> None:
        self.status, self.stdout, self.stderr = status, stdout, stderr
        self._original, self._text = original, text
        self._lines: dict[Path, Lines] = {}

    def place(self, file: str, start: Position, end: Position | None = None) -> Place:
        """`file` is as printed, and `end` is exclusive. Without it, the place is a dotted name."""
        path = self._original(file)
        if path not in self._lines:
            self._lines[path] = Lines(self._text(path))
        lines = self._lines[path]

        def offset(line: int, column: int) -> int:
            return min(lines.start(max(line, 1) - 1) + max(column, 1) - 1, len(lines.text))

        first = offset(*start)
        name = _NAME.match(lines.text, first)
        assert name
        return Place.at(path, lines, first, max(first, offset(*end)) if end else name.end())

    def failure(self, name: str) -> CheckerError:
        """An error that quotes the last line of the output."""
        lines = (self.stderr.strip() or self.stdout.strip() or "It gave no cause.").splitlines()
        return CheckerError(f"{name} failed: {lines[-1][:_MAX_CAUSE]}")


@dataclass(frozen=True)
class Command:
    """It runs on a copy of the workspace, and its findings take the place of the server's."""

    project: Project

    def launch(self, copy: KeptCopy, files: ProjectFiles) -> Launch:
        """By default it runs in the copy of the project's root. It may fill `copy.cache`."""
        raise NotImplementedError

    def findings(self, output: Output) -> Iterable[Finding]:
        """Classified. It raises `CheckerError` unless the whole project was checked."""
        raise NotImplementedError

    def covers(self, path: Path) -> bool:
        """Whether this file of its project is in its scope."""
        return True

    def skips(self, finding: Finding, text: str) -> bool:
        """Whether a server's finding, in a file that is covered, is in code that it passes over."""
        return False

    def blind_spot(self, findings: Sequence[Finding]) -> str:
        """A sentence on what a run with these findings cannot have seen, if anything."""
        return ""

    async def run(
        self, copy: KeptCopy, files: ProjectFiles, text: Callable[[Path], str]
    ) -> list[Finding]:
        launch, name = self.launch(copy, files), self.project.checker
        folder = launch.folder or copy.locate(self.project.root)
        seconds = files.settings.checker_timeout * WHOLE_PROJECT
        try:
            process = await spawn(launch.command, cwd=folder, env=launch.variables(), stderr=PIPE)
        except OSError as error:
            raise CheckerError(f"{name} cannot be started: {error.strerror}.") from error
        try:
            printed = await communicate(process, seconds, b"")
        except TimeoutError:
            raise CheckerError(
                f"{name} took more than {seconds} s (the setting `checker_timeout`)."
            ) from None
        status = process.returncode or 0
        if status < 0:  # What it printed until then may look complete.
            raise CheckerError(f"{name} was ended by signal {-status}.")

        def original(file: str) -> Path:
            return copy.original(Path(os.path.normpath(folder / copy.translate(file))))

        stdout, stderr = (copy.translate(each.decode(errors="replace")) for each in printed)
        return list(self.findings(Output(status, stdout, stderr, original, text)))
