"""A change to a checker's own settings is judged under the settings of each of its sides.

That cannot silence the checker: the guards hold looser settings, whatever is found under them.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange, Overlay, overlays_of
from ai_lsp.gate.assess import Evidence, Examiner
from ai_lsp.gate.change_set import ChangeSet
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.reach.links import family_of
from ai_lsp.gate.report import Stage
from ai_lsp.languages.python import servers as python
from ai_lsp.languages.typescript import tsconfig
from ai_lsp.lsp.config_files import parse_settings
from ai_lsp.lsp.project_files import MisconfiguredError
from ai_lsp.settings.schema import Policy
from ai_lsp.system.closing import closing

# Each is checked twice from a cold start, and an agent's host waits for under two minutes.
_MAX_GOVERNED_FILES = 2_000
_PYTHON_SETTINGS = re.compile(
    r"^requires-python.*|^\[+tool\.(?:ty|pyright)\b.*(?:\n(?!\[).*)*", re.M
)


async def examine(examiner: Examiner, case: ChangeSet, stage: Stage, policy: Policy) -> Evidence:
    checkers, checked = examiner.checkers, case.treated(FileKind.CHECKED)
    changes = [each.change for each in (*checked, *case.treated(FileKind.UNCHECKED))]
    configs = [change for change in changes if _reconfigures_typescript(change)]
    others = [change for change in changes if change.path.name in python.SETTINGS_FILES]
    governed = await _governed(configs, checkers) if configs and stage is Stage.FINISHED else None
    try:
        if configs:
            evidence = await _under(*overlays_of(configs), checkers, checked, governed, policy)
            configs = configs if governed is None else []
        else:
            evidence = await examiner.change(checked, policy)
    except MisconfiguredError:
        if not configs and not others:
            raise
        old, new = overlays_of(configs)
        if not await _work(new, checkers, governed) and await _work(old, checkers, governed):
            raise
        # If they were broken before, the mended ones are all that there is to go by.
        _, mended = overlays_of([*configs, *others])
        evidence = await _under(mended, mended, checkers, checked, None, policy)
    untried = [*configs, *(change for change in others if _reconfigures_python(change))]
    evidence.untried_settings = [change.path for change in untried if change.before is not None]
    return evidence


async def _under(
    old: Overlay,
    new: Overlay,
    checkers: Checkers,
    checked: Sequence[Difference],
    governed: Sequence[Path] | None,
    policy: Policy,
) -> Evidence:
    async with closing(checkers.under(old)) as before, closing(checkers.under(new)) as after:
        return await Examiner(after, before).change(checked, policy, governed or ())


async def _work(configs: Overlay, checkers: Checkers, governed: Sequence[Path] | None) -> bool:
    """Whether the checker accepts these settings, tried on one script of each folder."""
    async with closing(checkers.under(configs)) as other, other.trial({}) as trial:
        readable = (path for path in governed or () if trial.readable_text(path) is not None)
        try:
            for path in {path.parent: path for path in readable}.values():
                await trial.symbols(path)
        except MisconfiguredError:
            return False
    return True


def _reconfigures_typescript(change: FileChange) -> bool:
    """A text that is no JSON configures nothing, and the JSON server says where it is wrong."""
    texts = f"{change.before}{change.after}"
    if change.unreadable or not tsconfig.is_config(change.path, texts):
        return False
    old, new = _meaning(change.before, change.path), _meaning(change.after, change.path)
    return new is not False and (old != new or change.moved_from is not None)


def _reconfigures_python(change: FileChange) -> bool:
    """Most edits of a pyproject.toml are about packages."""
    if change.path.name != "pyproject.toml":
        return True
    old, new = (_PYTHON_SETTINGS.findall(text or "") for text in (change.before, change.after))
    return old != new


def _meaning(text: str | None, path: Path) -> object:
    """None for no file, and False for a broken one."""
    try:
        return None if text is None else parse_settings(text, path)
    except MisconfiguredError:
        return False


async def _governed(configs: Sequence[FileChange], checkers: Checkers) -> list[Path] | None:
    """None if they are too many. A file of another name may be a base for any project."""
    paths = {path for change in configs for path in (change.old_path, change.path)}
    folders = {path.parent if path.name in tsconfig.NAMES else checkers.root for path in paths}
    async with checkers.trial({}) as trial:
        scripts = [path for path in trial.source_files() if family_of(path) == "script"]
    governed = [path for path in scripts if not folders.isdisjoint(path.parents)]
    return governed if len(governed) <= _MAX_GOVERNED_FILES else None
