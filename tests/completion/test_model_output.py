import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.completion.model_output import forks, head, probability, tail, text_of
from ai_lsp.models.base import Piece
from tests.support.scripted_model import token

RETURN = (token("return", 0.2, result=0.2, re=0.1, print=0.4), token(" x", 0.5))


def test_typing_rules_out_alternatives():
    assert probability(RETURN) == pytest.approx(0.1)
    assert probability(tail(RETURN, 1)) == pytest.approx(0.2)
    assert probability(tail(RETURN, 3)) == pytest.approx(0.5)


def test_alternatives_with_the_same_beginning_make_it_likelier():
    assert probability(head(RETURN, 2)) == pytest.approx(0.5)


def test_forks_leave_out_alternatives_that_lead_back():
    assert [text_of(fork) for fork in forks(RETURN)] == ["result", "print"]


def test_one_piece_without_a_probability_makes_it_unknown():
    assert probability([*RETURN, Piece("y")]) is None


@given(st.integers(0, 9))
def test_a_cut_loses_neither_text_nor_probability(at):
    assert text_of(head(RETURN, at) + tail(RETURN, at)) == "return x"
    assert probability(head(RETURN, at)) * probability(tail(RETURN, at)) == pytest.approx(0.1)
