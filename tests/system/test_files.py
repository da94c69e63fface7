import os
from pathlib import Path

import pytest

from ai_lsp.domain.errors import InputError
from ai_lsp.system.files import (
    MAX_FILE_BYTES,
    read_source,
    retry_on_sharing_violation,
    save,
    why_python_refuses,
    write_atomically,
)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("é = 1\r\n".encode("utf-8-sig"), "é = 1\r\n"),
        ("é = 1\n".encode("utf-16"), "é = 1\n"),
        ("# coding: latin-1\né = 1\n".encode("latin-1"), "# coding: latin-1\né = 1\n"),
        ("# é, coding: latin-1\n".encode("latin-1"), "# é, coding: latin-1\n"),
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


@pytest.mark.parametrize(("content", "text"), [(b"\x80 \xe9", "€ é"), (b"\x81\xe9", "\x81é")])
def test_a_script_in_a_legacy_encoding_is_read_and_saved_as_it_was(tmp_path, content, text):
    (tmp_path / "a.ts").write_bytes(content)
    source = read_source(tmp_path / "a.ts")
    assert (source.text, source.encode(text)) == (text, content)
    with pytest.raises(InputError, match="which lacks"):
        source.encode("😀")


@pytest.mark.parametrize(
    "content",
    [
        "a = 'é'".encode(),
        "a = 'é'".encode("utf-8-sig"),
        "a = 'é'".encode("utf-16"),
        b"a = '\xe9'",
        b"# coding: latin-1\na = '\xe9'",
        b"#!/usr/bin/python\r\n# Ren\xe9, coding=cp1252\r\n",
        b"a = 1\n# coding: latin-1\na = '\xe9'",
        "# coding: latin-1\n".encode("utf-8-sig"),
        "# coding: ascii\na = 'é'".encode(),
        b"# coding: nonsense\n",
        b"# coding: hex\n",
        b"# coding: utf-16\na = 1\n",
    ],
)
def test_a_module_is_refused_just_if_python_refuses_it(content):
    try:
        compile(content, "a.py", "exec")
    except (SyntaxError, ValueError):
        assert "Save it as UTF-8" in why_python_refuses(content, Path("a.py"))
    else:
        assert why_python_refuses(content, Path("a.py")) == ""


def test_saving_keeps_hard_links_and_clears_away_a_killed_write(tmp_path):
    file, twin = tmp_path / "a[1].py", tmp_path / "twin"
    file.write_bytes(b"longer")
    twin.hardlink_to(file)
    (tmp_path / ".a[1].py.ai-lsp-0123abcd.tmp").touch()
    save(file, b"new")
    assert twin.read_bytes() == b"new"
    assert sorted(tmp_path.iterdir()) == [file, twin]


def test_a_read_only_file_is_not_saved(tmp_path):
    (file := tmp_path / "a.py").touch(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        save(file, b"new")
    assert file.read_bytes() == b""


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
def test_root_leaves_a_file_to_its_owner(tmp_path):
    (file := tmp_path / "a.py").touch()
    os.chown(file, 1234, 5678)
    save(file, b"new")
    assert (file.read_bytes(), file.stat().st_uid, file.stat().st_gid) == (b"new", 1234, 5678)
