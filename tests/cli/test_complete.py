import json

import pytest

from tests.support.command import ai_lsp
from tests.support.model_service import ModelService

SOURCE = "def shout(text: str) -> str:\n    return '😀' + text.\n"


def complete(location, reply, *flags):
    with ModelService([reply]) as service:
        model = ("--provider", "openai-compatible", "--base-url", service.url, "--model", "m")
        return ai_lsp("complete", location, *model, *flags)


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "a b.py"
    path.write_bytes(SOURCE.replace("\n", "\r\n").encode("utf-8-sig"))
    return path


def test_a_passed_suggestion_is_printed_alone(source):
    result = complete(f"{source}:2:23", "upper()")
    assert (result.returncode, result.stdout) == (0, "upper()\n")
    assert result.stderr.startswith("PASS")


def test_a_held_suggestion_is_withheld(source):
    result = complete(f"{source}:2:23", "make_loud()", "--json")
    answer = json.loads(result.stdout)
    assert (result.returncode, answer["text"], answer["verdict"]) == (1, None, "HOLD")
    assert "make_loud" in answer["reason"]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("", "LINE:COL"), (":9:1", "no line 9"), (":1:99", "no column 99"), ("x:1:1", "Cannot read")],
)
def test_a_wrong_location_is_a_wrong_call(source, ending, cause):
    result = ai_lsp("complete", f"{source}{ending}")
    assert result.returncode == 2
    assert cause in result.stderr


def test_a_large_file_gets_a_reason(source):
    source.write_text("x = 1\n" * 400_000)
    assert "2 MB" in json.loads(ai_lsp("complete", f"{source}:1:1", "--json").stdout)["reason"]
