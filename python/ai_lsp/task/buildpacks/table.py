"""For each language, where its projects are and which commands run their tests."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ai_lsp.languages.python.environment import site_folders
from ai_lsp.task.commands import Command
from ai_lsp.task.copy import WorkCopy
from ai_lsp.task.projects import inner_projects, is_python_project, text_of

_NODE_TEST = re.compile(r"(.*[._-](test|spec)|test([._-].*)?)\.[cm]?[jt]sx?")
_NODE_RUNNERS = (("vitest", "run"), ("jest",), ("mocha",))


@dataclass(frozen=True)
class Suite:
    """With `must_report`, a run without a report has failed, whatever its exit status."""

    command: Command
    must_report: bool = False


@dataclass(frozen=True)
class _Project:
    """`files` are its own, and `inner` the projects inside it. Both are relative to `folder`."""

    copy: WorkCopy
    folder: Path
    files: Sequence[Path]
    inner: Sequence[Path]

    @property
    def root(self) -> Path:
        return self.copy.root / self.folder

    def suite(self, *argv: str, must_report: bool = True) -> Suite:
        return Suite(Command(argv, self.folder), must_report)


@dataclass(frozen=True)
class _Buildpack:
    """With `nests`, a project's tests leave out those of the projects inside it."""

    is_project: Callable[[Path], bool]
    suites: Callable[[_Project], list[Suite]]
    nests: bool = False


def suites_of(copy: WorkCopy) -> Iterator[Suite]:
    files = [path.relative_to(copy.root) for path in copy.files()]
    for pack in _BUILDPACKS:
        folders = inner_projects(copy.root, files, pack.is_project, nests=pack.nests)
        for folder, own in _by_owner(files, folders).items():
            inner = [each.relative_to(folder) for each in folders if folder in each.parents]
            yield from pack.suites(_Project(copy, folder, own, inner))


def package_scripts(folder: Path) -> dict[str, str]:
    try:
        scripts = json.loads(text_of(folder / "package.json"))["scripts"]
        return {name: script for name, script in scripts.items() if isinstance(script, str)}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def _by_owner(files: list[Path], folders: Sequence[Path]) -> dict[Path, list[Path]]:
    if not folders:
        return {Path(): files}
    owned: dict[Path, list[Path]] = {folder: [] for folder in (Path(), *folders)}
    for file in files:
        owner = next(folder for folder in file.parents if folder in owned)
        owned[owner].append(file.relative_to(owner))
    return owned


def _python(project: _Project) -> list[Suite]:
    patterns = ("test_*.py", "*_test.py", "test.py", "tests.py")
    tests = [file for file in project.files if any(fnmatch(file.name, each) for each in patterns)]
    sources = [text_of(project.root / file) for file in tests]
    python = project.copy.python_in(project.folder)
    if not python or not any(re.search(r"def test|TestCase", source) for source in sources):
        return []
    has_pytest = any((site / "pytest").exists() for site in site_folders(python)[1])
    # unittest would pass over plain test functions in silence.
    if has_pytest or any(re.search(r"^(async )?def test_", text, re.M) for text in sources):
        # pytest would not look into these by itself.
        unusual = all(file.name in patterns[2:] for file in tests)
        named = [file.as_posix() for file in tests] if unusual else []
        scope = ["--rootdir=."] * bool(project.folder.parts)
        scope += [f"--ignore={folder.as_posix()}" for folder in project.inner]
        return [project.suite("python", "-m", "pytest", *scope, *named)]
    return [
        project.suite("python", "-m", "unittest", "discover", *start)
        for start in _unittest_starts(tests, set(project.files))
    ]


def _unittest_starts(tests: Sequence[Path], files: set[Path]) -> list[tuple[str, ...]]:
    """Discovery enters packages only, so any other folder needs a run of its own."""
    starts: set[tuple[str, ...]] = set()
    for test in tests:
        folder = next(f for f in test.parents if f / "__init__.py" not in files or not f.name)
        place = ("-s", folder.as_posix()) if folder.name else ()
        starts.add(place if test.name.startswith("test") else (*place, "-p", "*_test.py"))
    return sorted(starts)


def _node(project: _Project) -> list[Suite]:
    if script := _test_script(project.root):
        is_known = re.search(r"\b(vitest|jest|mocha)(\s|$)|\s--test(\s|$)", script)
        return [project.suite("npm", "test", must_report=bool(is_known))]
    tests = [file for file in project.files if _NODE_TEST.fullmatch(file.name)]
    if any("node:test" in text_of(project.root / file) for file in tests):
        named = [file.as_posix() for file in tests] if project.inner else []
        return [project.suite("node", "--test", *named)]
    runner = _installed_runner(project.root)
    return [project.suite(*runner)] if tests and runner else []


def _test_script(folder: Path) -> str:
    script = package_scripts(folder).get("test", "")
    return "" if "no test specified" in script else script


def _installed_runner(folder: Path) -> tuple[str, ...]:
    return next(
        (argv for argv in _NODE_RUNNERS if (folder / "node_modules" / argv[0]).exists()), ()
    )


def _go(project: _Project) -> list[Suite]:
    has_tests = any(file.name.endswith("_test.go") for file in project.files)
    around = (project.root, *project.root.parents)
    is_module = any((f / "go.mod").exists() for f in around if f.is_relative_to(project.copy.top))
    return [project.suite("go", "test", "./...")] if has_tests and is_module else []


def _rust(project: _Project) -> list[Suite]:
    if Path("Cargo.toml") not in project.files:
        return []
    members = ["--workspace"] if "[workspace" in text_of(project.root / "Cargo.toml") else []
    sources = {file: text_of(project.root / file) for file in project.files if file.suffix == ".rs"}
    suites = []
    if any(re.search(r"#\[(\w+::)?\w*test\b", source) for source in sources.values()):
        suites.append(project.suite("cargo", "test", *members, "--tests"))
    has_examples = any(re.search(r"//[/!] *```", source) for source in sources.values())
    if has_examples and any(file.name == "lib.rs" for file in sources):
        suites.append(project.suite("cargo", "test", *members, "--doc", must_report=False))
    return suites


_BUILDPACKS = (
    _Buildpack(is_python_project, _python),
    _Buildpack(lambda folder: bool(_test_script(folder) or _installed_runner(folder)), _node),
    _Buildpack(lambda folder: (folder / "go.mod").is_file(), _go, nests=True),
    _Buildpack(lambda folder: (folder / "Cargo.toml").is_file(), _rust),
)
