"""Drafts, quiet and retries: which candidate is shown, if any."""

from ai_lsp.completion.offers import Effort, Origin
from ai_lsp.domain.errors import ModelError
from tests.support.projects import python_project
from tests.support.scripted_model import token, typist

SHOUT = "def shout(text: str) -> str:\n    return text.$0\n"
LOGGING = "import logging\nlogger = logging.getLogger(__name__)\n"
HABIT = {f"module_{number}.py": LOGGING for number in range(3)}
BEGUN = "import logging\nlogger = $0\n"


async def test_a_sure_draft_asks_no_model_and_is_checked(tmp_path):
    async with typist(python_project(tmp_path, HABIT), ["None"], indexed=True) as user:
        assert await user.sees(BEGUN) == ["logging.getLogger(__name__)"]
        assert user.answer[0].origin is Origin.DRAFT
        assert user.answer[0].judged.verdict.status == "PASS"
        assert not user.model.requests


async def test_a_draft_that_is_wrong_here_gives_way_to_the_model(tmp_path):
    habit = dict.fromkeys(HABIT, "import os\nlimit = compute_limit(os)\n")
    async with typist(python_project(tmp_path, habit), ["10"], indexed=True) as user:
        assert await user.sees("import os\nlimit = $0\n") == ["10"]


async def test_a_draft_serves_without_a_model_but_never_from_a_private_file(tmp_path):
    root = python_project(tmp_path, HABIT)
    async with typist(root, [ModelError("It is down.")], indexed=True) as user:
        assert await user.sees(BEGUN, Effort.DRAFT) == ["logging.getLogger(__name__)"]
        assert await user.sees(BEGUN, Effort.BEST) == ["logging.getLogger(__name__)"]
        assert await user.sees(SHOUT, Effort.DRAFT) == []
    async with typist(root, ["None"], indexed=True, exclude=("module_*",)) as user:
        assert await user.sees(BEGUN, Effort.DRAFT) == []


async def test_lines_below_the_cursor_make_an_unsure_model_right(tmp_path):
    below = "\n\ndef whisper(text: str) -> str:\n    return text.casefold().strip()\n"
    unsure = [token("upper", 0.1), token("()\n")]
    async with typist(python_project(tmp_path), [unsure]) as user:
        source = SHOUT + "".join(below.replace("whisper", name) for name in ("a", "b", "c"))
        assert await user.sees(source) == ["casefold().strip()"]


async def test_an_improbable_text_waits_for_more_typing_or_to_be_asked_for(tmp_path):
    unsure = [token("upper", 0.1, lower=0.09, strip=0.08), token("()\n")]
    async with typist(python_project(tmp_path), [unsure]) as user:
        assert await user.sees(SHOUT) == []
        assert "unsure" in user.answer.reason
        assert await user.sees(SHOUT.replace("$0", "u$0")) == ["pper()"]
        assert len(user.model.requests) == 1
        assert await user.sees(SHOUT, Effort.BEST) == ["upper()"]


async def test_a_model_without_probabilities_is_never_silenced(tmp_path):
    methods = ("lower", "strip", "title", "casefold", "swapcase", "lstrip", "rstrip")
    others = "".join(SHOUT.replace("$0", f"{method}()") for method in methods)
    async with typist(python_project(tmp_path), ["upper()"]) as user:
        assert await user.sees(others + SHOUT) == ["upper()"]


async def test_a_block_ends_where_the_model_grows_unsure_unless_it_was_asked_for(tmp_path):
    block = [token("a = 1\n"), token("    b = 2\n", 0.9), token("    c = 3\n", 0.3)]
    async with typist(python_project(tmp_path), [block]) as user:
        assert await user.sees("def f():\n    $0\n") == ["a = 1\n    b = 2"]
        assert await user.sees("def f():\n    $0\n", Effort.BEST) == ["a = 1\n    b = 2\n    c = 3"]


async def test_an_invented_member_is_written_again_among_the_real_ones(tmp_path):
    def model(request):
        if request.choices:
            return [token("title", 0.8), token("()\n")]
        return [token("strip()"), token(".make"), token("_loud()\n")]

    async with typist(python_project(tmp_path), model, provider="embedded") as user:
        assert await user.sees(SHOUT) == ["strip().title()"]
        guided = user.model.requests[1]
        assert guided.before.endswith("return text.strip().")
        assert {"title", "upper"} <= set(guided.choices)
    async with typist(tmp_path, model) as user:
        assert await user.sees(SHOUT) == []
        assert "make_loud" in user.answer.verdict.reason
        assert len(user.model.requests) == 1


async def test_a_held_text_gives_way_to_its_likeliest_alternative(tmp_path):
    def model(request):
        if request.before.endswith("return "):
            return [token("words", 0.5, text=0.3), token("\n")]
        return [token(".upper()\n")]

    async with typist(python_project(tmp_path), model, provider="embedded") as user:
        assert await user.sees(SHOUT.replace("text.$0", "$0")) == ["text.upper()"]


async def test_asking_gives_several_checked_candidates_the_best_first(tmp_path):
    def model(request):
        if request.before.endswith("."):
            return [token("upper", 0.1, nope=0.09, lower=0.05, title=0.07), token("()\n")]
        return [token("()\n")]

    async with typist(python_project(tmp_path), model, provider="embedded") as user:
        assert await user.sees(SHOUT, Effort.SEVERAL) == ["upper()", "title()", "lower()"]
    async with typist(tmp_path, ["upper()", "nope()", "lower()"]) as user:
        assert await user.sees(SHOUT, Effort.SEVERAL) == ["upper()", "lower()"]
        assert [request.temperature > 0 for request in user.model.requests] == [False, True, True]
