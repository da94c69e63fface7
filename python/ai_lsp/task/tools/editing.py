"""The tools that write. A model writes `\\n`; the file keeps its own line ends and encoding."""

import difflib
from pathlib import Path

from ai_lsp.changes.replacement import replace_all, with_line_ends_of
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import LINE_END, with_lf
from ai_lsp.system.files import SourceFile, require_writable, write_atomically
from ai_lsp.task.session import EditSession, RefusedChangeError
from ai_lsp.task.tools.reading import locate, read

_CONTEXT_LINES = 3


async def edit(session: EditSession, path: str, old: str, new: str) -> str:
    file, source = read(session.checkout, path)
    if not old:
        raise InputError("`old` is empty. Quote the text to replace, or use write_file.")
    text, count = replace_all(source.text, old, new)
    if count == 0:
        raise InputError(f"`old` does not occur in {path}.{_nearest(source.text, old)}")
    if count > 1:
        raise InputError(f"`old` occurs {count} times in {path}. Quote more lines around it.")
    return await _write(session, path, file, source, text)


async def write_file(session: EditSession, path: str, content: str) -> str:
    file = locate(session.checkout, path)
    source = read(session.checkout, path)[1] if file.exists() else SourceFile("")
    return await _write(session, path, file, source, with_line_ends_of(source.text, content))


async def _write(session: EditSession, name: str, file: Path, source: SourceFile, text: str) -> str:
    if cause := session.hygiene.why_forbidden(file, text):
        raise RefusedChangeError(f"The change was refused: {name}: {cause}")
    if session.checkout.copy.is_ignored(file):
        raise RefusedChangeError(f"The change was refused: git ignores {name}.")
    if file.exists() and with_lf(text) == with_lf(source.text):
        raise InputError(f"{name} has that text already.")
    try:
        require_writable(file)
        write_atomically(file, source.encode(text))
    except OSError as error:
        raise InputError(f"Cannot write {name}: {error.strerror}.") from error
    return f"{name} is written. {await session.settle() or ''}"


def _nearest(text: str, old: str) -> str:
    lines, wanted = LINE_END.split(text), LINE_END.split(old.strip())
    bare = [line.strip()[:200] for line in lines]
    if not (similar := difflib.get_close_matches(wanted[0].strip()[:200], bare, n=1)):
        return " Read the file again."
    at = bare.index(similar[0])
    near = lines[max(0, at - _CONTEXT_LINES) : at + len(wanted) + _CONTEXT_LINES]
    return f" It must match exactly. Around line {at + 1} the file has:\n" + "\n".join(near)
