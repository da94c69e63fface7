"""Cases for next edits, each written as one text for each file.

`«old¦new»` is what the user changes, and `⟨old¦new⟩` what the suggestions must change after that.
"""

import re

from ai_lsp.domain.edits import FileChange
from ai_lsp.next_edit.finder import Finder
from ai_lsp.next_edit.suggestion import changes_of
from tests.support.projects import write_files

BASE, CHANGED, FOLLOWED = range(3)
_MARK = re.compile(r"([«⟨])(.*?)¦(.*?)[»⟩]", re.DOTALL)


def at_stage(text, stage):
    return _MARK.sub(lambda mark: mark[3 if stage > "«⟨".index(mark[1]) else 2], text)


def files_at(files, stage):
    return {at_stage(name, stage): at_stage(text, stage) for name, text in files.items()}


def make_changes(root, files):
    """Writes the files as the user leaves them, and returns the user's changes."""
    write_files(root, files_at(files, CHANGED))
    changes = []
    for name, text in files.items():
        old, new = (root / at_stage(name, stage) for stage in (BASE, CHANGED))
        before, after = at_stage(text, BASE), at_stage(text, CHANGED)
        if (old, before) != (new, after):
            changes.append(FileChange(new, before, after, old if old != new else None))
    return changes


async def check(checkers, folder, files, **options):
    """Follows all suggestions, compares the files with the case's, and returns the suggestions."""
    outcome = await Finder(checkers, **options).all_for(make_changes(folder, files))
    assert not outcome.problems
    suggestions = outcome.suggestions
    texts = files_at(files, CHANGED)
    for change in changes_of(suggestions):
        texts[change.path.relative_to(folder).as_posix()] = change.after
    assert texts == files_at(files, FOLLOWED)
    return suggestions
