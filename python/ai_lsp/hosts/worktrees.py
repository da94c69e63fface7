"""Which of a repository's work trees a hook's call concerns. Each has a daemon of its own."""

import contextlib
import re
from pathlib import Path

from ai_lsp.daemon.address import folder_for
from ai_lsp.hosts.events import HookCall, HookEvent


def concerned(call: HookCall, root: Path) -> list[Path]:
    """The work trees that must hear of a call made in `root`."""
    if not (others := [tree for tree in _work_trees(root) if tree != root]):
        return [root]
    if call.event in (HookEvent.PROMPT, HookEvent.STOP):
        from ai_lsp.hosts.tracking.sessions import is_working

        begun = [tree for tree in others if is_working(folder_for(tree), call.host, call.session)]
        return [root, *begun]
    if call.action.command:
        words = set(re.findall(r"[^\s/\\'\"=;&|<>()]+", call.action.command))
        return [root, *(tree for tree in others if _is_named(tree, root, words))]
    innermost_first = sorted([root, *others], key=lambda tree: -len(tree.parts))
    files = [*call.action.reads, *(edit.path for edit in call.action.edits)]
    paths = [Path(call.folder, file).parent.resolve() for file in files]
    trees = {next(filter(path.is_relative_to, innermost_first), root) for path in paths}
    return list(trees) if len(trees) == 1 else [root]


def is_linked_work_tree(root: Path) -> bool:
    return (root / ".git").is_file() and b"/worktrees/" in (root / ".git").read_bytes()


def _is_named(tree: Path, root: Path, words: set[str]) -> bool:
    """Whether a command names the tree, or the folder below `root` that holds it.

    What happens in a tree that it does not name is likelier the work of another agent.
    """
    if tree in root.parents:
        return ".." in words
    return tree.name in words or (root in tree.parent.parents and tree.parent.name in words)


def _work_trees(root: Path) -> list[Path]:
    """Read from git's own files, since running git would slow every hook."""
    trees = []
    with contextlib.suppress(OSError, UnicodeError):
        common = root / ".git"
        if is_linked_work_tree(root):
            own = common.read_text("utf-8").removeprefix("gitdir:").strip()
            common = (root / own).resolve().parent.parent
        trees.append(common.parent)
        for link in common.glob("worktrees/*/gitdir"):
            trees.append((link.parent / link.read_text("utf-8").strip()).resolve().parent)
    return [tree for tree in trees if (tree / ".git").exists()]
