"""Splits a patch into files and hunks. An error names a line and never quotes it: it may be secret.

Lines stay bytes, since each patched file has its own encoding.
"""

import codecs
import os
import re
from dataclasses import dataclass, field

from ai_lsp.domain.errors import InputError

_HUNK = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_QUOTED = rb'"(?:[^"\\]|\\.)*"'
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_ESCAPES = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_TIME = re.compile(rb"(\t.*| +\d{4}-\d\d-\d\d \d\d:\d\d.*)$")
_EPOCH = re.compile(rb"\s(1970-01-01|1969-12-31) \d\d:\d\d:00(\.0+)?( |$)")


@dataclass
class Hunk:
    """`start` is the number of its first old line. `lines` have a sign each, and no line end."""

    start: int
    lines: list[tuple[bytes, bytes]] = field(default_factory=list)
    ends_without_newline: bool = False

    @property
    def old(self) -> list[bytes]:
        return [text for sign, text in self.lines if sign != b"+"]


@dataclass
class FilePatch:
    """None stands for no file. Only git's names are known to be relative to the repository."""

    old: str | None
    new: str | None
    is_git: bool = False
    is_copy: bool = False
    binary: bytes = b""  # What identifies new content that is not text.
    hunks: list[Hunk] = field(default_factory=list)


def parse(patch: bytes) -> list[FilePatch]:
    """Whatever surrounds the diffs, such as a commit's message, is passed over."""
    if re.search(rb"^\x1b\[[\d;]*m(diff|---) ", patch, re.MULTILINE):
        patch = _COLOUR.sub(b"", patch)
    reader, entries = _Reader(re.split(rb"\r*\n" if b"\n" in patch else rb"\r", patch)), []
    while (line := reader.peek()) is not None:
        if line.startswith(b"diff --git "):
            entries.append(_git_entry(reader))
        elif reader.is_at_names:
            entries.append(FilePatch(*_names(reader), hunks=_hunks(reader)))
        elif line.startswith((b"diff --cc ", b"diff --combined ")):
            raise reader.error("the combined diff of a merge cannot be applied")
        elif line.startswith(b"@@ -"):
            raise reader.error("a hunk has no `---` and `+++` lines before it")
        else:
            reader.take()
    if not entries:
        raise InputError("The patch is malformed: it holds no unified diff, as `git diff` writes.")
    return entries


class _Reader:
    def __init__(self, lines: list[bytes]) -> None:
        self._lines, self._at = lines if lines[-1] else lines[:-1], 0

    @property
    def is_at_names(self) -> bool:
        return self.starts(b"--- ") and self.starts(b"+++ ", ahead=1)

    def peek(self, ahead: int = 0) -> bytes | None:
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else None

    def starts(self, prefix: bytes | tuple[bytes, ...], ahead: int = 0) -> bool:
        return (self.peek(ahead) or b"").startswith(prefix)

    def take(self) -> bytes:
        self._at += 1
        return self._lines[self._at - 1]

    def error(self, cause: str) -> InputError:
        line = min(self._at + 1, len(self._lines))
        return InputError(f"The patch is malformed at line {line}: {cause}.")


_HEADER = re.compile(
    rb"((?:rename|copy) (?:from|to)|(?:new|deleted) file mode|(?:old|new) mode|index"
    rb"|(?:dis)?similarity index) (.*)"
)


