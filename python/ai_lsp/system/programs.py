"""Finds programs on the PATH, but never through the current folder or an untrusted workspace."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Programs:
    untrusted: Path | None = None
    is_for_task: bool = False  # The workspace holds a model's code, which only a sandbox may run.

    def may_run(self, program: Path) -> bool:
        if self.untrusted is None:
            return True
        places = (program, program.parent.resolve(), program.resolve())
        roots = (self.untrusted, self.untrusted.resolve())
        return not any(place.is_relative_to(root) for place in places for root in roots)

    def folders(self) -> tuple[Path, ...]:
        listed = map(Path, os.environ.get("PATH", "").split(os.pathsep))
        return tuple(folder for folder in listed if folder.is_absolute() and self.may_run(folder))

    def search_path(self) -> str:
        return os.pathsep.join(map(str, self.folders()))

    def find(self, name: str) -> str | None:
        # Given a bare name, Windows would look in the current folder first.
        for folder in self.folders():
            endings = os.environ.get("PATHEXT", "").split(os.pathsep) if os.name == "nt" else [""]
            for ending in endings:
                if shutil.which(program := str(folder / f"{name}{ending}")):
                    return program
        return None

    def working_folder(self, project: Path) -> Path:
        """Where to start a program. A version manager's shim obeys the files in that folder."""
        return project if self.untrusted is None and project.is_dir() else Path(__file__).parent
