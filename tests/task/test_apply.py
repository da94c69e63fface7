import codecs

import pytest

from ai_lsp.domain.edits import FileChange
from ai_lsp.task.apply import ApplyError, apply_changes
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
