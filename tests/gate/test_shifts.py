from pathlib import Path

from ai_lsp.changes.difference import Shift, introduced
from ai_lsp.domain.findings import Finding, Place, Severity


def error(start, message="wrong"):
    return Finding(
        Place(Path("a.py"), start, start + 1, 1, 1, ""), Severity.ERROR, "ty", "x", message
    )


def test_an_error_that_moved_is_not_new():
    shifts = [Shift(5, 5, 10), Shift(20, 24, 0)]
    before = [error(2), error(5), error(30)]
    assert introduced(before, [error(2), error(15), error(36)], shifts) == []


def test_the_same_words_elsewhere_or_other_words_here_are_new():
    after = [error(2, "other"), error(8)]
    assert introduced([error(2)], after, [Shift(5, 5, 10)]) == after


def test_a_rewritten_error_accounts_for_one_in_the_replacement():
    assert introduced([error(6)], [error(9), error(12)], [Shift(5, 8, 10)]) == [error(12)]


def test_a_deleted_error_accounts_for_nothing():
    assert introduced([error(6)], [error(5)], [Shift(5, 8, 0)]) == [error(5)]
