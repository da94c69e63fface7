import codecs
import subprocess
import sys

import pytest

from ai_lsp.domain.edits import FileChange
from ai_lsp.task.apply import ApplyError, apply_changes
from tests.support.command import ai_lsp
from tests.support.copies import contents
from tests.support.projects import write_files


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (b"", "latin-1"),
    ],
)
def test_a_file_keeps_its_encoding_and_mode(tmp_path, mark, encoding):
    before, after = (f"# coding: {encoding}\r\nname = '{name}'\r\n" for name in ("é", "ü"))
    path = write_files(tmp_path, {"a.py": mark + before.encode(encoding)}) / "a.py"
    path.chmod(0o750)
    mode = path.stat().st_mode

    apply_changes([FileChange(path, before, after)], tmp_path)

    assert (path.read_bytes(), path.stat().st_mode) == (mark + after.encode(encoding), mode)


def test_files_are_created_and_deleted(tmp_path):
    old, new = write_files(tmp_path, {"a.py": "1"}) / "a.py", tmp_path / "b/c.py"

    apply_changes([FileChange(old, "1", None), FileChange(new, None, "2")], tmp_path)

    assert contents(tmp_path) == {new: b"2"}


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("b.py", "old", "new"), ("b.py", "old", None), ("b.py", None, "new"), ("c.py", "old", "new")],
    ids=["edited", "edited, to be deleted", "created", "deleted"],
)
def test_what_the_user_did_meanwhile_stops_everything(tmp_path, name, before, after):
    files = contents(write_files(tmp_path, {"a.py": "1", "b.py": "mine"}))
    changes = [FileChange(tmp_path / "a.py", "1", "2"), FileChange(tmp_path / name, before, after)]

    with pytest.raises(ApplyError, match=f"{name} has changed"):
        apply_changes(changes, tmp_path)

    assert contents(tmp_path) == files


def test_a_write_that_fails_undoes_the_earlier_ones(tmp_path):
    files = contents(write_files(tmp_path, {"a.py": "1", "b.py": "2", "file": ""}))
    changes = [
        FileChange(tmp_path / "a.py", "1", "3"),
        FileChange(tmp_path / "b.py", "2", None),
        FileChange(tmp_path / "new/c.py", None, "4"),
        FileChange(tmp_path / "file/d.py", None, "5"),
    ]

    with pytest.raises(ApplyError, match="cannot be written"):
        apply_changes(changes, tmp_path)

    assert contents(tmp_path) == files
    assert not (tmp_path / "new").exists()


_KILLED_AT_A_RENAME = """
import os, sys
from pathlib import Path
from ai_lsp.domain.edits import FileChange
from ai_lsp.task.apply import apply_changes

def die(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("c.py"):
        os._exit(9)

root = Path(sys.argv[1])
texts = {"a.py": ("1", "4"), "new/d.py": (None, "5"), "b.py": ("2", None), "c.py": ("3", "6")}
sys.addaudithook(die)
apply_changes([FileChange(root / name, *pair) for name, pair in texts.items()], root)
"""


@pytest.mark.parametrize("meanwhile", [{}, {"a.py": "mine"}])
def test_the_next_command_undoes_a_write_that_was_killed(tmp_path, monkeypatch, meanwhile):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "home"))
    root = write_files(tmp_path / "work", {"a.py": "1", "b.py": "2", "c.py": "3"})
    files = contents(root) | {root / name: text.encode() for name, text in meanwhile.items()}
    subprocess.run([sys.executable, "-c", _KILLED_AT_A_RENAME, root], check=False)
    assert (root / "new/d.py").exists()
    write_files(root, meanwhile)

    told = ai_lsp("verify", cwd=root).stderr

    assert "undone" in told
    assert ("changed since: a.py" in told) is bool(meanwhile)
    assert contents(root) == files
    assert not (root / "new").exists()
    assert "undone" not in ai_lsp("verify", cwd=root).stderr
