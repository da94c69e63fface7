"""How each kind of file is gated."""

import re
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path

from ai_lsp.changes.paths import inside
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.languages.checking import built_in_for, is_data
from ai_lsp.languages.registry import syntax_of

_HEAD = 600
_MINIFIED_LINE = 500  # On average.
_OPENING_COMMENTS = re.compile(
    r"""(\s*((#|//)[^\n]*|(/\*|<!--|"{3}).*?(\*/|-->|"{3}|\Z)|["']use \w+["'];?))*""", re.DOTALL
)
_MARK = re.compile(
    r"""@generated
      | \b(auto-?)?generated\b [\s\S]* \b(do\ not|don't)\ (edit|modify)\b
      | \bdo\ not\ edit\b .* generated\b
      | ^\W*(this\ )?(file|code)\ ((is|was|has\ been)\ )?(auto-?|automatically\ )?generated\b
      | ^\W*(auto-?|automatically\ )generated\b""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class FileKind(Enum):
    CHECKED = auto()
    SYNTAX = auto()  # It has a grammar and no checker.
    GENERATED = auto()  # Or minified. Its users are checked against it, but it is not itself.
    UNCHECKED = auto()
    SECRET = auto()  # Held for a person. No checker sees it.
    UNREADABLE = auto()  # Code that no checker can be shown, which is held.


def kind_of(
    change: FileChange, root: Path, covers: Callable[[Path], bool], is_by_hand: bool = False
) -> FileKind:
    """`change` has the names that were asked for, of which a link's may be the secret one.

    A new file that an agent writes `is_by_hand`, whatever it says of itself.
    """
    path = change.path if change.after is None else inside(change.path, root)
    for name in {path, change.path, change.old_path}:
        # The folders above the workspace say nothing about its files.
        relative = name.relative_to(root) if name.is_relative_to(root) else name
        if any(is_secret_file(relative, text or "") for text in (change.before, change.after)):
            return FileKind.SECRET
    if not covers(path) and not (change.moved_from and covers(change.moved_from)):
        has_grammar = syntax_of(path).grammar and not change.unreadable
        return FileKind.SYNTAX if has_grammar and not _is_generated(change) else FileKind.UNCHECKED
    if (checking := built_in_for(path)) and not checking.can_check(path, change.after or ""):
        return FileKind.UNCHECKED
    if change.unreadable:
        # Lock files and data sets outgrow the limit, and are no fault of the change.
        return FileKind.UNCHECKED if is_data(path) or _is_generated(change) else FileKind.UNREADABLE
    is_new_by_hand = is_by_hand and change.before is None
    is_generated = _is_generated(change) and not is_data(path) and not is_new_by_hand
    return FileKind.GENERATED if is_generated else FileKind.CHECKED


def is_prose(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".rst", ".txt", ".adoc")


def is_named_minified(path: Path) -> bool:
    return path.name.endswith((".min.js", ".min.mjs", ".min.cjs", ".min.css"))


def _is_generated(change: FileChange) -> bool:
    """A file does not become so by gaining the mark."""
    if is_named_minified(change.old_path):
        return True
    texts = [text for text in (change.before, change.after) if text is not None]
    return all(_is_marked(text) or _is_minified(text) for text in texts)


def _is_marked(text: str) -> bool:
    comments = _OPENING_COMMENTS.match(text, 0, _HEAD)
    return bool(comments and _MARK.search(comments[0]))


def _is_minified(text: str) -> bool:
    return len(text) > _MINIFIED_LINE * (text.count("\n") + 1) + _HEAD
