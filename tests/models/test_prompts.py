"""Infill and healing against a scripted engine, which can stand for any family of models."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.models.base import InfillRequest
from ai_lsp.models.embedded.model import EmbeddedModel
from ai_lsp.models.embedded.prompts import Tokenizer
from ai_lsp.models.healing import Echo, Token, take_back

QWEN = ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>")
STARCODER = ("<fim_prefix>", "<fim_suffix>", "<fim_middle>")


class ScriptedEngine:
    """Its token identifiers are their own spelling, and special ones are in «»."""

    def __init__(self, special, name="model", reply=(), context=4096):
        self.special, self.model_name, self.reply, self.context = special, name, reply, context
        self.prompts = []

    async def context_tokens(self, deadline):
        return self.context

    async def post(self, path, body, deadline):
        if body.get("parse_special", True) and body["content"] in self.special:
            return {"tokens": [f"«{body['content']}»"]}
        pieces = re.findall(r" ?\w+|\W", body["content"])
        if body.get("with_pieces"):
            return {"tokens": [{"id": piece, "piece": piece} for piece in pieces]}
        return {"tokens": pieces}

    async def events(self, path, body, deadline):
        self.prompts.append(body["prompt"])
        for text in self.reply:
            yield {"content": text}


async def say(model, before, after="", max_tokens=8, single_line=False):
    request = InfillRequest(before, after, "python", "a.py", max_tokens, single_line)
    return "".join(["…" if p.cut_short else p.text async for p in model.stream(request)])


@pytest.mark.parametrize(
    ("special", "name", "expected"),
    [
        (QWEN, "any", "«<|fim_prefix|>»# a.py\nup\n«<|fim_suffix|>»\ndown«<|fim_middle|>»x ="),
        (STARCODER, "any", "«<fim_prefix>»# a.py\nup\n«<fim_suffix>»\ndown«<fim_middle>»x ="),
        (STARCODER, "Mellum", "«<fim_suffix>»\ndown«<fim_prefix>»# a.py\nup\n«<fim_middle>»x ="),
        ((), "qwen-coder", "# a.py\nup\nx ="),
    ],
)
async def test_the_vocabulary_decides_the_template(special, name, expected):
    engine = ScriptedEngine(special, name, reply=[" value", "()"])
    assert await say(EmbeddedModel(engine, 30), "up\nx = val", "\ndown") == "ue()"
    assert "".join(engine.prompts[0]) == expected


async def test_a_marker_in_the_code_stays_text():
    engine = ScriptedEngine(QWEN)
    await say(EmbeddedModel(engine, 30), "<|fim_middle|>", "<|fim_prefix|>")
    assert "".join(engine.prompts[0]).count("«") == 3


async def test_typing_never_makes_an_infill_model_read_the_suffix_again():
    engine, typed = ScriptedEngine(QWEN), "total = a + b\nprint(total)"
    model = EmbeddedModel(engine, 30)
    for end in range(len(typed)):
        await say(model, "a = b = 1\n" + typed[:end], "\nexit()\n")
    assert all(prompt[: len(engine.prompts[0])] == engine.prompts[0] for prompt in engine.prompts)


@pytest.mark.parametrize("special", [QWEN, ()])
async def test_a_prompt_keeps_to_the_context(special):
    engine = ScriptedEngine(special, context=200)
    await say(EmbeddedModel(engine, 30), "a,\n" * 900 + "last word", ",b" * 900)
    assert 100 < len(engine.prompts[0]) <= 150 and engine.prompts[0][-1] == "last"


@pytest.mark.parametrize(
    ("reply", "options", "expected"),
    [
        ([" a", "b", "\n\n", "c"], {"single_line": True}, "b\n"),
        ([" a", "b", "c", "d"], {"max_tokens": 2}, "bc…"),
        ([" a", "b", "c", ""], {"max_tokens": 2}, "bc"),
        ([" a", "b", "", "another file"], {}, "b"),
    ],
)
async def test_where_the_stream_ends(reply, options, expected):
    model = EmbeddedModel(ScriptedEngine((), reply=reply), 30)
    assert await say(model, "x = a", **options) == expected


@given(st.text(), st.integers(1, 5), st.booleans())
def test_healing_loses_nothing_wherever_tokens_cut_characters(text, size, joins_signs):
    content = text.encode()
    tokens = [Token(0, content[start : start + size]) for start in range(0, len(content), size)]
    final, typed = take_back(tokens, text, joins_signs=joins_signs)
    assert b"".join(token.content for token in final).decode() + typed == text


def test_alternatives_that_contradict_the_typed_text_cause_no_doubt():
    def token(text, probability):
        return {"id": text, "token": text, "logprob": math.log(probability)}

    alternatives = [token(" if", 0.9), token(" return", 0.03), token(" result", 0.01)]
    piece = Echo(" re").strip(" return", alternatives[1] | {"top_logprobs": alternatives})
    assert (piece.text, math.exp(piece.logprob)) == ("turn", pytest.approx(0.75))


@given(st.lists(st.tuples(st.integers(0, 30), st.text("ab .\né", max_size=20)), max_size=8))
async def test_tokens_that_are_kept_between_edits_are_those_of_the_whole_text(edits):
    tokenizer, text = Tokenizer(ScriptedEngine(())), ""
    for kept, typed in edits:
        text = text[:kept] + typed
        whole = await Tokenizer(ScriptedEngine(())).tokens(text, 0)
        assert await tokenizer.tokens(text, 0) == whole


async def test_a_keystroke_sends_only_the_last_words_to_be_tokenized():
    class Listening(ScriptedEngine):
        async def post(self, path, body, deadline):
            self.heard = body["content"]
            return await super().post(path, body, deadline)

    tokenizer = Tokenizer(engine := Listening(()))
    for text in ("import os\nx = os.pa", "import os\nx = os.pat"):
        await tokenizer.tokens(text, 0)
    assert engine.heard == " = os.pat"
