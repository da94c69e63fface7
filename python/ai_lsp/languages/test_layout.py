"""Tells tests and their configuration from other files, by their paths below the root."""

from pathlib import PurePath

from ai_lsp.languages.toolchain import any_of, gathered

_TEST_FOLDERS = frozenset(
    {"test", "tests", "spec", "specs", "e2e", "testdata", "__tests__", "__mocks__", "__snapshots__"}
)
_TEST_NAME = any_of(lambda each: each.test_files, r".*\.snap")
_CONFIGURATION_NAME = any_of(lambda each: each.test_configuration, r"(gnu)?makefile")
_RUNNER_FOLDERS = gathered(lambda each: each.runner_folders)


def is_test_file(path: PurePath) -> bool:
    folders = (part.lower() for part in path.parent.parts)
    return bool(_TEST_NAME.fullmatch(path.name.lower())) or not _TEST_FOLDERS.isdisjoint(folders)


def is_test_configuration(path: PurePath) -> bool:
    """Whether the file steers tests that start in the folder to which `path` is relative."""
    is_runner_folder = any(part in _RUNNER_FOLDERS for part in path.parts[:1])
    return is_runner_folder or bool(_CONFIGURATION_NAME.fullmatch(path.name.lower()))
