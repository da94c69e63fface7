"""The kinds of task, and how large a change each may make."""

from dataclasses import dataclass
from enum import StrEnum

from ai_lsp.settings.schema import Settings


class Mode(StrEnum):
    REPAIR = "repair"
    FEATURE = "feature"


@dataclass(frozen=True)
class Caps:
    lines: int
    files: int


_USUAL_CAPS = {Mode.REPAIR: Caps(200, 5), Mode.FEATURE: Caps(500, 15)}


def caps_for(mode: Mode, settings: Settings) -> Caps:
    usual = _USUAL_CAPS[mode]
    return Caps(
        settings.max_lines_changed or usual.lines, settings.max_files_changed or usual.files
    )
