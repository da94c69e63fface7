"""Which of its files a project has its checker read: by its settings, or else by its scripts."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from ai_lsp.languages.leniency import Table
from ai_lsp.lsp.config_files import list_of, parse_settings, table_at
from ai_lsp.lsp.project_files import ProjectFiles, matches

_SCRIPTS = (
    *("[Mm]akefile", "[Jj]ustfile", "tox.ini", "pyproject.toml", ".pre-commit-config.yaml"),
    *("scripts/*", ".github/workflows/*", ".gitlab-ci.yml"),
)
# The flags of a script that we repeat. None runs code, and none hides an error from us.
_MYPY_FLAG = re.compile(
    r"--(strict|ignore-missing-imports|explicit-package-bases|(disallow|warn|check)-[a-z-]+)"
)
# Checkers pass over these unasked.
_SKIPPED = ("**/.*", "**/node_modules", "**/site-packages", "**/venv", "**/dist", "**/_build")
_NOT_THE_PROGRAM = re.compile(r"tests?|testing|docs?|examples?|setup|conftest|noxfile|test_.*")


@dataclass(frozen=True)
class Scope:
    root: Path
    arguments: tuple[str, ...]  # For its command line: flags, and files unless settings name them.
    included: tuple[str, ...]  # Globs, as are the next.
    excluded: tuple[str, ...] = ()
    excluded_patterns: tuple[str, ...] = ()  # Regular expressions.
    excluded_modules: tuple[str, ...] = ()
    has_untyped_functions: bool = True
    has_missing_imports: bool = True

    def covers(self, path: Path) -> bool:
        if not matches(path, self.root, self.included):
            return False
        name = path.relative_to(self.root).as_posix()
        module = name.removeprefix("src/").rpartition(".")[0].replace("/", ".")
        return not (
            matches(path, self.root, (*self.excluded, *_SKIPPED))
            or any(re.search(pattern, name) for pattern in self.excluded_patterns)
            or any(fnmatch(module, pattern) for pattern in self.excluded_modules)
        )


class _Call(NamedTuple):
    folder: Path
    words: list[str]


def scope_of(checker: str, settings: Table, root: Path, files: ProjectFiles) -> Scope:
    if checker == "mypy":
        return _of_mypy(settings, root, files)
    table = table_at(settings, "src") if checker == "ty" else settings
    included, excluded = _names(table, "include"), _names(table, "exclude", "ignore")
    if checker == "pyright" and "extends" in settings:
        base = root / str(settings["extends"])
        inherited = parse_settings(files.text(base), base) if files.is_file(base) else {}

        def rebased(*keys: str) -> tuple[str, ...]:
            paths = (base.parent / name for name in _names(inherited, *keys))
            return tuple(Path(os.path.relpath(path, root)).as_posix() for path in paths)

        included, excluded = included or rebased("include"), excluded + rebased("exclude", "ignore")
    calls = [] if included else _calls("ty check" if checker == "ty" else checker, root, files)
    arguments = _scripted(calls, root, files)
    return Scope(root, arguments, included or arguments or ("**",), excluded)


def _of_mypy(settings: Table, root: Path, files: ProjectFiles) -> Scope:
    modules = (name.replace(".", "/") for name in _names(settings, "packages", "modules"))
    forms = ("{}", "{}.py", "src/{}", "src/{}.py")
    included = (*_names(settings, "files"), *(it.format(name) for name in modules for it in forms))
    calls = _calls("mypy", root, files)
    targets = () if included else _scripted(calls, root, files) or _program(root, files)
    flags = _common_flags([call for call in calls if included or _scripted([call], root, files)])
    settings = settings | {flag[2:].replace("-", "_"): True for flag in flags}
    overrides = map(table_at, list_of(settings.get("overrides")))
    ignored = [each for each in overrides if each.get("ignore_errors")]
    return Scope(
        root,
        (*flags, *targets),
        () if settings.get("ignore_errors") else included or targets,
        excluded_patterns=tuple(filter(_is_pattern, map(str, list_of(settings.get("exclude"))))),
        excluded_modules=tuple(name for each in ignored for name in _names(each, "module")),
        has_untyped_functions=bool(settings.get("check_untyped_defs", settings.get("strict"))),
        # Our server does not search `mypy_path`, so there it knows no better.
        has_missing_imports="mypy_path" in settings or not settings.get("ignore_missing_imports"),
    )


def _calls(command: str, root: Path, files: ProjectFiles) -> list[_Call]:
    """Each time that the project's scripts run the command."""
    call = re.compile(rf"^(?!.*\binstall\b)[^#\n]*(?<![\w.-]){command} +([^#&|;\n]*)", re.MULTILINE)
    return [
        _Call(folder, re.findall(r"[\w./-]+", re.sub(r"--exclude.\S+", "", arguments)))
        for folder in dict.fromkeys((root, files.root))
        for script in (path for pattern in _SCRIPTS for path in sorted(folder.glob(pattern)))
        for arguments in call.findall(_expanded(files.text(script)))
    ]


def _expanded(script: str) -> str:
    """With continued lines joined, and the variables that it sets in the place of their uses."""
    script = re.sub(r"\\\r?\n", " ", script)
    values = dict(re.findall(r"(?m)^(?:export +)?(\w+) *[:?]?= *(.*)", script))
    return re.sub(r"\$[({]?(\w+)[)}]?", lambda use: f" {values.get(use[1], '')} ", script)


def _scripted(calls: Sequence[_Call], root: Path, files: ProjectFiles) -> tuple[str, ...]:
    """The folders and modules that the calls name."""
    paths = (call.folder / word for call in calls for word in call.words if ".." not in word)
    names = (path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root))
    return tuple(name for name in dict.fromkeys(names) if _has_modules(root / name, files))


def _common_flags(calls: Sequence[_Call]) -> list[str]:
    flags = filter(_MYPY_FLAG.fullmatch, calls[0].words) if calls else ()
    return [flag for flag in flags if all(flag in call.words for call in calls)]


def _program(root: Path, files: ProjectFiles) -> tuple[str, ...]:
    """Its packages and top modules. mypy refuses a whole tree in which a name is used twice."""
    found = (
        name
        for name in sorted(files.names(root))
        if name == "src" or name.endswith(".py") or files.has(root / name, "__init__.py")
        if not _NOT_THE_PROGRAM.fullmatch(name.removesuffix(".py"))
    )
    return tuple(name for name in found if _has_modules(root / name, files)) or (".",)


def _has_modules(path: Path, files: ProjectFiles) -> bool:
    return files.is_file(path) if path.suffix == ".py" else any(path.glob("**/*.py"))


def _names(table: Table, *keys: str) -> tuple[str, ...]:
    entries = (str(entry) for key in keys for entry in list_of(table.get(key)))
    return tuple(name.strip() for entry in entries for name in entry.split(",") if name.strip())


def _is_pattern(text: str) -> bool:
    try:
        return bool(re.compile(text))
    except re.error:  # mypy says so itself.
        return False
