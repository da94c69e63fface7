"""The default model's path: the real engine with Qwen's real vocabulary, and scripted weights."""

import asyncio
import json
import math

import pytest
import pytest_asyncio

from ai_lsp.models.base import InfillRequest
from ai_lsp.models.embedded.engine import LocalEngine
from ai_lsp.models.embedded.model import EmbeddedModel
from ai_lsp.models.embedded.prompts import Tokenizer
from ai_lsp.models.healing import take_back
from ai_lsp.settings.schema import Settings
from tests.support import qwen
from tests.support.command import ai_lsp
from tests.support.projects import python_project

pytestmark = pytest.mark.asyncio(loop_scope="module")

LINE = (" names", ":", " list", "[str", "]", " =", " sorted", "(found", ".errors", ",")
LINE += (" reverse", "=True", ")\n")
STOPS = ("<|endoftext|>", "<|fim_pad|>", "<|file_sep|>", "<|repo_name|>", "<|im_end|>")
STOPS += ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>", "<|im_start|>")
SCRIPT = (
    qwen.chain("<|fim_middle|>", "   ", *LINE, " done", qwen.END)
    | {" os": [".environ", ".getcwd", ".getenv"], ".getcwd": ["()\n"], ".environ": ["()\n"]}
    | {" math": [".square", ".pi"], ".square": ["\n"], ".pi": ["\n"]}
    | {str(digit): [stop] for digit, stop in enumerate(STOPS)}
)
BOUNDARIES = """\
async def load(self, names: list[str], *, strict=True) -> "Result[_T]":
\tif report.errors and not self._cache[key].isEmpty():  # It's what they'll want.
        return f"{name!r}: {value:>10.2f}" + '\\n'.join(rows[1:-1]) ** 0x1F

    \n
export const run = async <T,>(getElementById?: Promise<void>) => `${a.b}/api/v2`;
const prénom = "déjà vu, naïve — «Привет» 你好，世界 😀👍🏽"; // 1234.5e-6
/** @param {string} XMLHttpRequest */ x !== y && __init__(*args, **kwargs);
"""


class Recording(LocalEngine):
    def events(self, path, body, deadline):
        self.prompt = body["prompt"]
        return super().events(path, body, deadline)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def engine():
    engine = Recording(Settings(model=str(qwen.stand_in(SCRIPT)), model_timeout=120, threads=1))
    yield engine
    await engine.close()


async def pieces(engine, before, after="\n", **fields):
    request = InfillRequest(before, after, "python", "a.py", **{"max_tokens": 32} | fields)
    return [piece async for piece in EmbeddedModel(engine, 120).stream(request)]


async def say(engine, before, **fields):
    written = await pieces(engine, before, **fields)
    return "".join("…" if piece.cut_short else piece.text for piece in written)


def spelt(prompt):
    tokens = list(qwen.ids())
    first_special = qwen.ids()[qwen.END.encode()]
    texts = (b"{%d}" % id if id >= first_special else tokens[id] for id in prompt)
    return b"".join(texts).decode()


async def test_the_prompt_has_qwens_markers_in_their_order(engine):
    await pieces(engine, "import os\r\n    names: li", "\r\nprint(names)\r\n")
    assert spelt(engine.prompt) == (
        "{151659}# a.py\nimport os\n{151661}\nprint(names)\n{151660}    names:"
    )


async def test_a_marker_in_the_code_stays_text(engine):
    text = "<|fim_middle|> <|endoftext|> <|im_end|> x"
    await pieces(engine, f"{text}\n{text}", text)
    assert spelt(engine.prompt).count("{") == 3


async def test_healing_allows_the_natural_tokens_at_every_cursor(engine):
    """What stays in the prompt must be how the finished text begins, token for token."""
    tokenizer, deadline = Tokenizer(engine), asyncio.get_running_loop().time() + 120
    whole, unnatural = await tokenizer.tokens(BOUNDARIES, deadline), []
    for cursor in range(len(BOUNDARIES)):
        typed = BOUNDARIES[:cursor]
        final, _ = take_back(await tokenizer.tokens(typed, deadline), typed, joins_signs=True)
        if list(final) != whole[: len(final)]:
            unnatural.append(typed[-12:])
    assert not unnatural, str(unnatural)


async def test_the_line_is_finished_from_every_cursor(engine):
    line = "   " + "".join(LINE)
    for cursor in range(len(line) - 1):
        assert await say(engine, f"def f():\n{line[:cursor]}", single_line=True) == line[cursor:]


async def test_the_typed_text_overrules_the_first_choice(engine):
    first, *_ = written = await pieces(engine, "x = os.getc", single_line=True)
    assert "".join(piece.text for piece in written) == "wd()\n"
    assert math.exp(first.logprob) > 0.99


async def test_choices_overrule_the_first_choice(engine):
    assert await say(engine, "x = os.") == "environ()\n"
    assert await say(engine, "x = os.", choices=("getcwd", "sep")) == "getcwd()\n"
    many = ("getcwd", *(f"member_{number}" for number in range(399)))
    assert await say(engine, "x = os.", choices=many) == "getcwd()\n"


@pytest.mark.parametrize("digit", range(len(STOPS)), ids=STOPS)
async def test_each_special_token_ends_the_text(digit, engine):
    assert await say(engine, f"x = {digit}") == ""


async def test_a_block_goes_on_to_its_end_or_its_limit(engine):
    assert await say(engine, "x(a, reverse=") == "True)\n done"
    assert await say(engine, "x(a, reverse=", max_tokens=2) == "True)\n…"


async def test_an_invented_member_gives_way_to_a_real_one(tmp_path):
    root = python_project(tmp_path, {"a.py": "import math\n\nhalf_turn = math.\n"})
    result = ai_lsp("complete", "a.py:3:18", "--json", "--model", qwen.stand_in(SCRIPT), cwd=root)
    answer = json.loads(result.stdout)
    assert (answer["text"], answer["verdict"]) == ("pi", "PASS")
