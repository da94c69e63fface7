"""Finds misspelt members of values whose type the checker does not know."""

import asyncio
import functools
import os
import re
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from ai_lsp.domain.findings import Finding, Kind, Place, Severity
from ai_lsp.domain.positions import Lines
from ai_lsp.domain.slips import is_typo
from ai_lsp.languages.evidence import ASSIGNMENT, Evidence
from ai_lsp.languages.python.environment import site_folders
from ai_lsp.languages.registry import syntax_for

_MEMBER = re.compile(r"(?<=[\w)\]]\.)[^\W\d]\w{3,}")
_MAX_QUESTIONS = 40
_MAX_NEAR_FILES = 400
_MAX_LIBRARY_FILES = 20_000
_NOT_LIBRARY = ("site-packages", "test", "tests", "__pycache__", "locale", "idlelib")


async def misspelt_members(evidence: Evidence, written: Sequence[range]) -> list[Finding]:
    """Each is a word that no code knows, the libraries' included, and one slip from a member."""
    text, path, trial = evidence.text, evidence.path, evidence.trial
    earlier = set(re.findall(r"\w+", evidence.before.get(path, "")))
    uses = (use for span in written for use in _members_in(text, span) if use[0] not in earlier)
    findings = []
    for use in list(uses)[:_MAX_QUESTIONS]:
        if await trial.definitions(path, use.start()):
            continue
        if meant := await asyncio.to_thread(_meant, use, evidence):
            place = Place.at(path, Lines(text), *use.span())
            message = f"No code has a member `{use[0]}`. Did you mean `{meant}`?"
            raw = (place, Severity.ERROR, "ai-lsp", "misspelt-member", message, Kind.MISSING_MEMBER)
            findings.append(Finding(*raw, name=use[0]))
    return findings


def _members_in(text: str, span: range) -> Iterator[re.Match[str]]:
    """Those that are read, and whose end lies in the span."""
    for use in _MEMBER.finditer(text, text.rfind("\n", 0, span.start) + 1):
        if use.end() > span.stop:
            break
        if use.end() > span.start and not ASSIGNMENT.match(text, use.end()):
            yield use


def _meant(use: re.Match[str], evidence: Evidence) -> str:
    word, trial = use[0], evidence.trial
    defines = re.compile(rf"(?<![\w.]){word}\b|\.{word}\s*=(?!=)")
    changed = map(trial.peek, evidence.before)
    if any(map(defines.search, changed)) or evidence.has(word):
        return ""
    alike = re.compile(rf"(?:\.|def |^[ \t]*)({word[0]}\w+)\b", re.MULTILINE)
    texts = map(trial.peek, evidence.nearest_files[:_MAX_NEAR_FILES])
    # A plural is a name of its own, which a framework may well make.
    names = (
        name for text in texts for name in alike.findall(text) if abs(len(name) - len(word)) < 2
    )
    near = (it for it in names if it.rstrip("s") != word.rstrip("s") and is_typo(word, it))
    if not (meant := next(near, "")):
        return ""
    tree = syntax_for("python").parse(evidence.text)
    node = tree and tree.node_at(use.start())
    is_member = node and node.parent and node.parent.type == "attribute"
    return meant if is_member and not is_in_library(word, evidence.project.interpreter) else ""


@functools.lru_cache(maxsize=256)
def is_in_library(word: str, interpreter: Path | None) -> bool:
    """Also true where there is too much to search."""
    sites = site_folders(interpreter)[1] if interpreter else []
    whole = re.compile(rb"(?<!\w)%b(?!\w)" % word.encode())
    for number, file in enumerate(_modules([*sites, Path(sysconfig.get_path("stdlib"))])):
        content = file.read_bytes() if os.access(file, os.R_OK) else b""
        if number > _MAX_LIBRARY_FILES or (word.encode() in content and whole.search(content)):
            return True
    return False


def _modules(roots: Sequence[Path]) -> Iterator[Path]:
    for root in roots:
        for folder, below, names in os.walk(root):
            below[:] = [name for name in below if name not in _NOT_LIBRARY]
            yield from (Path(folder, name) for name in names if name.endswith((".py", ".pyi")))
