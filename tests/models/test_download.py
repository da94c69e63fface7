import asyncio
import json
import random
import subprocess
import sys

import gguf
import numpy as np
import pytest

from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.progress import no_progress
from ai_lsp.models.base import InfillRequest
from ai_lsp.models.embedded import catalog
from ai_lsp.models.providers import create_model, download_model, needs_download
from ai_lsp.settings.schema import Settings
from tests.support.model_hub import ModelHub

NAME = "acme/coder-GGUF"
SETTINGS = Settings(model=NAME)
CONTENT = random.Random(0).randbytes(200_000)
HALF = len(CONTENT) // 2
QUERY = np.arange(32, dtype=np.float32).repeat(32).reshape(32, 32)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ModelHub({NAME: {"coder.gguf": CONTENT}}) as hub:
        monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "my home"))
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        yield hub


def stored(name=NAME):
    return catalog.find_model(name).path.read_bytes()


def tiny_llama(**changes):
    config = {
        "model_type": "llama",
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_attention_heads": 4,
        "num_hidden_layers": 1,
        "max_position_embeddings": 64,
        "rms_norm_eps": 1e-5,
        "vocab_size": 4,
    }
    tokenizer = {
        "pre_tokenizer": {"type": "ByteLevel"},
        "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]},
        "added_tokens": [{"id": 3, "content": "<|end|>", "special": True}],
    }
    data = (QUERY.view(np.uint32) >> 16).astype("<u2").tobytes()
    entry = {"dtype": "BF16", "shape": [32, 32], "data_offsets": [0, len(data)]}
    header = json.dumps({"model.layers.0.self_attn.q_proj.weight": entry}).encode()
    return {
        "config.json": json.dumps(config | changes).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": b'{"chat_template": "{{ messages }}", "eos_token": "<|end|>"}',
        "model.safetensors": len(header).to_bytes(8, "little") + header + data,
    }


async def test_downloads_once_with_progress(hub):
    shares = []
    assert needs_download(SETTINGS)
    for _ in range(2):
        sentence = await download_model(SETTINGS, lambda _, share: shares.append(share))
    assert sentence == f"The model {NAME} is ready."
    assert (stored(), needs_download(SETTINGS), len(hub.downloads)) == (CONTENT, False, 1)
    assert shares[1:] == sorted(shares[1:]) and shares[-1] == 1


@pytest.mark.parametrize("faults", [["cut"], ["cut", "no-ranges"]])
async def test_a_broken_download_resumes(hub, faults):
    hub.faults += faults
    with pytest.raises(ModelError, match=r"failed: .* to resume"):
        await download_model(SETTINGS, no_progress)
    assert needs_download(SETTINGS)
    await download_model(SETTINGS, no_progress)
    assert ([start for _, start in hub.downloads], stored()) == ([0, HALF], CONTENT)


async def test_a_cancelled_download_resumes(hub):
    hub.faults.append("stall")
    task = asyncio.create_task(
        download_model(SETTINGS, lambda _, share: share == 0.5 and task.cancel())
    )
    await asyncio.wait([task])
    await download_model(SETTINGS, no_progress)
    assert task.cancelled() and hub.downloads[1][1] == HALF and stored() == CONTENT


async def test_waits_for_another_process_and_takes_over_when_it_is_killed(hub):
    hub.faults.append("stall")
    program = (
        "import asyncio; from ai_lsp.models.embedded.download import download;"
        f"asyncio.run(download({NAME!r}, lambda _, share: print(share, flush=True)))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as other:
        try:
            assert b"0.5" in map(bytes.strip, other.stdout)
            await download_model(SETTINGS, lambda message, _: "Waiting" in message and other.kill())
        finally:
            other.kill()
    assert hub.downloads[1][1] > 0 and stored() == CONTENT


async def test_two_downloads_at_once_fetch_one_copy(hub):
    await asyncio.gather(*(download_model(SETTINGS, no_progress) for _ in range(2)))
    assert (len(hub.downloads), stored()) == (1, CONTENT)


async def test_a_damaged_download_is_discarded(hub):
    hub.faults.append("corrupt")
    with pytest.raises(ModelError, match="wrong checksum"):
        await download_model(SETTINGS, no_progress)
    await download_model(SETTINGS, no_progress)
    assert stored() == CONTENT


@pytest.mark.parametrize(("suffix", "expected"), [("", b"eight"), (":Q4_K_M", b"four")])
async def test_chooses_among_quantizations(hub, suffix, expected):
    hub.repositories[NAME] = {
        "mmproj-Q8_0.gguf": b"p",
        "coder-Q4_K_M.gguf": b"four",
        "coder-Q8_0.gguf": b"eight",
    }
    await download_model(Settings(model=NAME + suffix), no_progress)
    assert stored(NAME + suffix) == expected


async def test_a_refused_default_gives_the_converted_fallback_until_it_is_allowed(hub):
    hub.repositories[catalog.FALLBACK] = tiny_llama()
    assert "fallback model HuggingFaceTB/SmolLM2" in await download_model(Settings(), no_progress)
    converted = gguf.GGUFReader(catalog.find_model("").path)
    [query] = converted.tensors
    rows = gguf.dequantize(query.data, query.tensor_type)[:8, 0].round()
    assert (query.name, query.tensor_type.name) == ("blk.0.attn_q.weight", "Q8_0")
    assert list(rows) == [0, 4, 1, 5, 2, 6, 3, 7]
    assert converted.fields["tokenizer.chat_template"].contents() == "{{ messages }}"
    assert converted.fields["tokenizer.ggml.eos_token_id"].contents() == 3

    hub.repositories[catalog.preferred_model()] = {"qwen.gguf": CONTENT}
    assert "fallback" not in await download_model(Settings(), no_progress)
    assert stored("") == CONTENT


async def test_a_broken_connection_is_no_reason_to_fall_back(hub):
    hub.repositories[catalog.preferred_model()] = {"qwen.gguf": CONTENT}
    hub.repositories[catalog.FALLBACK] = tiny_llama()
    hub.faults.append("cut")
    with pytest.raises(ModelError, match="to resume"):
        await download_model(Settings(), no_progress)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (None, r"refused acme/other \(HTTP 403\)"),
        ({"README.md": b"Hello"}, "no weights to convert"),
        (tiny_llama(model_type="bert"), "architecture of acme/other is bert"),
        (tiny_llama(rope_scaling={"factor": 8}), "scales its position encoding"),
    ],
)
async def test_an_unusable_repository_is_named(hub, files, cause):
    if files:
        hub.repositories["acme/other"] = files
    with pytest.raises(ModelError, match=cause):
        await download_model(Settings(model="acme/other"), no_progress)


@pytest.mark.parametrize(
    ("model", "cause"),
    [("", "ai-lsp setup"), (NAME, "ai-lsp setup"), ("models/lost.gguf", "neither a GGUF file")],
)
async def test_asking_a_missing_model_never_downloads(hub, model, cause):
    stream = create_model(Settings(model=model)).stream(InfillRequest("x", "", "python", "a", 1))
    with pytest.raises(ModelError, match=cause):
        await anext(stream)
    assert hub.downloads == []


def test_creating_a_model_imports_nothing_heavy():
    program = (
        "import sys; from ai_lsp.models.providers import *\n"
        "for name in ('embedded', 'openai-compatible'): create_model(Settings(provider=name))\n"
        "print({'openai', 'xllamacpp', 'numpy', 'gguf'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


async def test_a_gated_model_is_named_as_such(hub):
    hub.is_gated = True
    with pytest.raises(ModelError, match="is gated"):
        await download_model(SETTINGS, no_progress)
