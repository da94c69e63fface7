"""Which of the failing tests a goal asks to have mended."""

from pathlib import Path

import pytest

from ai_lsp.settings.schema import Settings
from ai_lsp.task.assignment import Assignment, Mode
from ai_lsp.task.verification.baseline import named_tests

FAILING = ["t/test_a.py::test_add[1]", "t/test_a.py::test_add_all", "b.test.ts::cart::adds tax"]


@pytest.mark.parametrize(
    ("goal", "named"),
    [
        ("Fix the failing tests", []),
        ("Fix add in a.py", []),
        ("Fix test_add.", [0]),
        ("Fix t/test_a.py", [0, 1]),
        ("Fix t/test_a.py::test_add_all", [1]),
        ('Make "adds tax" pass', [2]),
    ],
)
def test_a_goal_names_tests_by_their_names_or_files(goal, named):
    assignment = Assignment(Path(), goal, Mode.REPAIR, Settings())

    assert named_tests(FAILING, assignment) == [FAILING[index] for index in named]
