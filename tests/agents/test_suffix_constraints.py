import pytest

from ai_lsp.agents.constraints import SuffixConstraintAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.constraints import SuffixConstraints
from tests.support.cursors import context_at


def analyze(suffix):
    return SuffixConstraintAgent().analyze(CompletionContext(prefix="print(", suffix=suffix))


@pytest.mark.parametrize(
    ("suffix", "must_not_repeat", "must_close"),
    [
        (")", [")"], [")"]),
        (");", [")"], [")"]),
        ("],", ["]"], ["]"]),
        ("}", ["}"], ["}"]),
        (";", [";"], []),
        (", high)", [","], [")"]),
        ("  )", [")"], [")"]),
        ('"))', [")"], ['"', ")", ")"]),
        ("']}", ["]"], ["'", "]", "}"]),
        (" + 1", [], []),
        ("）🎉", [], []),
    ],
)
def test_text_after_the_cursor_binds_a_suggestion(suffix, must_not_repeat, must_close):
    assert analyze(suffix) == SuffixConstraints(must_not_repeat, must_close, True, 0.9)


@pytest.mark.parametrize("suffix", ["", "  ", "\t", "\n}", "\r\n)"])
def test_a_blank_rest_of_line_demands_nothing(suffix):
    assert analyze(suffix) == SuffixConstraints([], [], False, 0.5)


def test_later_lines_do_not_count():
    report = SuffixConstraintAgent().analyze(context_at("rows = [\n    len($0),\n]\n"))
    assert report.must_close == [")"]
