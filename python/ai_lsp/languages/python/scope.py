"""Which of its files a project has its checker read: by its settings, or else by its scripts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ai_lsp.languages.leniency import Table
from ai_lsp.lsp.config_files import list_of, table_at
from ai_lsp.lsp.project_files import ProjectFiles, matches

_SCRIPTS = (
    *("[Mm]akefile", "[Jj]ustfile", "tox.ini", "pyproject.toml", ".pre-commit-config.yaml"),
    *("scripts/*", ".github/workflows/*", ".gitlab-ci.yml"),
)
_NOT_THE_PROGRAM = re.compile(r"tests?|testing|docs?|examples?|setup|conftest|noxfile|test_.*")


@dataclass(frozen=True)
class Scope:
    root: Path
    arguments: tuple[str, ...]  # For its command line; none where its settings name the files.
    included: tuple[str, ...]  # Globs, as are the next.
    excluded: tuple[str, ...] = ()
    excluded_patterns: tuple[str, ...] = ()  # Regular expressions.
    excluded_modules: tuple[str, ...] = ()
    has_untyped_functions: bool = True

    def covers(self, path: Path) -> bool:
        if not matches(path, self.root, self.included):
            return False
        name = path.relative_to(self.root).as_posix()
        module = name.removeprefix("src/").rpartition(".")[0].replace("/", ".")
        return not (
            matches(path, self.root, self.excluded)
            or any(re.search(pattern, name) for pattern in self.excluded_patterns)
            or any(fnmatch(module, pattern) for pattern in self.excluded_modules)
        )


def scope_of(checker: str, settings: Table, root: Path, files: ProjectFiles) -> Scope:
    if checker == "mypy":
        return _of_mypy(settings, root, files)
    table = table_at(settings, "src") if checker == "ty" else settings
    included, excluded = _names(table, "include"), _names(table, "exclude", "ignore")
    arguments = (
        () if included else _scripted("ty check" if checker == "ty" else checker, root, files)
    )
    return Scope(root, arguments, included or arguments or ("**",), excluded)


def _of_mypy(settings: Table, root: Path, files: ProjectFiles) -> Scope:
    modules = (name.replace(".", "/") for name in _names(settings, "packages", "modules"))
    forms = ("{}", "{}.py", "src/{}", "src/{}.py")
    included = (*_names(settings, "files"), *(it.format(name) for name in modules for it in forms))
    arguments = () if included else _scripted("mypy", root, files) or _program(root, files)
    overrides = map(table_at, list_of(settings.get("overrides")))
    ignored = [each for each in overrides if each.get("ignore_errors")]
    return Scope(
        root,
        arguments,
        () if settings.get("ignore_errors") else included or arguments,
        excluded_patterns=tuple(filter(_is_pattern, map(str, list_of(settings.get("exclude"))))),
        excluded_modules=tuple(name for each in ignored for name in _names(each, "module")),
        has_untyped_functions=bool(settings.get("check_untyped_defs", settings.get("strict"))),
    )


def _scripted(command: str, root: Path, files: ProjectFiles) -> tuple[str, ...]:
    """The folders and modules that the project's scripts give to the command."""
    call = re.compile(rf"^(?!.*\binstall\b)[^#\n]*(?<![\w.-]){command} +([^#&|;\n]*)", re.MULTILINE)

    def words() -> Iterator[str]:
        for folder in dict.fromkeys((root, files.root)):
            for script in (path for pattern in _SCRIPTS for path in sorted(folder.glob(pattern))):
                for arguments in call.findall(files.text(script)):
                    for word in re.findall(r"[\w./-]+", re.sub(r"--exclude.\S+", "", arguments)):
                        if (path := folder / word).is_relative_to(root) and ".." not in word:
                            yield path.relative_to(root).as_posix()

    return tuple(word for word in dict.fromkeys(words()) if _has_modules(root / word, files))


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
