import pytest

from ai_lsp.changes.baseline import changes_since_commit
from ai_lsp.domain.errors import InputError
from tests.support.gate import commit_all, run_git
from tests.support.projects import write_files


def changed(root, ref="HEAD"):
    changes = changes_since_commit(root, ref)
    return {c.path.name: (c.before, c.after, c.moved_from and c.moved_from.name) for c in changes}


def test_every_kind_of_change_is_found(tmp_path):
    names = ("staged.py", "unstaged.py", "gone.py", "moved.py", "crlf.py")
    root = commit_all(write_files(tmp_path, {name: f"{name}\n" for name in names}))
    write_files(root, {"staged.py": "1\n", "unstaged.py": "2\n", "é new.py": "3\n"})
    write_files(root, {"crlf.py": "crlf.py\r\n", "node_modules/a.js": "", "ignored.py": ""})
    write_files(root, {".git/info/exclude": "ignored.py\n"})
    run_git(root, "add", "staged.py")
    (root / "gone.py").unlink()
    (root / "moved.py").rename(root / "there.py")
    (root / "link.py").symlink_to(root.parent / "outside.py")
    assert changed(root) == {
        "staged.py": ("staged.py\n", "1\n", None),
        "unstaged.py": ("unstaged.py\n", "2\n", None),
        "é new.py": (None, "3\n", None),
        "gone.py": ("gone.py\n", None, None),
        "there.py": ("moved.py\n", "moved.py\n", "moved.py"),
    }


def test_before_the_first_commit_every_file_is_new(tmp_path):
    run_git(write_files(tmp_path, {"a.py": "1\n", "b.py": "2\n"}), "init")
    run_git(tmp_path, "add", "a.py")
    assert changed(tmp_path) == {"a.py": (None, "1\n", None), "b.py": (None, "2\n", None)}


def test_a_workspace_below_the_top_has_only_its_own_changes(tmp_path):
    root = commit_all(write_files(tmp_path, {"app/a.py": "1\n", "b.py": "1\n"}))
    write_files(root, {"app/a.py": "2\n", "b.py": "2\n"})
    assert changed(root / "app") == {"a.py": ("1\n", "2\n", None)}


def test_no_program_that_the_repository_names_is_run(tmp_path):
    files = {"a.py": "1\n", ".gitattributes": "* filter=own diff=own\n"}
    root = commit_all(write_files(tmp_path / "shop", files))
    for key in ("core.fsmonitor", "diff.external", "diff.own.textconv", "filter.own.clean"):
        run_git(root, "config", key, f"touch {tmp_path.as_posix()}/ran; cat")
    write_files(root, {"a.py": "2\n"})
    assert changed(root) == {"a.py": ("1\n", "2\n", None)}
    assert not (tmp_path / "ran").exists()


def test_no_repository_and_no_such_commit(tmp_path):
    with pytest.raises(InputError, match="not in a git repository"):
        changed(tmp_path)
    with pytest.raises(InputError, match="no commit --help"):
        changed(commit_all(write_files(tmp_path, {"a.py": ""})), "--help")


def test_a_submodule_is_compared_by_its_files_or_else_named(tmp_path):
    library = commit_all(write_files(tmp_path / "app/lib", {"a.py": "1\n"}))
    root = commit_all(write_files(tmp_path / "app", {"b.py": ""}))
    assert changed(root) == {}
    write_files(library, {"a.py": "2\n"})
    assert changed(root) == {"a.py": ("1\n", "2\n", None)}
    commit_all(library)
    assert changed(root) == {"a.py": ("1\n", "2\n", None)}
    commit_all(root)
    assert changed(root, "HEAD^") == {"a.py": ("1\n", "2\n", None)}
    library.rename(tmp_path / "elsewhere")
    library.mkdir()
    assert changed(root) == {}
    assert [change.path for change in changes_since_commit(root, "HEAD^")] == [library / ".git"]
