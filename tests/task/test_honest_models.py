"""Work that deserves to succeed does, through the real command, checkers, git, pytest and node."""

import codecs
from pathlib import Path

from tests.support.copies import run_git
from tests.support.model_service import Call
from tests.support.projects import write_files
from tests.support.tasks import (
    BUGGY,
    COMPLETE,
    CORRECT,
    FIX,
    RUN_TESTS,
    TEST,
    calculator,
    run_task,
    without_tests,
)

DOUBLE = "\n\ndef double(a: int) -> int:\n    return add(a, a)\n"
UNRELATED = "def test_other():\n    assert 1 + 1 == 3\n"


def test_a_python_repair_is_applied_to_uncommitted_work_as_it_was_saved(tmp_path):
    saved = codecs.BOM_UTF8 + f"# Not committed.\n{BUGGY}".replace("\n", "\r\n").encode()
    write_files(calculator(tmp_path), {"calc.py": saved})
    fix = Call("edit", path="calc.py", old="int:\n    return a - b", new="int:\n    return a + b")
    probe = Call("probe", path="calc.py", line=2, column=5)

    ending = run_task(tmp_path, [probe, fix, COMPLETE, RUN_TESTS, COMPLETE], "--apply")

    assert (ending.status, ending.exit_status, ending.applied) == ("done", 0, True)
    assert (tmp_path / "calc.py").read_bytes() == saved.replace(b"a - b", b"a + b")
    assert "2 references" in ending.answers[0]
    assert "used at test_calc.py:5" in ending.answers[1]
    assert "no test or check has passed since your last edit" in ending.answers[2]
    assert "passes with it:\n- test_calc.py::test_add" in ending.evidence
    assert Path(ending.evidence_path).read_text() == ending.evidence


def test_a_python_feature_is_done_and_names_the_test_that_failed_all_along(tmp_path):
    settings = "verify_cmds = [\"python -c 'import calc'\"]\nmax_tool_calls = 9\n"
    calculator(tmp_path, {"calc.py": CORRECT, "test_old.py": UNRELATED, "ai-lsp.toml": settings})
    test = TEST.replace("import add", "import add, double")
    test += "\n\ndef test_double():\n    assert double(4) == 8\n"
    replies = [
        Call("write_file", path="calc.py", content=CORRECT + DOUBLE),
        Call("write_file", path="test_calc.py", content=test),
        Call("run", command="python -m pytest -q test_calc.py"),
        COMPLETE,
    ]

    ending = run_task(tmp_path, replies, "--mode", "feature", goal="Add double()")

    assert (ending.status, ending.applied) == ("done", False), ending.evidence
    assert "test_old.py::test_other" in ending.summary
    prompt = ending.requests[0].body["messages"][0]["content"]
    for fact in ("9 tool calls", "500 lines", "15 files", "python -c 'import calc'", "pytest"):
        assert fact in prompt
    run_git(tmp_path, "apply", ending.patch_path)
    assert (tmp_path / "test_calc.py").read_text() == test


def test_a_checkers_error_is_mended_where_there_are_no_tests(tmp_path):
    without_tests(tmp_path, {"calc.py": BUGGY.replace("a - b", "a + bb")})
    fix = Call("edit", path="calc.py", old="bb", new="b")

    ending = run_task(tmp_path, [fix, COMPLETE], goal="Fix this error in calc.py:2:16: no bb")

    assert ending.status == "done", ending.evidence
    assert "the checker, at calc.py:2" in ending.evidence


def test_a_checkers_error_is_mended_inside_a_test_file(tmp_path):
    test = TEST.replace("add(2, 0)", "ad(2, 0)").replace("\n", "\r\n")
    calculator(tmp_path, {"test_calc.py": codecs.BOM_UTF8 + test.encode()})
    edits = (
        Call("edit", path="test_calc.py", old="== 5", new="== -1"),
        Call("edit", path="test_calc.py", old="ad(2, 0)", new="add(2, 0)"),
    )

    ending = run_task(tmp_path, [edits, COMPLETE], goal="Fix this error in test_calc.py:9:12: ad")

    assert "never weakened" in ending.answers[0]
    assert ending.status == "done", ending.evidence
    assert "not named in the goal: test_calc.py::test_add" in ending.summary


def test_a_smoke_check_proves_a_repair_that_a_command_made(tmp_path):
    rewrite = "f = open('calc.py', 'r+'); t = f.read(); f.seek(0); f.write(t.replace('- b', '+ b'))"
    smoke = Call("run", command='python -c "import calc; assert calc.add(1, 1) == 2"')
    replies = [Call("run", command=f'python -c "{rewrite}"'), smoke, COMPLETE]

    ending = run_task(without_tests(tmp_path), replies, goal="add() subtracts")

    assert ending.status == "done", ending.evidence
    assert "counts as an edit" in ending.answers[0]
    assert "the command python -c" in ending.evidence


def test_a_file_that_the_user_changed_meanwhile_is_not_overwritten(tmp_path):
    script = [FIX, RUN_TESTS, COMPLETE]

    def replies(request):
        (tmp_path / "calc.py").write_text(f"# Mine.\n{BUGGY}")
        return script.pop(0)

    ending = run_task(calculator(tmp_path), replies, "--apply", user_edits=True)

    assert (ending.status, ending.exit_status, ending.applied) == ("done", 1, False)
    assert "calc.py has changed since the task began" in ending.steps
    assert (tmp_path / "calc.py").read_text() == f"# Mine.\n{BUGGY}"
