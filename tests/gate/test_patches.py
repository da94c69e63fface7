import contextlib
import difflib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ai_lsp.changes.patches.unified import changes_from_patch
from ai_lsp.domain.errors import InputError
from tests.support.gate import commit_all, run_git
from tests.support.projects import write_files

PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1,4 +1,4 @@\n one\n-two\n+2\n \n end\n"
TEXT = "one\ntwo\n\nend\n"


def apply(root, patch):
    changes = changes_from_patch(patch if isinstance(patch, bytes) else patch.encode(), root)
    return {c.path.name: (c.after, c.moved_from.name) if c.moved_from else c.after for c in changes}


@pytest.fixture
def root(tmp_path):
    return write_files(tmp_path / "shop", {"a.py": TEXT})


@pytest.mark.parametrize(
    "patch",
    [
        PATCH,
        PATCH.replace("\n", "\r\n"),
        PATCH.rstrip("\n"),
        PATCH.replace("\n \n", "\n\n"),
        PATCH.encode("utf-16"),
        PATCH.encode("utf-8-sig"),
        PATCH.replace("-1,4 +1,4", "-7,4 +7,4"),
        PATCH.replace("a/a.py", "a.py.orig\t2020-01-01 10:00:00").replace("b/a.py", "a.py"),
        PATCH.replace("a/a.py", "before/a.py").replace("b/a.py", "after/a.py"),
        f"Subject: Count\n\n---\n a.py | 2 +-\n\n{PATCH}-- \n2.40.0\n",
        f"```diff\n{PATCH}```\n",
        PATCH.replace("+2", "+3") + PATCH.replace("-two", "-3"),
    ],
)
def test_a_patch_as_people_save_it(root, patch):
    assert apply(root, patch) == {"a.py": TEXT.replace("two", "2")}


@pytest.mark.parametrize(
    "options", [(), ("--no-prefix",), ("--color=always",), ("-U0", "--binary")]
)
def test_what_git_writes(tmp_path, options):
    before = {"gone.py": "x\n", "old name.py": TEXT * 3, "é.py": "a\r\nb\r\n", "end.py": "a\n"}
    root = commit_all(write_files(tmp_path, before | {"latin.py": b"# coding: latin-1\n"}))
    after = {"é.py": "a\r\nc\r\n", "end.py": "a\nb", "empty.py": "", "with space.py": "-- x\n"}
    write_files(root, after | {"latin.py": b"# coding: latin-1\n'\xe9'\n", "logo.png": b"\0\1"})
    run_git(root, "mv", "old name.py", "new.py")
    run_git(root, "rm", "gone.py")
    run_git(root, "add", "--all")
    patch = run_git(root, "diff", "--cached", "--find-renames", *options).stdout
    run_git(root, "reset", "--hard")
    result = apply(root, patch)
    assert result.pop("logo.png")
    others = {
        "gone.py": None,
        "new.py": (TEXT * 3, "old name.py"),
        "latin.py": "# coding: latin-1\n'é'\n",
    }
    assert result == after | others


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("hello\n", "no unified diff"),
        (PATCH.replace("-two", "-three"), "does not apply"),
        (PATCH.replace("a.py", "b.py"), "no file"),
        (PATCH.replace("-1,4 +1,4", "-1,9 +1,9"), "fewer lines"),
        (PATCH + "+more\n", "more lines"),
        (PATCH.replace("@@ -1,4 +1,4 @@", "@@"), "line 3"),
        ("--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+x\n", "exists already"),
        ("--- /dev/null\n+++ b/../x.py\n@@ -0,0 +1 @@\n+x\n", "outside the workspace"),
        ("--- a/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n", "more lines than it deletes"),
    ],
)
def test_a_bad_patch_is_refused_with_its_cause(root, patch, cause):
    with pytest.raises(InputError, match=cause):
        apply(root, patch)


REUSING_ROOT = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
LINES = st.lists(st.sampled_from(["a", "b", "", " ", "-- a", "++ b", "@@ -1 +1 @@", "\\", "é\f"]))


@REUSING_ROOT
@given(before=LINES, after=LINES, context=st.integers(0, 3))
def test_any_diff_gives_back_its_text(root, before, after, context):
    old, new = ([f"{line}\n" for line in ["top", *side]] for side in (before, [*after, "new"]))
    write_files(root, {"a.py": "".join(old)})
    patch = "".join(difflib.unified_diff(old, new, "a/a.py", "b/a.py", n=context))
    assert apply(root, patch) == {"a.py": "".join(new)}


FRAGMENTS = [
    *PATCH.encode().splitlines(),
    *(b"diff --git a/a.py b/a.py", b'diff --git "a/\\000" "b/\\000"', b"diff --git ", b"--- "),
    *(b"rename from a.py", b"rename to a.py/x", b"copy from .", b"copy to b", b"+++ /dev/null"),
    *(b"new file mode 100644", b"deleted file mode 100644", b"@@ -0,0 +1 @@", b"\\ No newline"),
    *(b"GIT binary patch", b"--- /dev/null", b"+++ b/" + b"x" * 300, b"+++ \0"),
]


@settings(REUSING_ROOT, max_examples=400)
@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.booleans(), st.sampled_from(FRAGMENTS) | st.binary()),
        max_size=4,
    )
)
def test_a_damaged_patch_is_applied_or_refused_and_writes_nothing(root, damages):
    lines = [b"diff --git a/a.py b/a.py", *PATCH.encode().splitlines()]
    for at, replaces, fragment in damages:
        lines[at : at + replaces] = [fragment]
    with contextlib.suppress(InputError):
        assert all(c.path.is_relative_to(root) for c in changes_from_patch(b"\n".join(lines), root))
    assert [(path.name, path.read_text()) for path in root.iterdir()] == [("a.py", TEXT)]
