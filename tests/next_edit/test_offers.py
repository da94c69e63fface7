"""What becomes of suggestions as the user accepts, undoes and dismisses them."""

from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.domain.edits import TextEdit
from ai_lsp.next_edit.offers import Offers
from ai_lsp.next_edit.suggestion import Source, Suggestion

PATH = Path("a.py")
TEXT = "f(1)\r\nf(1)\r\ng('😀', f(2))\r\nf(3)"


def renames(text):
    starts = (at for at, character in enumerate(text) if character == "f")
    edits = (TextEdit(at, at + 1, "\n(h)") for at in starts)
    return [Suggestion.of(PATH, text, [edit], "", Source.REPEATED) for edit in edits]


def offers_for(text):
    offers = Offers()
    offers.standing = renames(text)
    return offers


@given(st.lists(st.integers(0, 40), min_size=4, max_size=4))
def test_accepting_in_any_order_ends_in_the_same_text(cursors):
    offers = offers_for(TEXT)
    for cursor in cursors:
        text = offers.next(PATH, cursor).result
        assert offers.follow(PATH, text)
    assert (text, offers.standing) == (TEXT.replace("f", "\r\n(h)"), [])


def test_an_undone_edit_is_not_offered_again_and_any_other_change_ends_all():
    offers = offers_for("f(1)")
    offers.follow(PATH, offers.next(PATH, 0).result)
    offers.standing = renames("f(1)")
    assert offers.next(PATH, 0) is None
    assert not offers.follow(Path("b.py"), "x") and not offers.standing


def test_a_dismissal_outlasts_changes_to_other_lines():
    offers = offers_for("f(1)\nf(2)")
    offers.dismiss(offers.next(PATH, 0).id)
    assert list(map(offers.is_dismissed, renames("\n\nf(1)\nf(2)"))) == [True, False]
