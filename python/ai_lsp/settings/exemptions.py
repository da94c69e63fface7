"""Matches findings against the entries of `ignore` and `accept`."""

import dataclasses
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.findings import Finding
from ai_lsp.settings.schema import Exemption
from ai_lsp.system.workspace import display_path

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

ANY_CODE = "*"


def is_exempt(finding: Finding, exemptions: Iterable[Exemption], root: Path) -> bool:
    return any(
        _pattern(each.path).match_file(_composed(display_path(finding.place.path, root)))
        for each in exemptions
        if each.code in (finding.code, ANY_CODE)
    )


def validate(exemption: Exemption, setting: str) -> None:
    for name, value in dataclasses.asdict(exemption).items():
        if not value.strip():
            raise InputError(f"each item of {setting} needs a {name} that is not empty.")
    try:
        names_files = any(each.include for each in _pattern(exemption.path).patterns)
    except ValueError:
        names_files = False
    if not names_files:
        raise InputError(f"{exemption.path!r} in {setting} is no .gitignore pattern for files.")


@cache
def _pattern(path: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    # git would match nothing for `.` and `./src`, but what they mean is plain.
    pattern = "*" if path in (".", "./") else path[1:] if path.startswith("./") else path
    return GitIgnoreSpec.from_lines([_composed(pattern)])


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
