"""Model-written and model-labelled changes, many after a public bug report, through `verify`."""

import json
from pathlib import Path

import pytest

from tests.support.command import ai_lsp
from tests.support.gate import commit_all
from tests.support.packages import install
from tests.support.projects import write_files

CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_verdict(case, tmp_path):
    commit_all(write_files(tmp_path, case["files"]))
    install(tmp_path, case["install"])
    for name, text in case["change"].items():
        if text is None:
            (tmp_path / name).unlink()
        else:
            write_files(tmp_path, {name: text})
    report = json.loads(ai_lsp("verify", "--json", cwd=tmp_path).stdout)
    if case["expect"] == "held":
        assert report["verdict"] == "HOLD", case["why"]
        assert report["findings"], report["reasons"]
    else:
        assert report["verdict"] != "HOLD", (case["why"], report["reasons"], report["findings"])
