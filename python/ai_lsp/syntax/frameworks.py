"""The table of frameworks: how a file shows that it uses one, and what its code is to it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from ai_lsp.domain.semantics import Import


@dataclass(frozen=True)
class Role:
    """What a definition is to a framework, known by its decorators and signature.

    A `pattern` with a group called `name` finds calls instead, which define that name. A role
    that `is_distinctive` holds even in a file that does not import the framework.
    """

    name: str
    pattern: str
    is_distinctive: bool = False


@dataclass(frozen=True)
class Framework:
    """An import of one of its `packages` proves it. `file_names` hint at it, barring `rivals`."""

    name: str
    languages: tuple[str, ...]
    packages: tuple[str, ...]
    file_names: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()
    roles: tuple[Role, ...] = ()


_PYTHON = ("python",)
_SCRIPT = ("typescript", "typescriptreact", "javascript", "javascriptreact")

_VERBS = "get|post|put|patch|delete|head|options"

# The first match wins: a test of a Django view is, above all, a test.
FRAMEWORKS = (
    Framework(
        "pytest",
        _PYTHON,
        ("pytest", "pytest_asyncio"),
        ("conftest.py", "test_*.py"),
        ("unittest",),
        (Role("fixture", r"@(\w+\.)?fixture\b"),),
    ),
    Framework(
        "Django",
        _PYTHON,
        ("django", "rest_framework"),
        roles=(
            Role("model", r"class \w+\(.*\bmodels\.Model\b", is_distinctive=True),
            Role("model", r"class \w+\(.*\b(\w*Model|Abstract\w*User)[,)]"),
            Role("route", r"""\b(re_)?path\(\s*r?["'](?P<name>[^"'\n]*)["']\s*,"""),
        ),
    ),
    Framework(
        "FastAPI",
        _PYTHON,
        ("fastapi",),
        roles=(
            Role("route", rf"@(?!mock\.)\w+\.({_VERBS}|api_route|websocket)\("),
            Role("route", rf"""@\w*router\.({_VERBS})\(["']/""", is_distinctive=True),
            Role("model", r"class \w+\(.*\b(BaseModel|SQLModel)\b", is_distinctive=True),
        ),
    ),
    Framework(
        "Flask",
        _PYTHON,
        ("flask",),
        roles=(
            Role("route", rf"@(?!mock\.)\w+\.({_VERBS}|route)\("),
            Role("route", r"""@\w+\.route\(["']/""", is_distinctive=True),
            Role("model", r"class \w+\(.*\bdb\.Model\b", is_distinctive=True),
        ),
    ),
    Framework(
        "React",
        _SCRIPT,
        ("react", "react-dom", "react-native", "next"),
        ("*.tsx", "*.jsx"),
        ("preact", "solid-js", "vue"),
        (
            Role("component", r"class \w+.* extends (React\.)?(Pure)?Component\b"),
            Role("component", r"\bfunction [A-Z]"),
            Role("component", r"^\w+ [A-Z]\w*[a-z].*(=>$|= function|\b(memo|forwardRef)[(<])"),
            Role("hook", r"\b(function|const) use[A-Z]"),
        ),
    ),
    Framework(
        "Express",
        _SCRIPT,
        ("express",),
        roles=(
            Role(
                "route",
                rf"\b(?i:\w*(app|api|router?|routes|server))\.({_VERBS}|all|route)\("
                r"""\s*["'`](?P<name>/[^"'`\n]*)["'`]""",
            ),
        ),
    ),
)


def framework_of(language: str, imports: Iterable[Import], path: PurePath | None) -> str | None:
    return next((each.name for each in _frameworks_of(language, imports, path)), None)


def roles_in(
    language: str, imports: Iterable[Import], path: PurePath
) -> list[tuple[str, re.Pattern[str]]]:
    """The roles that this file's code may have, such as "Django model", the likeliest first."""
    used = _frameworks_of(language, imports, path)
    others = [each for each in FRAMEWORKS if language in each.languages and each not in used]
    return [
        (f"{each.name} {role.name}", re.compile(role.pattern))
        for each in used + others
        for role in each.roles
        if role.is_distinctive or each in used
    ]


def _frameworks_of(
    language: str, imports: Iterable[Import], path: PurePath | None
) -> list[Framework]:
    separator = re.compile(r"\." if language in _PYTHON else "/")
    packages = {separator.split(each.module)[0] for each in imports}
    candidates = [each for each in FRAMEWORKS if language in each.languages]
    imported = [each for each in candidates if packages.intersection(each.packages)]
    hinted = [
        each
        for each in candidates
        if path and any(map(path.match, each.file_names)) and packages.isdisjoint(each.rivals)
    ]
    return list(dict.fromkeys(imported + hinted))
