from ai_lsp.system.walk import Walker, walk
from tests.support.gate import commit_all, run_git
from tests.support.projects import write_files


def names(paths, root):
    return sorted(path.relative_to(root).as_posix() for path in paths)


def is_python(path):
    return path.suffix == ".py"


def test_nested_gitignores_are_honoured(tmp_path):
    rules = {".gitignore": "\ufeff/build/\r\n*_gen.py\n!\n\\", "app/.gitignore": "!keep_gen.py\n"}
    files = ["a.py", "a_gen.py", "build/b.py", "app/build/c.py", "app/keep_gen.py", "app/x_gen.py"]
    listing = walk(write_files(tmp_path, rules | dict.fromkeys(files, "")), is_python)
    assert names(listing.files, tmp_path) == ["a.py", "app/build/c.py", "app/keep_gen.py"]
    assert names(listing.ignored, tmp_path) == ["a_gen.py", "app/x_gen.py", "build/b.py"]


def test_the_clones_own_exclusions_count_below_any_gitignore(tmp_path):
    files = {".git/info/exclude": "/a.py\nb.py", ".gitignore": "!b.py"}
    write_files(tmp_path, files | dict.fromkeys(["a.py", "b.py", "app/a.py"], ""))
    assert len(walk(tmp_path, is_python).files) == 3
    walker = Walker(tmp_path, is_python, reads_info_exclude=True)
    assert names(walker.walk().files, tmp_path) == ["app/a.py", "b.py"]
    write_files(tmp_path, {".git/info/exclude": "app/"})
    assert names(walker.walk().files, tmp_path) == ["a.py", "b.py"]


def test_packages_environments_and_links_are_not_entered(tmp_path):
    files = ["venv/a.py", "any/pyvenv.cfg", "any/b.py", "node_modules/c.py", ".git/d.py"]
    write_files(tmp_path, dict.fromkeys(files, ""))
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "self.py").symlink_to("self.py")
    listing = walk(tmp_path, is_python)
    assert names(listing.files + listing.ignored, tmp_path) == ["venv/a.py"]


def test_a_walker_sees_new_files_and_new_rules(tmp_path):
    walker = Walker(write_files(tmp_path, {"app/a.py": "", ".gitignore": ""}), is_python)
    assert names(walker.walk().files, tmp_path) == ["app/a.py"]
    write_files(tmp_path, {"app/b.py": "", ".gitignore": "a.py"})
    assert names(walker.walk().files, tmp_path) == ["app/b.py"]


def test_the_limit_cuts_off_the_deepest_files(tmp_path):
    write_files(tmp_path, {"a.py": "", "b/b.py": "", "b/c/d/e.py": ""})
    listing = Walker(tmp_path, limit=5).walk()
    assert names(listing.files, tmp_path) == ["a.py", "b/b.py"]
    assert not listing.is_complete


def test_a_walk_that_runs_out_of_time_says_so_and_keeps_what_it_knew(tmp_path):
    walker = Walker(write_files(tmp_path, {"a.py": ""}))
    assert walker.walk().is_complete
    write_files(tmp_path, {"b/b.py": ""})
    listing = walker.walk(seconds=-1)
    assert (names(listing.files, tmp_path), listing.is_complete) == (["a.py"], False)


def test_a_tracked_file_is_listed_whatever_ignores_it(tmp_path):
    files = dict.fromkeys(["lib/kept.py", "lib/built.py", "node_modules/a.py"], "")
    commit_all(write_files(tmp_path, files | {".gitignore": "lib/\nnode_modules/\n"}))
    walker = Walker(tmp_path, is_python)
    assert walker.walk().files == []
    run_git(tmp_path, "add", "--force", "lib/kept.py", "node_modules")
    listing = walker.walk()
    assert names(listing.files, tmp_path) == ["lib/kept.py"]
    assert names(listing.ignored, tmp_path) == ["lib/built.py"]