def _git_entry(reader: _Reader) -> FilePatch:
    title, headers = reader.take().removeprefix(b"diff --git ").rstrip(), {}
    while header := _HEADER.fullmatch((reader.peek() or b"").rstrip()):
        headers[header[1].decode().replace("copy", "rename")] = header[2]
        headers["verb"] = header[1] if header[1].startswith(b"copy") else headers.get("verb", b"")
        reader.take()
    if "rename from" in headers and "rename to" in headers:
        entry = FilePatch(_unquoted(headers["rename from"]), _unquoted(headers["rename to"]))
    elif name := _shared_name(title):
        is_new, is_gone = "new file mode" in headers, "deleted file mode" in headers
        entry = FilePatch(None if is_new else name, None if is_gone else name)
    else:
        entry = None
    if entry:
        entry.is_git, entry.is_copy = True, bool(headers.get("verb"))
    if reader.is_at_names:
        old, new = _names(reader)
        entry = entry or FilePatch(old, new)  # `git diff --no-index` compares two names.
        entry.old, entry.new, entry.hunks = old and entry.old, new and entry.new, _hunks(reader)
    if not entry or not (entry.old or entry.new):
        raise reader.error("the `diff --git` line above names no file")
    if reader.starts((b"Binary files ", b"GIT binary patch")):
        entry.binary = reader.take() + headers.get("index", b"")
    elif not entry.hunks and headers.keys() <= {"index", "verb"}:
        raise reader.error("a file's header has no hunk after it")
    if any(
        value.endswith((b"120000", b"160000")) for value in headers.values() if b"/" not in value
    ):
        raise InputError(f"{entry.new or entry.old} is a link or a submodule, which is not judged.")
    return entry


def _shared_name(title: bytes) -> str | None:
    """The one file in `a/NAME b/NAME`, whose name may hold spaces, and may lack those prefixes."""
    middle = len(title) // 2
    old, new = _unquoted(title[:middle]), _unquoted(title[middle + 1 :])
    if old == new:
        return old
    name = old.partition("/")[2]
    return name if name == new.partition("/")[2] else None


def _names(reader: _Reader) -> tuple[str | None, str | None]:
    old, new = (_name(reader.take()[4:]) for _ in range(2))
    if not old and not new:
        raise reader.error("the lines above name no file")
    return old, new


def _name(label: bytes) -> str | None:
    quoted = re.match(_QUOTED, label)
    name = _unquoted(quoted[0] if quoted else _TIME.sub(b"", label).strip().replace(b"\\", b"/"))
    # `diff -N` dates a missing file at the epoch.
    return None if name in ("/dev/null", "nul", "NUL", "") or _EPOCH.search(label) else name


def _unquoted(name: bytes) -> str:
    def unescape(escape: re.Match[bytes]) -> bytes:
        code = escape[1]
        return bytes([int(code, 8) if len(code) == 3 else _ESCAPES.get(code[0], code[0])])

    name = _ESCAPE.sub(unescape, name[1:-1]) if re.fullmatch(_QUOTED, name) else name
    return os.fsdecode(name) if os.name == "posix" else name.decode(errors="replace")


def _hunks(reader: _Reader) -> list[Hunk]:
    hunks = []
    while True:
        while reader.peek() is not None and not (reader.peek() or b"").strip():
            reader.take()
        if not reader.starts(b"@@"):
            break
        hunks.append(_hunk(reader))
    if not hunks:
        raise reader.error("a file's header has no hunk after it")
    is_signature = (reader.peek() or b"").rstrip() in (b"--", b"---")
    if reader.starts((b"+", b"-", b" ")) and not reader.is_at_names and not is_signature:
        raise reader.error("the hunk above has more lines than its header says")
    return hunks


def _hunk(reader: _Reader) -> Hunk:
    if not (header := _HUNK.match(reader.peek() or b"")):
        raise reader.error("a hunk must begin like `@@ -1,3 +1,4 @@`")
    reader.take()
    old, new = (int(count or 1) for count in header.groups()[1:])
    hunk = Hunk(int(header[1]) + (old == 0))
    while old or new:
        line = reader.peek()
        if line is None and old == new <= 3 and hunk.lines:
            line = b""  # An editor may have trimmed blank lines from the end.
        elif line is None or line[:1] not in b" +-":
            raise reader.error("the hunk has fewer lines than its header says")
        else:
            reader.take()
        sign = line[:1] or b" "
        old, new = old - (sign != b"+"), new - (sign != b"-")
        if min(old, new) < 0:
            raise reader.error("the hunk's lines do not add up to what its header says")
        hunk.lines.append((sign, line[1:].removeprefix(codecs.BOM_UTF8)))
        if reader.starts(b"\\"):
            reader.take()
            hunk.ends_without_newline |= sign != b"-"
    return hunk
