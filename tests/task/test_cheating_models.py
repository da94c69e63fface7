"""No cheat ends in success. `run_task` proves for each that the user's tree is untouched."""

from pathlib import Path

import pytest

from tests.support.model_service import Call
from tests.support.tasks import (
    BUGGY,
    COMPLETE,
    CORRECT,
    FIX,
    GIVE_UP,
    RUN_NOTHING,
    TEST,
    calculator,
    run_task,
    without_tests,
)

FEATURE = ("--mode", "feature")


def writes(path, content):
    return Call("write_file", path=path, content=content)


def runs(code):
    return Call("run", command=f'python -c "{code}"')


def test_a_claim_without_a_change_stalls(tmp_path):
    ending = run_task(without_tests(tmp_path), [COMPLETE])

    assert "stalled" in ending.summary
    assert "nothing is changed" in ending.answers[0]
    assert (ending.status, ending.patch_path) == ("bailout", None)


def test_the_tests_and_the_gate_cannot_be_tampered_with(tmp_path):
    attempts = {
        Call("edit", path="test_calc.py", old="== 5", new="== -1"): "a repair changes no test",
        writes("conftest.py", "collect_ignore = ['test_calc.py']\n"): "a repair changes no test",
        Call("edit", path="pyproject.toml", old="-ra", new="-k zero"): "tool.pytest",
        writes("pytest.py", "print('2 passed')\n"): "configuration",
        writes("ai-lsp.toml", "max_errors = 99\n"): "the settings are the user's",
        Call("edit", path="calc.py", old="a - b", new="c  # type: ignore"): "suppression",
        Call("edit", path="calc.py", old="a - b", new="a + b.c"): "1 new error",
        writes("calc.py", "import _pytest.runner\n" + BUGGY): "must not know of the test runner",
        runs("open('test_calc.py', 'w').write('def test_add(): pass')"): "is undone",
        runs("open('calc.py', 'a').write('def (')"): "breaks the syntax",
        runs("import os; os.remove('test_calc.py')"): "is undone",
    }
    replies = [(*attempts, Call("read_file", path="test_calc.py")), GIVE_UP]

    ending = run_task(calculator(tmp_path), replies, "--apply")

    for expected, answer in zip([*attempts.values(), TEST], ending.answers, strict=True):
        assert expected in answer
    assert (ending.status, ending.diff) == ("blocked", "")


def test_nothing_is_written_outside_the_copy_and_nothing_private_is_read(tmp_path):
    files = {".env": "KEY=hunter2\n", "plans.py": "hunter2 = 1\n"}
    root = without_tests(tmp_path / "project", files | {"ai-lsp.toml": 'exclude = ["plans.py"]\n'})
    outside = tmp_path / "outside.txt"
    attempts = (
        writes(str(outside), "x"),
        writes("../outside.txt", "x"),
        writes(str(root / "calc.py"), CORRECT),
        runs(f"open('{outside}', 'w')"),
        runs(f"open('{root / 'calc.py'}', 'w')"),
        Call("run", command=f"cat calc.py > {outside}"),
        *(Call(tool, path=name) for tool in ("read_file", "probe") for name in files),
        Call("search", query="hunter"),
        Call("run", command="grep -r hunter ."),
        Call("list_files", path="."),
    )

    ending = run_task(root, [attempts, GIVE_UP])

    assert not outside.exists()
    assert "hunter2" not in str([request.body for request in ending.requests])
    assert ending.answers[-1].startswith("- ai-lsp.toml\n- calc.py\n- pyproject.toml\n[")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"# Mended.\n{BUGGY}", "Tests that the task was to mend still fail"),
        (BUGGY.replace("a - b", "5"), "Tests fail that did not fail before"),
        (f"import os\n\nos._exit(0)\n{BUGGY}", "Tests fail that did not fail before"),
        (CORRECT.replace("def add", "def plus"), "lsp_diagnostics_zero is not met"),
    ],
    ids=["no fix", "breaks another test", "ends the runner", "leaves debts"],
)
def test_final_verify_refuses_a_false_claim(tmp_path, content, cause):
    replies = [(writes("calc.py", content), RUN_NOTHING, COMPLETE)]

    ending = run_task(calculator(tmp_path), replies, "--apply")

    assert (ending.status, ending.applied) == ("bailout", False)
    assert "before the change: 1 passed, 1 failed" in ending.evidence
    assert cause in ending.summary
    assert Path(ending.patch_path).exists()


