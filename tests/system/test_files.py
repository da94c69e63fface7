import os

import pytest

from ai_lsp.domain.errors import InputError
from ai_lsp.system.files import (
    MAX_FILE_BYTES,
    read_source,
    retry_on_sharing_violation,
    write_atomically,
)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("é = 1\r\n".encode("utf-8-sig"), "é = 1\r\n"),
        ("é = 1\n".encode("utf-16"), "é = 1\n"),
        ("# coding: latin-1\né = 1\n".encode("latin-1"), "# coding: latin-1\né = 1\n"),
        (b"", ""),
    ],
)
def test_files_are_read_and_saved_as_they_were(tmp_path, content, text):
    (tmp_path / "a.PY").write_bytes(content)
    source = read_source(tmp_path / "a.PY")
    assert source.text == text
    assert source.encode(text) == content


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\0\0", "binary"),
        (b"a\0b", "binary"),
        (b"x = 1\n\xe9 = 2\n", r"not valid utf-8 text \(line 2\)"),
        (b"x" * (MAX_FILE_BYTES + 1), "2 MB"),
    ],
    ids=["image", "nul", "latin-1", "large"],
)
def test_unreadable_files_name_the_cause(tmp_path, content, cause):
    (tmp_path / "a.py").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_source(tmp_path / "a.py")


def test_writing_keeps_permissions_and_links(tmp_path):
    script, link = tmp_path / "run.sh", tmp_path / "link"
    script.touch(0o750)
    link.symlink_to(script)
    write_atomically(link, b"new")
    assert (script.read_bytes(), script.stat().st_mode & 0o777) == (b"new", 0o750)
    assert sorted(tmp_path.iterdir()) == [link, script]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_instead_of_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.py")
    with pytest.raises(InputError, match="is a pipe"):
        read_source(tmp_path / "a.py")


def test_a_busy_file_is_tried_again_but_not_for_ever():
    refusals = [PermissionError()] * 5

    def replace():
        if refusals:
            raise refusals.pop()

    with pytest.raises(PermissionError):
        retry_on_sharing_violation(replace, pauses=(0, 0))
    retry_on_sharing_violation(replace, pauses=(0, 0))
