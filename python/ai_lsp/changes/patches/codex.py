"""The patch format of Codex, which Copilot and OpenCode also take.

Hunks have no line numbers. Each is looked for after the one before it, first exactly and then
with growing disregard for blanks and typography.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ai_lsp.changes.replacement import MismatchError
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import line_ending, with_lf

_ENVELOPE = re.compile(r"^\s*\*\*\* Begin Patch\s*?\n(.*)^\s*?\*\*\* End Patch", re.S | re.M)
_HEADER = re.compile(r"\*\*\* (Add|Update|Delete) File: *(\S.*)")
_MOVE = "*** Move to:"
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’‚‛", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " ")
)
_LENIENCIES: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.strip().translate(_PLAIN),
)


@dataclass
class FilePatch:
    verb: str
    path: str
    moved_to: str = ""
    lines: list[str] = field(default_factory=list)

    def applied_to(self, text: str | None) -> str | None:
        if self.verb == "Add":
            return _added(self.lines)
        if text is None:
            raise MismatchError(f"There is no file {self.path}.")
        return None if self.verb == "Delete" else _updated(text, _hunks(self.lines))


def parse_patch(source: str) -> list[FilePatch]:
    if not (envelope := _ENVELOPE.search(source.replace("\r\n", "\n"))):
        raise InputError("The patch is not between `*** Begin Patch` and `*** End Patch`.")
    patches: list[FilePatch] = []
    for line in envelope[1].split("\n")[:-1]:
        # Inside an update, a leading blank makes it a line of the file.
        is_in_update = bool(patches) and patches[-1].verb == "Update"
        if header := _HEADER.fullmatch(line.rstrip() if is_in_update else line.strip()):
            patches.append(FilePatch(header[1], header[2]))
        elif is_in_update and line.startswith(_MOVE):
            patches[-1].moved_to = line.removeprefix(_MOVE).strip()
        elif patches:
            patches[-1].lines.append(line)
    if not patches or any("\0" in patch.path + patch.moved_to for patch in patches):
        raise InputError("The patch names no usable file.")
    return patches


@dataclass
class _Hunk:
    anchor: str = ""
    rows: list[tuple[str, str]] = field(default_factory=list)  # Each line after its sign.
    ends_file: bool = False

    @property
    def old(self) -> list[str]:
        return [line for sign, line in self.rows if sign != "+"]


def _added(lines: list[str]) -> str:
    if any(line and not line.startswith("+") for line in lines):
        raise MismatchError("A line of a new file does not start with `+`.")
    return "".join(f"{line[1:]}\n" for line in lines if line)


def _hunks(lines: list[str]) -> list[_Hunk]:
    hunks: list[_Hunk] = []
    for line in lines:
        if line.startswith("@@"):
            hunks.append(_Hunk(line[3:]))
        elif hunks and line.rstrip() == "*** End of File":
            hunks[-1].ends_file = True
        elif line[:1] not in " +-":
            raise MismatchError("A line of a hunk does not start with a blank, `+` or `-`.")
        elif line or (hunks and not hunks[-1].ends_file):
            hunks = hunks or [_Hunk()]
            hunks[-1].rows.append((line[:1] or " ", line[1:]))
    return hunks


def _updated(text: str, hunks: list[_Hunk]) -> str:
    lines = with_lf(text).removesuffix("\n").split("\n") if text else []
    result: list[str] = []
    appended: list[str] = []
    copied = position = 0
    for hunk in hunks:
        if hunk.anchor.strip():
            position = _find(lines, [hunk.anchor], position) + 1
        if not hunk.old:
            appended += [line for _, line in hunk.rows]
            continue
        position = _place(hunk, lines, position)
        result += lines[copied:position]
        for sign, line in hunk.rows:
            if sign == "+":
                result.append(line)
                continue
            if sign == " ":
                result.append(lines[position])
            position += 1
        copied = position
    return "".join(line + line_ending(text) for line in (*result, *lines[copied:], *appended))


def _place(hunk: _Hunk, lines: list[str], start: int) -> int:
    def find() -> int:
        last = len(lines) - len(hunk.old)
        return _find(lines, hunk.old, max(start, last) if hunk.ends_file else start)

    try:
        return find()
    except MismatchError:
        if hunk.rows[-1] != (" ", ""):
            raise
        hunk.rows.pop()  # It stood for the file's last line break, or only set off the next hunk.
        return find()


def _find(lines: list[str], wanted: list[str], start: int) -> int:
    for lenient in _LENIENCIES:
        have, want = list(map(lenient, lines[start:])), list(map(lenient, wanted))
        for index in range(len(have) - len(want) + 1):
            if have[index : index + len(want)] == want:
                return start + index
    raise MismatchError("The lines that a hunk replaces are not in the file.")
