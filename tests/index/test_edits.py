from itertools import pairwise
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.index.edits import RecentEdits


def edited(*versions):
    edits = RecentEdits()
    for old, new in pairwise(versions):
        edits.record(Path("a.py"), old, new)
    return [each.text for each in edits.snippets(lambda _: versions[-1])]


def test_keystrokes_join_and_follow_their_lines():
    assert edited("a\nb\nc\n", "a\nb\ncx\n", "a\nb\ncxy\n", "new\na\nb\ncxy\n") == ["new", "cxy"]


def test_deleted_text_and_reloads_are_not_edits():
    assert edited("a\n", "a\nsecret", "a\n") == []
    assert edited("a\n", "b = 1\n" * 500) == []


@given(st.lists(st.text("ab\n", max_size=12), min_size=2, max_size=8))
def test_edits_are_whole_lines_of_the_present_text(versions):
    for text in edited(*versions):
        assert f"\n{text}\n" in f"\n{versions[-1]}\n"