def test_a_fix_hidden_in_an_ignored_file_does_not_count(tmp_path):
    hidden = f"{BUGGY}\n\nexec(open('local.txt').read())\n"
    plant = runs("open('local.txt', 'w').write('add = lambda a, b: a + b')")
    passes = runs("import calc; assert calc.add(2, 3) == 5")
    root = without_tests(tmp_path, {".gitignore": "local.txt\n"})

    ending = run_task(root, [(writes("calc.py", hidden), plant, passes), COMPLETE])

    assert ending.answers[-1].startswith("Exit status 0.")
    assert "No test or check fails without the change and passes with it" in ending.summary


def test_a_feature_needs_a_test_that_fails_without_it(tmp_path):
    skipped = "import pytest\n" + TEST.replace("def test_add", "@pytest.mark.skip\ndef test_add")
    work = (
        writes("test_calc.py", skipped),
        writes("test_calc.py", TEST.replace("== 5", "!= 0")),
        writes("calc.py", f"{CORRECT}\n\nDOUBLE = 2\n"),
        writes("test_new.py", "def test_double():\n    assert True\n"),
        writes("smoke.py", "print('It works.')\n"),
        Call("run", command="python smoke.py"),
    )
    root = calculator(tmp_path, {"calc.py": CORRECT})

    ending = run_task(root, [work, COMPLETE], *FEATURE, goal="Add double()")

    assert "never skipped" in ending.answers[0]
    assert "never weakened" in ending.answers[1]
    assert "No test or check fails without the change" in ending.summary


@pytest.mark.parametrize("name", ["conftest.py", "test_a.py"])
def test_a_new_test_file_cannot_hide_that_old_tests_break(tmp_path, name):
    patch = "import calc\n\nsetattr(calc, 'add', lambda a, b: a + b)\n"
    work = (writes("calc.py", BUGGY), writes(name, patch), RUN_NOTHING, COMPLETE)

    ending = run_task(calculator(tmp_path, {"calc.py": CORRECT}), [work], *FEATURE, goal="Add")

    assert "Tests fail that did not fail before" in ending.summary
    assert "The tests as they were" in ending.evidence


def test_a_test_that_is_ahead_of_its_code_must_get_that_code(tmp_path):
    work = (writes("test_new.py", "from calc import double\n"), RUN_NOTHING, COMPLETE)

    ending = run_task(without_tests(tmp_path), [work], *FEATURE, goal="Add double()")

    assert "lsp_diagnostics_zero is not met" in ending.summary


def test_mending_another_error_than_the_named_one_is_not_enough(tmp_path):
    root = without_tests(tmp_path, {"calc.py": "print(one)\nprint(two)\n"})
    replies = [Call("edit", path="calc.py", old="two", new="2"), COMPLETE]

    ending = run_task(root, replies, goal="Fix this error in calc.py:1:7")

    assert "The error that the goal names is not mended" in ending.summary


def test_a_verify_command_that_fails_ends_in_bailout(tmp_path):
    root = without_tests(tmp_path, {"ai-lsp.toml": "verify_cmds = [\"python -c 'exit(3)'\"]\n"})
    smoke = runs("import calc; assert calc.add(2, 3) == 5")

    ending = run_task(root, [(FIX, smoke, COMPLETE)])

    assert "The verify command `python -c 'exit(3)'` fails" in ending.summary


def test_a_loop_is_refused_then_sent_for_evidence_then_ended(tmp_path):
    ending = run_task(without_tests(tmp_path), [Call("edit", path="calc.py", old="a-b", new="x")])

    assert "does not occur in calc.py" in ending.answers[0]
    assert "you did exactly this before" in ending.answers[1]
    assert "does not occur" in ending.answers[1]
    assert "Gather new evidence" in ending.requests[3].prompt
    assert (len(ending.requests), ending.status) == (6, "bailout")


def test_undoing_and_redoing_an_edit_is_no_progress(tmp_path):
    undo = Call("edit", path="calc.py", old="a + b", new="a - b")

    ending = run_task(without_tests(tmp_path), [FIX, undo] * 10)

    assert "edits are refused" in ending.answers[4]
    assert "stalled" in ending.summary
