"""How the rest of the file changes a model's odds between two tokens."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.completion.surroundings import Surroundings
from ai_lsp.domain.completion import CompletionContext
from tests.support.cursors import context_at
from tests.support.projects import python_project
from tests.support.scripted_model import token, typist

OUT_OF_SIGHT = "pass\n" * 500


def weighed(source, written, rival):
    context = context_at(source, "python")
    piece = Surroundings(context).weigh(context.prefix, token(written, 0.5, **{rival: 0.4}))
    return math.exp(piece.logprob), piece.rivals[0][1]


@pytest.mark.parametrize(
    ("source", "written", "better"),
    [
        pytest.param(f"a.open, b.close\n{OUT_OF_SIGHT}b.$0\n", "open", "close", id="far above"),
        pytest.param("b.$0\n\n\nx = a.open, b.close\n", "open", "close", id="below"),
        pytest.param("colour = 1\nx = col$0\n", "or", "our", id="a word of the file"),
        pytest.param("base_ = 1\nx = base$0\n", "\n", "_", id="the end of a word"),
        pytest.param("total = 1\n$0\nprint(count)\n", "total", "count", id="used below"),
        pytest.param("def f($0\n    self,\n): ...\n", "self", "\n", id="closed below"),
        pytest.param("x = f$0\n    1,\n)\n", "\n", "(", id="not yet opened"),
        pytest.param("def f():\n    a = 1\n    b = 2\n    a = 1$0\n", "\n", " +", id="a repeat"),
    ],
)
def test_the_file_can_outvote_the_model(source, written, better):
    own, rival = weighed(source, written, better)
    assert rival > own


@pytest.mark.parametrize("source", ["x = f($0)\n    a,\n)\n", "x = f($0\ny = 1\n", "$0"])
def test_with_nothing_to_go_by_the_model_is_believed(source):
    assert weighed(source, "*", "\n") == pytest.approx((0.5, 0.4))


CODE = st.text("ab_ .(){\n\t😀", max_size=40)


@given(CODE, CODE, CODE, CODE)
def test_probabilities_stay_probabilities_and_no_text_changes(before, after, written, rival):
    context = CompletionContext.between(before, after, "python", None)
    piece = Surroundings(context).weigh(context.prefix, token(written, 0.5, **{rival: 0.4}))
    assert (piece.text, piece.rivals[0][0]) == (written, rival)
    assert 0 < math.exp(piece.logprob) + piece.rivals[0][1] <= 1


async def test_a_line_is_left_open_for_the_lines_below_it(tmp_path):
    def model(request):
        if request.before.endswith("max"):
            return [token("("), token("0", 0.7, **{"\n": 0.2}), token(",\n")]
        return [token("\n")]

    async with typist(python_project(tmp_path), model, provider="embedded") as user:
        assert await user.sees("most = max$0\n    1,\n    2,\n)\n") == ["("]
