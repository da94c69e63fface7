"""The tools that only look."""

import contextlib
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import LINE_END, Lines
from ai_lsp.domain.reports import describe_finding
from ai_lsp.gate.formats.text import describe_probes
from ai_lsp.system.git import git
from ai_lsp.system.walk import walk
from ai_lsp.system.workspace import display_path
from ai_lsp.task.draft import Draft
from ai_lsp.task.excerpts import MAX_RESULT_CHARACTERS, bullets, one_line
from ai_lsp.task.site import Site
from ai_lsp.task.threads import blocking
from ai_lsp.task.tools.access import locate, read

_MAX_PART = MAX_RESULT_CHARACTERS - 200
_MAX_MATCHES = 50
_MAX_LISTED = 200
_MAX_FINDINGS = 10


async def read_file(draft: Draft, path: str, line: int = 1) -> str:
    """Without line numbers, which a model would copy into its edits."""
    lines = LINE_END.split(read(draft.site, path)[1].text)
    if not 1 <= line <= len(lines):
        raise InputError(f"{path} has lines 1 to {len(lines)}.")
    rest = "\n".join(lines[line - 1 :])
    if len(rest) <= _MAX_PART:
        return rest or "[There is no text here.]"
    part = rest[:_MAX_PART].rpartition("\n")[0] or rest[:_MAX_PART]
    following = line + part.count("\n") + 1
    return f"{part}\n[Of {len(lines)} lines. To go on, read it with line={following}.]"


async def search(draft: Draft, query: str) -> str:
    if not query.strip():
        raise InputError("Give a text to search for.")
    found = await blocking(lambda: list(islice(_matches(draft.site, query), _MAX_MATCHES + 1)))
    more = ["There are more. Search for something narrower."] * (len(found) > _MAX_MATCHES)
    return "\n".join(found[:_MAX_MATCHES] + more) or "No line matches."


async def list_files(draft: Draft, path: str = ".") -> str:
    if not (folder := locate(draft.site, path)).exists():
        raise InputError(f"There is no folder {path}.")
    files = await blocking(lambda: list(_public_files(draft.site, folder)))
    if len(files) > _MAX_LISTED:
        tops = (folder / file.relative_to(folder).parts[0] for file in files)
        files = list(dict.fromkeys(tops))
    names = (display_path(file, draft.site.root) + "/" * file.is_dir() for file in files)
    return bullets(names, _MAX_LISTED) or "There are no files."


async def probe(draft: Draft, path: str, line: int | None = None, column: int | None = None) -> str:
    site, offset = draft.site, None
    file, source = read(site, path)
    if line is not None:
        if not 1 <= line <= len(lines := Lines(source.text)):
            raise InputError(f"{path} has lines 1 to {len(lines)}.")
        content = lines.content(line - 1)
        margin = len(content) - len(content.lstrip())
        offset = lines.offset(line - 1, column - 1 if column else margin)
    probes = describe_probes(await site.gate.probe(file, offset), site.root)
    findings = (await site.gate.judge_file(file)).verdict.findings[:_MAX_FINDINGS]
    return "\n".join([probes, *(describe_finding(finding, path) for finding in findings)])


def _matches(site: Site, query: str) -> Iterator[str]:
    """git does the matching: it is quick, and no pattern can keep it busy without end."""
    for syntax in ("--fixed-strings", "--perl-regexp"):
        asked = ("grep", "--no-index", "--exclude-standard", "-I", "-n", "-z", "--no-color", syntax)
        output = git(site.root, *asked, "--no-column", "-e", query, may_fail=True)
        is_public, has_matched = dict[str, bool](), False
        for name, line, text in re.findall(
            r"([^\0]+)\0(\d+)\0(.*)\n", output.decode(errors="replace")
        ):
            if name not in is_public:
                is_public[name] = _is_readable(site, name)
            if is_public[name]:
                has_matched = True
                yield f"{name}:{line}: {one_line(text, 200)}"
        if has_matched:
            return


def _is_readable(site: Site, name: str) -> bool:
    with contextlib.suppress(InputError):
        return bool(read(site, name))
    return False


def _public_files(site: Site, folder: Path) -> Iterator[Path]:
    for file in sorted(walk(site.root, lambda file: file.is_relative_to(folder)).files):
        with contextlib.suppress(InputError):
            locate(site, str(file))
            yield file
