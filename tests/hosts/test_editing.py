"""The text that a tool call would leave."""

import contextlib
import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.changes.patches.codex import parse_patch
from ai_lsp.changes.replacement import MismatchError
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.hosts.adapters import tools
from ai_lsp.hosts.edits import preview, targets
from tests.support.patches import HUNKS
from tests.support.projects import write_files


def enveloped(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


def patched(text, hunks):
    [patch] = parse_patch(enveloped(f"*** Update File: a\n{hunks}"))
    return patch.applied_to(text)


def result(folder, text, tool, **arguments):
    write_files(folder, {} if text is None else {"a": text})
    [change] = preview(tool({"path": "a", **arguments}).edits, folder)
    return change.after


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("a\nb\n", "b", "c", "a\nc\n"),
        ("a\r\nb\r\nc\r\n", "a\nb", "x\ny", "x\r\ny\r\nc\r\n"),
        ("a\r\nb\nc\n", "b\nc", "x", "a\r\nx\n"),
        ("a\r\nb\nc\n", "a\nb\nc", "x", "x\n"),
        ("a\r\nb a\r\n\r\nb", "a\n\nb", "x", "a\r\nb x"),
        ("\ufeffa\n", "a", r"\1 $&", "\\1 $&\n"),
        ("é\n".encode("utf-16"), "é", "😀", "😀\n"),
        (None, "", "new\n", "new\n"),
    ],
)
def test_a_replacement(tmp_path, text, old, new, expected):
    assert result(tmp_path, text, tools.any_edit, old_str=old, new_str=new) == expected


@pytest.mark.parametrize(("text", "old"), [("a", "b"), ("a a", "a"), ("a", ""), (None, "a")])
def test_a_replacement_is_never_guessed(tmp_path, text, old):
    with pytest.raises(MismatchError):
        result(tmp_path, text, tools.replace, old_str=old, new_str="x")


def test_several_replacements_build_on_each_other(tmp_path):
    edits = [
        {"old_string": "a", "new_string": "b", "replace_all": True},
        {"old_string": "b b", "new_string": "c"},
    ]
    assert result(tmp_path, "a a", tools.replace_several, edits=edits) == "c"


def test_replacements_in_several_files(tmp_path):
    write_files(tmp_path, {"a": "1", "b": "1"})
    items = [{"filePath": name, "oldString": "1", "newString": name} for name in "ab"]
    changes = preview(tools.replace_several({"replacements": items}).edits, tmp_path)
    assert [change.after for change in changes] == ["a", "b"]


def test_an_insertion(tmp_path):
    assert result(tmp_path, "a\nc\n", tools.any_edit, insert_line=1, new_str="b") == "a\nb\nc\n"


@pytest.mark.parametrize(("text", "hunks", "expected"), HUNKS)
def test_hunks(text, hunks, expected):
    assert patched(text, hunks) == expected


def test_nested_anchors_which_codex_itself_refuses():
    assert patched("A\nf\nx\nB\nf\nx\n", "@@ B\n@@ f\n-x\n+y") == "A\nf\nx\nB\nf\ny\n"


def test_a_patch_of_several_files(tmp_path):
    write_files(tmp_path, {"old": "a\n", "gone": "b\n", "kept": "c\n"})
    body = (
        "*** Add File: new folder/new\n+x\n+\n*** Delete File: gone\n"
        "*** Update File: old\n*** Move to: moved\n@@\n-a\n+b\n"
        f"*** Update File: {tmp_path / 'kept'}\n@@\n-c\n+d\n*** Update File: kept\n@@\n-d\n+e"
    )
    edits = tools.patch({"command": enveloped(body)}).edits
    assert set(preview(edits, tmp_path)) == {
        FileChange(tmp_path / "new folder/new", None, "x\n\n"),
        FileChange(tmp_path / "gone", "b\n", None),
        FileChange(tmp_path / "moved", "a\n", "b\n", moved_from=tmp_path / "old"),
        FileChange(tmp_path / "kept", "c\n", "e\n"),
    }
    assert {path.name for path in targets(edits, tmp_path)} == {
        "new",
        "gone",
        "old",
        "moved",
        "kept",
    }


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("apply_patch <<'EOF'\n{}\nEOF", ["a"]),
        ("cd 'my src' && apply_patch <<EOF\n{}\nEOF\n", ["my src/a"]),
        (["apply_patch", "{}"], ["a"]),
        ("cat > example.txt <<'EOF'\n{}\nEOF", []),
    ],
)
def test_a_patch_inside_a_command(tmp_path, command, expected):
    patch = enveloped("*** Add File: a\n+x")
    command = command.format(patch) if isinstance(command, str) else [command[0], patch]
    edits = tools.shell({"command": command}).edits
    assert targets(edits, tmp_path) == [tmp_path / name for name in expected]


@pytest.mark.parametrize("source", ["", "--- a\n+++ a", "*** Begin Patch\n+x", enveloped("+x")])
def test_what_is_no_patch_is_refused(source):
    with pytest.raises(InputError, match="The patch"):
        parse_patch(source)


@given(st.lists(st.tuples(st.sampled_from(" -+"), st.text("a +-@*\t", max_size=4)), min_size=1))
def test_a_diff_of_two_texts_turns_one_into_the_other(rows):
    lines = [(sign, f"{text}{number}") for number, (sign, text) in enumerate([(" ", ""), *rows])]
    old, new = ([line for sign, line in lines if sign != other] for other in "+-")
    diff = list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:]
    hunks = "\n".join("@@" if row.startswith("@@") else row for row in diff)
    assert patched("\n".join(old) + "\n", hunks) == "\n".join(new) + "\n"


_ROWS = ["@@", "@@ a", " a", "-a", "+b", "", " ", "x", "*** End of File", "*** End Patch"]
_HEADERS = [f"*** {verb}: a" for verb in ("Add File", "Update File", "Delete File", "Move to")]


@given(st.lists(st.sampled_from(_ROWS + _HEADERS)), st.none() | st.text("ab \r\n"))
def test_any_patch_gives_a_text_or_a_named_cause(rows, text):
    with contextlib.suppress(InputError):
        for patch in parse_patch(enveloped("\n".join(["*** Update File: a", *rows]))):
            after = patch.applied_to(text)
            assert not after or after.endswith(("\n", "\r"))
