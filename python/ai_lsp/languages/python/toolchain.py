"""Python in a task."""

import configparser
import os
import re
import tomllib
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from ai_lsp.languages.python.environment import site_folders
from ai_lsp.languages.python.interpreter import Interpreter
from ai_lsp.languages.python.virtualenv import is_project, lend_environments
from ai_lsp.languages.toolchain import Home, Launch, Manifest, Project, Suite, Toolchain, text_of

_HERE = Path(__file__).resolve().parent
_REPORTERS = (_HERE / "reporters", _HERE.parent / "reporters")
_UNUSUAL_TESTS = ("test.py", "tests.py")  # pytest would not look into these by itself.
_TESTS = ("test_*.py", "*_test.py", *_UNUSUAL_TESTS)


def _suites(project: Project) -> list[Suite]:
    tests = [file for file in project.files if any(fnmatch(file.name, each) for each in _TESTS)]
    sources = [text_of(project.root / file) for file in tests]
    if not project.environment or not any(re.search(r"def test|TestCase", s) for s in sources):
        return []
    python = project.environment.program
    has_pytest = Interpreter(python, *site_folders(python), is_virtual=True).has_pytest
    # unittest would pass over plain test functions in silence.
    if has_pytest or any(re.search(r"^(async )?def test_", text, re.M) for text in sources):
        arguments = ["--rootdir=."] if project.folder.parts else []
        arguments += [f"--ignore={folder.as_posix()}" for folder in project.inner]
        if all(file.name in _UNUSUAL_TESTS for file in tests):
            arguments += [file.as_posix() for file in tests]
        return [project.suite("python", "-m", "pytest", *arguments)]
    return [
        project.suite("python", "-m", "unittest", "discover", *start)
        for start in _unittest_starts(tests, set(project.files))
    ]


def _unittest_starts(tests: Sequence[Path], files: set[Path]) -> list[tuple[str, ...]]:
    """The arguments of each run. Discovery enters packages only, so other folders need theirs."""
    starts: set[tuple[str, ...]] = set()
    for test in tests:
        folder = next(f for f in test.parents if f / "__init__.py" not in files or not f.name)
        place = ("-s", folder.as_posix()) if folder.name else ()
        starts.add(place if test.name.startswith("test") else (*place, "-p", "*_test.py"))
    return sorted(starts)


def _with_reporter(program: str, arguments: list[str]) -> list[str]:
    if program.startswith("python") and arguments[:2] == ["-m", "unittest"]:
        return ["-m", "ai_lsp_unittest", *arguments[2:]]
    return arguments


def _reporter_variables(launch: Launch) -> dict[str, str]:
    """Loads the plugin into any pytest that the command starts, even through `make`."""
    if launch.environment:  # A Makefile may set a PYTHONPATH of its own.
        path_file = site_folders(launch.environment.program)[1][0] / "ai-lsp-reporters.pth"
        if not path_file.exists():
            path_file.write_bytes(b"\n".join(map(bytes, _REPORTERS)))
    folders = filter(None, (launch.variables.get("PYTHONPATH"), *map(str, _REPORTERS)))
    return {"PYTHONPATH": os.pathsep.join(folders), "PYTEST_PLUGINS": "ai_lsp_pytest"}


def _parse_ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from error
    return {name: dict(parser[name]) for name in parser.sections()}


TOOLCHAIN = Toolchain(
    is_project=is_project,
    suites=_suites,
    with_reporter=_with_reporter,
    reporter_variables=_reporter_variables,
    missing_runner=[r"No module named (pytest)$"],
    lend=lend_environments,
    caches=[
        *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
        *(".tox", ".nox", "htmlcov"),
    ],
    environment_marks=["pyvenv.cfg", "conda-meta"],
    built_code=[r"\.(py|pyi|pyd)$", r"\.egg-info/[^/]+$"],
    litter=["*.py[co]", "*.egg-info", ".coverage", ".coverage.*"],
    programs=["python", "python3", "pytest", "ruff", "mypy", "pyright", "ty", "black", "flake8"],
    launchers=["uv"],
    installs=[r"(python3? -m )?(uv )?pip3? (install|uninstall) .*"],
    variables={
        # An edit that keeps a file's size, within a second, would not refresh its bytecode.
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8",
        "PIP_NO_INDEX": "1",
        "UV_OFFLINE": "1",
    },
    inherited_variables=["PYENV_VERSION"],
    homes=[Home(".pyenv", "PYENV_ROOT")],
    secret_files=["/etc/pip.conf"],
    test_files=[r"test_.*\.py", r"(.*_)?tests?\.py"],
    fixture_files=["conftest.py"],
    test_configuration=[
        r"conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml",
        r"\.coveragerc|(site|user)customize\.py|.*\.pth|entry_points\.txt",
        r"(pytest|unittest|ai_lsp_\w+)\.py",
    ],
    runner_folders=["pytest", "_pytest", "unittest"],  # `python -m` would take them for the runner.
    editable_configuration=["conftest.py"],
    manifests={
        "pyproject.toml": Manifest(
            tomllib.loads,
            r"tool\.(pytest|coverage|tox|nox|ruff|mypy|pylint|black|isort|poe|hatch\.envs)\b.*"
            r"|.*\.pytest11\..*",
        ),
        "setup.cfg": Manifest(
            _parse_ini, r"(tool:pytest|coverage|flake8|mypy|aliases)\b.*|.*\.pytest11"
        ),
    },
    lockfiles={
        **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), "pyproject.toml"),
        "pipfile.lock": "Pipfile",
    },
    generated=[r"site-packages|\.?venv|\.tox|__pycache__|.*\.(egg|dist)-info|.*_pb2\.pyi?"],
    debugger_calls=[
        r"(?<![\w.])(?<!def )breakpoint\(",
        r"\b(i?pdb|pudb|debugpy)\.(set_trace|post_mortem|breakpoint)\b",
        r"^\s*(import|from) (i?pdb|pudb)\b",
    ],
    skips=[
        r"\b(mark|pytest|unittest)\.(skip\w*|xfail|importorskip|expectedFailure|exit)\b",
        r"@(skip\w*|xfail|expectedFailure)\b|\b[sS]kipTest\b|\b__test__\s*=|\b__unittest_skip__",
    ],
    runner_uses=[
        r"^\s*(import|from) _?pytest\b|\b_pytest\b|PYTEST_CURRENT_TEST",
        r"""["']_?pytest[\w.]*["'](\s+(not )?in sys\.|[\])])""",
    ],
    runner_hooks=[
        r"\bdef pytest_(?!addoption|generate_tests)\w+|\bcollect_ignore\w*|\b_pytest\b",
        r"\bpytest_plugins\b|\bdef load_tests\b",
    ],
    assertions=[r"(await )?self\.(assert|expect)", r"with (pytest\.(raises|warns)|self\.assert)"],
    call_nodes=["attribute", "call"],
    reference_nodes=["subscript", "await"],
)
