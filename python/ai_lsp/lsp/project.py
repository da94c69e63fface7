"""The part of a workspace that one server checks."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Project:
    root: Path
    # As in `Finding.checker`: ty, pyright, typescript, json, yaml, or a user's language.
    checker: str
    # The Python whose packages the code imports.
    interpreter: Path | None = None
    # The project configures this very checker, so its authors stand by each of its errors.
    is_enforced: bool = False
    # A tsconfig or jsconfig covers the file, with checking on.
    is_type_checked: bool = False
    # The project has a tsconfig, which does not cover the file.
    is_left_out: bool = False
