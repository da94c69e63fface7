import json

import pytest

from tests.support.command import ai_lsp


def row(name, model, language="python", before="import math\r\nx = math."):
    fields = {"id": name, "language": language, "before": before, "after": "\r\n", "model": model}
    return json.dumps(fields, ensure_ascii=False)


def test_each_row_gets_one_line_in_order(tmp_path):
    rows = [
        row("good", "tau"),
        "",
        row("invented", "tao"),
        row("empty", ""),
        row("other", "2", "ruby", "# \u2028\r\nx = "),
    ]
    (tmp_path / "cases.jsonl").write_text("\r\n".join(rows), encoding="utf-8-sig", newline="")
    result = ai_lsp("replay", tmp_path / "cases.jsonl")
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(answer["id"], answer["text"], answer["verdict"]) for answer in answers] == [
        ("good", "import math\r\nx = math.tau\r\n", "PASS"),
        ("invented", None, "HOLD"),
        ("empty", None, None),
        ("other", "# \u2028\r\nx = 2\r\n", "UNCHECKED"),
    ]
    assert all(answer["reason"] for answer in answers)


@pytest.mark.parametrize(
    ("line", "cause"), [("{", "not JSON"), ("[]", '"id"'), ('{"id": 1}', '"language"')]
)
def test_a_bad_row_is_named(tmp_path, line, cause):
    (tmp_path / "cases.jsonl").write_text(row("good", "tau") + "\n" + line)
    result = ai_lsp("replay", tmp_path / "cases.jsonl")
    assert result.returncode == 2
    assert "line 2" in result.stderr
    assert cause in result.stderr
