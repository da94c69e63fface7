"""The table of frameworks, and how a file shows that it uses one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from ai_lsp.domain.semantics import Import


@dataclass(frozen=True)
class Framework:
    """An import of one of its `packages` proves it. `file_names` hint at it, barring `rivals`."""

    name: str
    languages: tuple[str, ...]
    packages: tuple[str, ...]
    file_names: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()


_PYTHON = ("python",)
_SCRIPT = ("typescript", "typescriptreact", "javascript", "javascriptreact")

# The first match wins: a test of a Django view is, above all, a test.
FRAMEWORKS = (
    Framework("pytest", _PYTHON, ("pytest",), ("conftest.py", "test_*.py"), ("unittest",)),
    Framework("Django", _PYTHON, ("django", "rest_framework")),
    Framework("FastAPI", _PYTHON, ("fastapi",)),
    Framework("Flask", _PYTHON, ("flask",)),
    Framework(
        "React",
        _SCRIPT,
        ("react", "react-dom", "react-native", "next"),
        ("*.tsx", "*.jsx"),
        ("preact", "solid-js", "vue"),
    ),
    Framework("Express", _SCRIPT, ("express",)),
)


def framework_of(language: str, imports: Iterable[Import], path: PurePath | None) -> str | None:
    separator = re.compile(r"\." if language in _PYTHON else "/")
    packages = {separator.split(each.module)[0] for each in imports}
    candidates = [each for each in FRAMEWORKS if language in each.languages]
    imported = [each for each in candidates if packages.intersection(each.packages)]
    hinted = [
        each
        for each in candidates
        if path and any(map(path.match, each.file_names)) and packages.isdisjoint(each.rivals)
    ]
    return next((each.name for each in imported + hinted), None)
