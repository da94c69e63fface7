import pytest

from ai_lsp.domain.errors import InputError, ModelError
from ai_lsp.gate.gate import Gate
from ai_lsp.models.providers import create_chat_model
from ai_lsp.system.closing import closing
from ai_lsp.task.selection import rewrite_selection
from tests.support.model_service import ModelService
from tests.support.projects import open_checkers, python_project

TEXT = "def f(a: int) -> int:\n    b = a\n    return b\n"


def fenced(code):
    return f"Here it is:\n```python\n{code}\n```\nAnything else?"


async def rewrite(root, selected, replies, text=TEXT, **settings):
    path, start = python_project(root, {"a.py": text}) / "a.py", text.index(selected)
    end = start + len(selected)
    with ModelService(replies) as service:
        async with (
            closing(create_chat_model(service.settings())) as model,
            open_checkers(root, **settings) as checkers,
        ):
            new, report = await rewrite_selection(
                model, Gate(checkers), path, text, start, end, "Go"
            )
    return text[:start] + new + text[end:], report, service.requests


@pytest.mark.parametrize(
    ("selected", "code"),
    [
        ("    b = a\n", "    if a:\n        a += 1\n    b = a"),
        ("    b = a\n", "if a:\n    a += 1\nb = a"),
        ("b = a", "if a:\n    a += 1\nb = a"),
        ("b = a", "if a:\n        a += 1\n    b = a"),
        ("b = a", "    if a:\n        a += 1\n    b = a\n"),
    ],
)
async def test_the_answer_takes_the_selections_margin_and_line_ends(tmp_path, selected, code):
    text, selected = (each.replace("\n", "\r\n") for each in (TEXT, selected))

    new, report, _ = await rewrite(tmp_path, selected, [fenced(code)], text)

    assert new == text.replace("b = a", "if a:\r\n        a += 1\r\n    b = a")
    assert report.verdict.status == "PASS"


async def test_the_model_is_shown_what_was_held_and_tries_again(tmp_path):
    new, report, requests = await rewrite(tmp_path, "b = a", [fenced("b = c"), fenced("b = -a")])

    assert "`c`" in requests[1].prompt
    assert (new, report.verdict.held) == (TEXT.replace("= a", "= -a"), False)


async def test_after_three_tries_it_stays_held(tmp_path):
    _, report, requests = await rewrite(tmp_path, "b = a", [fenced("b = c  # type: ignore")])

    assert (report.verdict.held, len(requests)) == (True, 3)


async def test_prose_never_replaces_code(tmp_path):
    with pytest.raises(ModelError, match="without any code"):
        await rewrite(tmp_path, "b = a", ["I cannot do that."])


async def test_a_private_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="exclude"):
        await rewrite(tmp_path, "b = a", [], exclude=("a.py",))
