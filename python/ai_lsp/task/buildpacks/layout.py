"""Tells tests and their configuration from other files, by their paths below the root."""

import re
from pathlib import PurePath

_TEST_FOLDERS = frozenset(
    {"test", "tests", "spec", "specs", "e2e", "testdata", "__tests__", "__mocks__", "__snapshots__"}
)
_TEST_NAME = re.compile(
    r"""
      test_.*\.py | .*_tests?\.(py|go|rs) | tests?\.(py|rs) | .*\.snap
    | (.*[._-](test|spec) | test([._-].*)?) \.[cm]?[jt]sx?
    """,
    re.VERBOSE,
)
_CONFIGURATION_NAME = re.compile(
    r"""
      conftest\.py | \.?pytest\.(ini|toml) | tox\.ini | noxfile\.py | setup\.cfg | pyproject\.toml
    | \.coveragerc | (site|user)customize\.py | .*\.pth | (pytest|unittest|ai_lsp_\w+)\.py
    | entry_points\.txt
    | package\.json | \.mocharc(\..*)? | (jest|vitest|vite|babel)\.(config|setup|workspace)\..*
    | setuptests\..* | \.babelrc(\..*)? | \.c8rc.* | \.nycrc.* | node\.config\.json
    | go\.(mod|work) | cargo\.toml | (gnu)?makefile
    """,
    re.VERBOSE,
)


def is_test_file(path: PurePath) -> bool:
    folders = (part.lower() for part in path.parent.parts)
    return bool(_TEST_NAME.fullmatch(path.name.lower())) or not _TEST_FOLDERS.isdisjoint(folders)


def is_test_configuration(path: PurePath) -> bool:
    """`path` is relative to the folder in which the tests start."""
    # `python -m pytest` would take a package of that name in the root for the runner.
    shadows_runner = path.parts[:1] in (("pytest",), ("_pytest",), ("unittest",), (".cargo",))
    return shadows_runner or bool(_CONFIGURATION_NAME.fullmatch(path.name.lower()))
