from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.domain.positions import LINE_END, Lines, line_ending, shared_length


def test_an_emoji_takes_two_utf16_columns():
    assert Lines("😀x").offset_from_utf16(0, 2) == 1
    assert Lines("a\r\n😀x").utf16_position(5) == (1, 3)


def test_only_the_editors_line_ends_count():
    assert len(Lines("a\fb\u2028c\x85d")) == 1
    assert len(Lines("a\r\nb\rc\n")) == 4


def test_positions_past_an_end_are_clamped():
    assert Lines("ab\r\ncd").offset(0, 9) == 2
    assert Lines("ab\r\ncd").offset_from_utf16(9, 9) == 6


def test_line_ending():
    assert [line_ending(text) for text in ("", "a\nb\r\n", "a\r\nb\n")] == ["\n", "\n", "\r\n"]


@given(st.text("a😀語\n\t"), st.data())
def test_offsets_survive_the_trip_through_utf16(text, data):
    offset, lines = data.draw(st.integers(0, len(text))), Lines(text)
    assert lines.offset_from_utf16(*lines.utf16_position(offset)) == offset


@given(st.lists(st.sampled_from(["\n", "\r\n", "\r", "é" * 1023, "x" * 511, "x" * 3000])))
def test_long_texts_have_the_lines_that_splitting_gives(parts):
    text = "".join(parts)
    lines, starts = Lines(text), [0, *(found.end() for found in LINE_END.finditer(text))]
    assert [lines.content(row) for row in range(len(lines))] == LINE_END.split(text)
    assert [lines.start(row) for row in range(len(lines))] == starts
    assert [lines.position(start) for start in starts] == [(row, 0) for row in range(len(starts))]


@given(st.integers(0, 50_000), st.text("ab"), st.text("cd"))
def test_shared_length(length, one, other):
    assert shared_length("é" * length + one, "é" * length + other) == length
