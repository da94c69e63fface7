from dataclasses import replace
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.models.base import InfillRequest
from ai_lsp.models.window import Windows

CODE = "".join(f"value_{number} = compute({number})\n" for number in range(1000))


def around(windows, before, after="", name="a.py"):
    return windows.around(InfillRequest(before, after, "python", name, 8))


def test_the_beginning_moves_rarely_while_typing():
    windows = Windows()
    prefixes = [around(windows, CODE[:end]).prefix for end in range(1, 15_000)]
    moves = sum(not later.startswith(earlier) for earlier, later in pairwise(prefixes))
    assert 1 <= moves <= 3


def test_the_beginning_survives_backspacing_edits_above_and_a_visit_to_another_file():
    windows = Windows()
    first = around(windows, CODE[:10_000]).prefix
    around(windows, CODE, name="other.py")
    assert around(windows, "import os\n" + CODE[:9_500]).prefix == first[:-500]


def test_a_window_reaches_back_to_the_outermost_scope_that_fits():
    windows = Windows()
    before = f"class Shop:\n{CODE[:9000]}\n    def total(self):\n{CODE[:2500]}".replace(
        "\n", "\r\n"
    )
    assert "def total" not in around(windows, before).prefix
    request = InfillRequest(before, "", "python", "a.py", 8, scope_starts=(0, before.index("def")))
    assert windows.around(request).prefix.startswith("    def total(self):\n")


def test_typing_across_lines_leaves_the_settled_text_alone():
    windows = Windows()
    assert len({around(windows, CODE[:end], "\nend").settled for end in range(5000, 5400)}) == 1


def test_line_ends_and_a_byte_order_mark_make_no_difference():
    for text in (CODE[:100], CODE):
        saved = text.replace("\n", "\r\n")
        assert around(Windows(), "\ufeff" + saved, saved) == around(Windows(), text, text)


def test_half_an_emoji_can_be_sent():
    assert around(Windows(), "x = '\ud83d").prefix.encode()


@given(st.lists(st.tuples(st.integers(0, 30_000), st.sampled_from([CODE, "x" * 30_000]))))
def test_a_window_is_always_the_text_around_the_cursor(moves):
    windows = Windows()
    for cursor, text in moves:
        before, after = text[:cursor], text[cursor:]
        window = around(windows, before, after)
        assert before.endswith(window.prefix) and after.startswith(window.suffix)
        assert min(len(before), 800) <= len(window.prefix) <= 6000


def test_notes_stand_above_the_cursors_line_and_leave_the_rest_as_it_was():
    windows = Windows()
    plain = InfillRequest("def f():\n    a = 1\n    b = ", "", "python", "a.py", 8)
    before = windows.around(plain)
    noted = windows.around(replace(plain, notes=("b = g(a)\nimport os",)))
    assert noted.prefix == "def f():\n    a = 1\n    # b = g(a)import os\n    b = "
    assert (noted.settled, windows.around(plain)) == (before.settled, before)
