"""Which files, and which keys of a manifest, may change. Names are relative to the project."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath, PurePosixPath

from ai_lsp.domain.edits import FileChange
from ai_lsp.languages.test_layout import is_test_file
from ai_lsp.languages.toolchain import Manifest, any_of, gathered
from ai_lsp.settings.sources import PROJECT_FILE
from ai_lsp.task.assignment import Assignment

# Case is ignored throughout, as the file systems of macOS and Windows ignore it.
_GENERATED = any_of(
    lambda each: each.generated,
    r"\.git|_?vendor(ed)?|third[_-]party|dist|_*generated_*",
    flags=re.IGNORECASE | re.DOTALL,
)
_BUILD_OUTPUT = re.compile(r"(?i)((packages|apps|crates)/[^/]+/)?(build|target|out|coverage)/")
_MANIFESTS = dict(gathered(lambda each: each.manifests.items()))
_CHECK_SCRIPT = re.compile(r"check|verify|lint|smoke|test|build|\b(ci|scripts|tools)\b")
_MANIFEST_BY_LOCKFILE = {
    **dict(gathered(lambda each: each.lockfiles.items())),
    "gemfile.lock": "Gemfile",
    "composer.lock": "composer.json",
}


def why_untouchable(name: PurePosixPath, assignment: Assignment) -> str | None:
    if any(map(_GENERATED.fullmatch, name.parts)) or _BUILD_OUTPUT.match(str(name)):
        return "vendored and generated files are never changed."
    if name.name.lower() == PROJECT_FILE:
        return "the settings are the user's."
    if _is_run_to_verify(name, assignment):
        return "this file verifies the work, so the work cannot change it."
    return None


def why_not_lockfile(
    name: PurePosixPath, changed: Sequence[PurePosixPath], assignment: Assignment
) -> str | None:
    if (manifest := _MANIFEST_BY_LOCKFILE.get(name.name.lower())) is None:
        return None
    if not assignment.permissions.lockfiles:
        return "the user has not allowed changes to lockfiles."
    if not any(each.name == manifest and each.is_relative_to(name.parent) for each in changed):
        return f"a lockfile changes only with its manifest. Change {manifest} first."
    return None


def is_lockfile(name: PurePath) -> bool:
    return name.name.lower() in _MANIFEST_BY_LOCKFILE


def _is_run_to_verify(name: PurePosixPath, assignment: Assignment) -> bool:
    for command, _ in filter(None, (*assignment.verify_commands, assignment.test_command)):
        if command[0] == "make" and name.name.lower() in ("makefile", "gnumakefile"):
            return True
        if name in map(PurePosixPath, command[:2]) and _CHECK_SCRIPT.search(str(name)):
            return not is_test_file(name)  # Tests have rules of their own.
    return False


def is_manifest(path: PurePath) -> bool:
    return path.name in _MANIFESTS


def changed_runner_keys(change: FileChange) -> list[str]:
    """The changed keys of a manifest that say which tests and checks run, and how."""
    manifest = _MANIFESTS[change.path.name]
    old, new = _settings(manifest, change.before), _settings(manifest, change.after)
    return [
        key
        for key in {**old, **new}
        if re.fullmatch(manifest.protected_keys, key) and old.get(key) != new.get(key)
        if key in old or not re.fullmatch(manifest.addable_keys, key)
    ]


def _settings(manifest: Manifest, text: str | None) -> dict[str, object]:
    try:
        return dict(_leaves(manifest.parse(text))) if text else {}
    except ValueError:
        return {}  # It is broken, so nothing in it is in force.


def _leaves(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _leaves(inner, f"{key}.{name}" if key else name)
    else:
        yield key, value
