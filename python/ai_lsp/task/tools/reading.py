"""The tools that only look. No tool reaches a private file, or one outside the copy."""

import contextlib
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ai_lsp.changes.paths import inside
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import LINE_END, Lines
from ai_lsp.domain.reports import describe_finding
from ai_lsp.gate.formats.text import describe_probes
from ai_lsp.system.files import SourceFile, read_source
from ai_lsp.system.privacy import why_private
from ai_lsp.system.workspace import display_path
from ai_lsp.task.checkout import Checkout
from ai_lsp.task.session import EditSession
from ai_lsp.task.threads import blocking
from ai_lsp.task.wording import MAX_RESULT_CHARACTERS, bullets, one_line

_MAX_PART = MAX_RESULT_CHARACTERS - 200
_MAX_MATCHES = 50
_MAX_LISTED = 200
_MAX_FINDINGS = 10


async def read_file(session: EditSession, path: str, line: int = 1) -> str:
    """Shows the text without line numbers, which a model would copy into its edits."""
    lines = LINE_END.split(read(session.checkout, path)[1].text)
    if not 1 <= line <= len(lines):
        raise InputError(f"{path} has lines 1 to {len(lines)}.")
    rest = "\n".join(lines[line - 1 :])
    if len(rest) <= _MAX_PART:
        return rest or "[There is no text here.]"
    part = rest[:_MAX_PART].rpartition("\n")[0] or rest[:_MAX_PART]
    following = line + part.count("\n") + 1
    return f"{part}\n[Of {len(lines)} lines. To go on, read it with line={following}.]"


async def search(session: EditSession, query: str) -> str:
    if not query.strip():
        raise InputError("Give a text to search for.")
    found = await blocking(
        lambda: list(islice(_matches(session.checkout, query), _MAX_MATCHES + 1))
    )
    if len(found) > _MAX_MATCHES:
        found[-1] = "There are more. Search for something narrower."
    return "\n".join(found) or "No line matches."


async def list_files(session: EditSession, path: str = ".") -> str:
    if not (folder := locate(session.checkout, path)).exists():
        raise InputError(f"There is no folder {path}.")
    files = await blocking(lambda: list(_public_files(session.checkout, folder)))
    if len(files) > _MAX_LISTED:
        tops = (folder / file.relative_to(folder).parts[0] for file in files)
        files = list(dict.fromkeys(tops))
    names = (
        display_path(file, session.checkout.root) + ("/" if file.is_dir() else "") for file in files
    )
    return bullets(names, _MAX_LISTED) or "There are no files."


async def probe(
    session: EditSession, path: str, line: int | None = None, column: int | None = None
) -> str:
    checkout, offset = session.checkout, None
    file, source = read(checkout, path)
    if line is not None:
        if not 1 <= line <= len(lines := Lines(source.text)):
            raise InputError(f"{path} has lines 1 to {len(lines)}.")
        content = lines.content(line - 1)
        margin = len(content) - len(content.lstrip())
        offset = lines.offset(line - 1, column - 1 if column else margin)
    probes = describe_probes(await checkout.gate.probe(file, offset), checkout.root)
    findings = (await checkout.gate.judge_file(file)).verdict.findings[:_MAX_FINDINGS]
    return "\n".join([probes, *(describe_finding(finding, path) for finding in findings)])


def _matches(checkout: Checkout, query: str) -> Iterator[str]:
    """The matching lines, by git: it is quick, and no pattern can keep it busy without end."""
    for syntax in _syntaxes(checkout):
        output = checkout.copy.grep(
            "-I", "-n", "-z", "--no-color", "--no-column", syntax, "-e", query
        )
        is_public, has_matched = dict[str, bool](), False
        for name, line, text in re.findall(
            r"([^\0]+)\0(\d+)\0(.*)\n", output.decode(errors="replace")
        ):
            if name not in is_public:
                is_public[name] = _is_readable(checkout, name)
            if is_public[name]:
                has_matched = True
                yield f"{name}:{line}: {one_line(text, 200)}"
        if has_matched:
            return


def _syntaxes(checkout: Checkout) -> Iterator[str]:
    yield "--fixed-strings"
    # Not every git is built with Perl's patterns.
    has_perl = checkout.copy.grep("-l", "--perl-regexp", "-e", "^")
    yield "--perl-regexp" if has_perl else "--extended-regexp"


def _is_readable(checkout: Checkout, name: str) -> bool:
    with contextlib.suppress(InputError):
        return bool(read(checkout, name))
    return False


def _public_files(checkout: Checkout, folder: Path) -> Iterator[Path]:
    for file in sorted(file for file in checkout.copy.files() if file.is_relative_to(folder)):
        with contextlib.suppress(InputError):
            locate(checkout, str(file))
            yield file


def locate(checkout: Checkout, name: str) -> Path:
    try:
        path = inside(Path(name), checkout.root)
    except InputError as error:
        raise InputError(f"{name} is outside the project. Give a path relative to it.") from error
    _require_public(checkout, checkout.root / name, name)
    return path


def read(checkout: Checkout, name: str) -> tuple[Path, SourceFile]:
    if not (path := locate(checkout, name)).exists():
        raise InputError(f"There is no file {name}. list_files and search show what there is.")
    if not path.is_file():
        raise InputError(f"{name} is not a file.")
    source = read_source(path)
    _require_public(checkout, path, name, source.text)
    return path, source


def _require_public(checkout: Checkout, path: Path, name: str, text: str = "") -> None:
    if reason := why_private(path, checkout.root, checkout.checkers.settings.exclude, text):
        raise InputError(f"{name} is private. {reason}")
