"""The reports for CI services."""

import json
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.domain.findings import Finding, Place, Severity
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.gate.formats import ci
from ai_lsp.gate.formats.annotations import annotations
from ai_lsp.gate.report import Criterion, Report
from tests.support.command import ai_lsp
from tests.support.gate import commit_all
from tests.support.projects import python_project, write_files
from tests.support.runner import annotated, commands

CART = """\
def name() -> str:
    return "cart"


def price(item: int) -> int:
    return item


def weight() -> int:
    return 1
"""
BREAKING = CART.replace('"cart"', '"basket"').replace("item: int", "item: int, tax: int")
FILES = {
    "cart.py": CART,
    "units.py": "GRAM = 1\n",
    "till.py": "from cart import price\n\nprice(1)\nprice(1)\n",
    "scale é.py": "import cart\nimport units\n\ncart.weight() + 1\n",
}


@pytest.fixture
def root(tmp_path):
    return commit_all(python_project(tmp_path / "shop", FILES))


def test_github_gets_each_break_also_at_its_cause(root, tmp_path):
    write_files(root, {"cart.py": BREAKING.replace("int:\n    return 1", 'str:\n    return ""')})
    write_files(root, {"new.py": "print(nothing)\n"})
    (root / "units.py").unlink()
    (summary := tmp_path / "summary").write_text("Earlier.\n")
    env = {"GITHUB_STEP_SUMMARY": str(summary)}
    result = ai_lsp("verify", "--format", "github", cwd=root, env=env)
    assert result.returncode == 1
    said = dict(zip(annotated(result.stdout), commands(result.stdout), strict=True))
    assert set(list(said)[:4]) == {"cart.py:5", "cart.py:9", "units.py:1", "new.py:1"}
    assert set(list(said)[4:]) == {"till.py:3", "till.py:4", "scale é.py:2", "scale é.py:4"}
    assert "\ntill.py:4: No argument" in said["cart.py:5"][2]
    assert "\nscale é.py:4: " in said["cart.py:9"][2]
    assert summary.read_text("utf-8").startswith("Earlier.\n### AI LSP: HOLD")
    assert "scale é.py:2:8" in summary.read_text("utf-8")


def test_sarif_links_a_cause_to_what_it_breaks(root):
    (root / "units.py").unlink()
    [run] = json.loads(ai_lsp("verify", "--format", "sarif", cwd=root).stdout)["runs"]
    cause, broken = run["results"]
    place = broken["locations"][0]["physicalLocation"]
    assert place == cause["relatedLocations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "scale%20%C3%A9.py"
    assert place["region"] == {"startLine": 2, "startColumn": 8, "endLine": 2, "endColumn": 13}
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert rules == [cause["ruleId"], "ty/import-not-found"]


def test_gitlabs_fingerprints_are_distinct_and_survive_a_shift(root):
    def issues(text):
        arguments = ("gate", "cart.py", "--proposed", "-", "--format", "gitlab")
        return json.loads(ai_lsp(*arguments, cwd=root, stdin=text).stdout)

    first, shifted = issues(BREAKING), issues("\n\n" + BREAKING)
    assert first[0]["location"] == {"path": "cart.py", "lines": {"begin": 5}}
    assert shifted[0]["location"]["lines"] == {"begin": 7}
    assert len({each["fingerprint"] for each in first}) == 3
    assert [each["fingerprint"] for each in first] == [each["fingerprint"] for each in shifted]
    assert issues(CART + "# Fine.\n") == []


def test_a_failed_checker_gives_no_clean_report(root, tmp_path):
    write_files(tmp_path, {"home/settings.toml": 'python_interpreter = "/absent"\n'})
    write_files(root, {"cart.py": BREAKING})
    env = {"AI_LSP_HOME": str(tmp_path / "home")}
    [issue] = json.loads(ai_lsp("verify", "--format", "gitlab", cwd=root, env=env).stdout)
    assert (issue["check_name"], issue["location"]["path"]) == ("ai-lsp/checker-failed", "cart.py")


_PARTS = ["::", "::error::", "##[error]", ",", "\n", "\r", "%0A", "`", "````", " ", "a=", "\x1b"]
_HOSTILE = st.lists(st.sampled_from(_PARTS), min_size=1, max_size=8).map("".join)


@pytest.mark.skipif(sys.platform == "win32", reason="No file there has such a name.")
@given(name=_HOSTILE, message=_HOSTILE)
def test_paths_and_messages_stay_text(name, message):
    root = Path("/shop")
    finding = Finding(Place.of_file(root / name), Severity.ERROR, "ty", "code", message)
    verdict = Verdict(Status.HOLD, (message,), (finding,))
    report = Report(verdict, "strict", Criterion(0, 0), notes=(finding,))
    remarks = annotations(report, [], root)
    output = "\n".join([ci.log(report, root), *ci.github_commands(remarks)])
    assert commands(output) == [("error", {"file": name, "line": "1", "title": "ty/code"}, message)]
    _, _, opening, *body, closing = ci.github_summary(report, root).splitlines()
    assert opening == f"{closing}text"
    assert closing not in "\n".join(body)
    [location] = ci.sarif(remarks, root)["runs"][0]["results"][0]["locations"]
    assert unquote(location["physicalLocation"]["artifactLocation"]["uri"]) == name
