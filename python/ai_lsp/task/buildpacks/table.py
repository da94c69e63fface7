"""For each language, the commands that run a project's tests."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from ai_lsp.checkers.interpreters import site_folders
from ai_lsp.domain.errors import InputError
from ai_lsp.system.files import read_text
from ai_lsp.task.copy import WorkCopy

_NODE_TEST = re.compile(r"(.*[._-](test|spec)|test([._-].*)?)\.[cm]?[jt]sx?")


@dataclass(frozen=True)
class Suite:
    """With `must_report`, a run without a report has failed, whatever its exit status."""

    command: Sequence[str]
    must_report: bool = False


def _python(copy: WorkCopy, files: Sequence[Path]) -> list[Suite]:
    patterns = ("test_*.py", "*_test.py", "test.py", "tests.py")
    tests = [file for file in files if any(fnmatch(file.name, pattern) for pattern in patterns)]
    if not copy.python or not tests:
        return []
    sources = [_text(copy.root / file) for file in tests]
    if not any(re.search(r"def test|TestCase", source) for source in sources):
        return []
    has_pytest = any((site / "pytest").exists() for site in site_folders(copy.python)[1])
    # unittest would pass over plain test functions in silence.
    if has_pytest or any(re.search(r"^(async )?def test_", text, re.M) for text in sources):
        # pytest would not look into these by itself.
        unusual = all(file.name in patterns[2:] for file in tests)
        named = [file.as_posix() for file in tests] if unusual else []
        return [Suite(["python", "-m", "pytest", *named], must_report=True)]
    return [
        Suite(["python", "-m", "unittest", "discover", *start], must_report=True)
        for start in _unittest_starts(tests, set(files))
    ]


def _unittest_starts(tests: Sequence[Path], files: set[Path]) -> list[tuple[str, ...]]:
    """Discovery enters packages only, so any other folder needs a run of its own."""
    starts: set[tuple[str, ...]] = set()
    for test in tests:
        folder = next(f for f in test.parents if f / "__init__.py" not in files or not f.name)
        place = ("-s", folder.as_posix()) if folder.name else ()
        starts.add(place if test.name.startswith("test") else (*place, "-p", "*_test.py"))
    return sorted(starts)


def _node(copy: WorkCopy, files: Sequence[Path]) -> list[Suite]:
    script = package_scripts(copy.root).get("test", "")
    if script and "no test specified" not in script:
        is_known = re.search(r"\b(vitest|jest|mocha)(\s|$)|\s--test(\s|$)", script)
        return [Suite(["npm", "test"], must_report=bool(is_known))]
    tests = [file for file in files if _NODE_TEST.fullmatch(file.name)]
    if any("node:test" in _text(copy.root / file) for file in tests):
        return [Suite(["node", "--test"], must_report=True)]
    for command in (["vitest", "run"], ["jest"], ["mocha"]):
        if tests and (copy.root / "node_modules" / command[0]).exists():
            return [Suite(command, must_report=True)]
    return []


def _go(copy: WorkCopy, files: Sequence[Path]) -> list[Suite]:
    has_tests = any(file.name.endswith("_test.go") for file in files)
    is_module = any((folder / "go.mod").exists() for folder in _upwards(copy))
    return [Suite(["go", "test", "./..."], must_report=True)] if has_tests and is_module else []


def _rust(copy: WorkCopy, files: Sequence[Path]) -> list[Suite]:
    if Path("Cargo.toml") not in files:
        return []
    members = ["--workspace"] if "[workspace" in _text(copy.root / "Cargo.toml") else []
    sources = {file: _text(copy.root / file) for file in files if file.suffix == ".rs"}
    suites = []
    if any(re.search(r"#\[(\w+::)?\w*test\b", source) for source in sources.values()):
        suites.append(Suite(["cargo", "test", *members, "--tests"], must_report=True))
    has_examples = any(re.search(r"//[/!] *```", source) for source in sources.values())
    if has_examples and any(file.name == "lib.rs" for file in sources):
        suites.append(Suite(["cargo", "test", *members, "--doc"]))
    return suites


BUILDPACKS = (_python, _node, _go, _rust)


def package_scripts(root: Path) -> dict[str, str]:
    try:
        scripts = json.loads(_text(root / "package.json"))["scripts"]
        return {name: script for name, script in scripts.items() if isinstance(script, str)}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def _upwards(copy: WorkCopy) -> list[Path]:
    return [one for one in (copy.root, *copy.root.parents) if one.is_relative_to(copy.top)]


def _text(path: Path) -> str:
    try:
        return read_text(path) if path.is_file() else ""
    except InputError:
        return ""
