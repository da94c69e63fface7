"""A stand-in for Qwen2.5-Coder, with its real vocabulary and architecture, and scripted weights.

No layer adds anything to a token's embedding, so the next token depends only on the last one. A
script says which: `{" return": [" a", " b"]}` makes ` a` the first choice after ` return`, and ` b`
the second. After any other token the model ends its text.
"""

import base64
import hashlib
import json
import subprocess
import sys
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import gguf
import numpy as np
from filelock import FileLock
from uv import find_uv_bin

from tests.support.caches import CACHE

END = "<|endoftext|>"
# Its maker ships the vocabulary in this package.
_PACKAGE = "dashscope==2.0.2"
_VOCABULARY_SHA256 = "b2b1b8dfb5cc5f024bafc373121c6aba3f66f9a5a0269e243470a1de16a33186"
_SIZE = 151_936
_ADDED = """
endoftext im_start im_end object_ref_start object_ref_end box_start box_end quad_start quad_end
vision_start vision_end vision_pad image_pad video_pad <tool_call> </tool_call>
fim_prefix fim_middle fim_suffix fim_pad repo_name file_sep
"""
_FIRST_LOGIT, _LOGIT_STEP = 30, 4


class Shape(NamedTuple):
    width: int
    feed_forward: int
    layers: int
    heads: int
    key_value_heads: int


TINY = Shape(64, 64, 1, 2, 1)
HALF_A_BILLION = Shape(896, 4864, 24, 14, 2)


def stand_in(script, shape=TINY):
    """The model's file, which is made once for each script."""
    key = hashlib.sha256(json.dumps([script, shape]).encode()).hexdigest()[:12]
    path = CACHE / "qwen" / key / "qwen2.5-coder-stand-in.gguf"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "qwen.lock"):
        if not path.exists():
            _write(path.with_suffix(".part"), script, shape)
            path.with_suffix(".part").replace(path)
    return path


def chain(*tokens):
    """The script of a model that writes these tokens, from whichever of them it is given."""
    assert len(set(tokens[:-1])) == len(tokens) - 1, "A token can have only one successor."
    return {token: [following] for token, following in pairwise(tokens)}


@cache
def ids():
    """Each token's bytes and its number, which for ordinary tokens is also its rank in merging."""
    file = CACHE / "qwen/package/dashscope/resources/qwen.tiktoken"
    if not file.exists():
        install = [
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--no-build",
            "--python",
            sys.executable,
        ]
        subprocess.run([find_uv_bin(), *install, "--target", file.parents[2], _PACKAGE], check=True)
    assert hashlib.sha256(file.read_bytes()).hexdigest() == _VOCABULARY_SHA256
    tokens = [base64.b64decode(line.split()[0]) for line in file.read_bytes().splitlines()]
    tokens += [(name if "<" in name else f"<|{name}|>").encode() for name in _ADDED.split()]
    return {token: number for number, token in enumerate(tokens)}


def _write(path, script, shape):
    writer = gguf.GGUFWriter(path, "qwen2")
    writer.add_context_length(32_768)
    writer.add_block_count(shape.layers)
    writer.add_embedding_length(shape.width)
    writer.add_feed_forward_length(shape.feed_forward)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.key_value_heads)
    writer.add_layer_norm_rms_eps(1e-6)
    _add_vocabulary(writer)
    _add_script(writer, script, shape.width)
    _add_layers(writer, shape)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer):
    letters = gguf.vocab.bytes_to_unicode()

    def spelt(token):
        return "".join(letters[byte] for byte in token)

    tokens, end = list(ids()), ids()[END.encode()]
    unused = range(len(tokens), _SIZE)
    kinds = [gguf.TokenType.NORMAL] * end + [
        gguf.TokenType.CONTROL if b"|" in token else gguf.TokenType.USER_DEFINED
        for token in tokens[end:]
    ]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list([*map(spelt, tokens), *(f"[PAD{number}]" for number in unused)])
    writer.add_token_types(kinds + [gguf.TokenType.UNUSED] * len(unused))
    merged = (_halves(token) for token in tokens[:end] if len(token) > 1)
    writer.add_token_merges([" ".join(map(spelt, halves)) for halves in merged])
    writer.add_eos_token_id(end)
    writer.add_bos_token_id(end)
    writer.add_add_bos_token(False)


def _halves(token):
    """The two tokens that merge into this one, found by making all the merges before it."""
    ranks, parts = ids(), [bytes([byte]) for byte in token]
    while len(parts) > 2:
        at = min(range(len(parts) - 1), key=lambda i: ranks.get(parts[i] + parts[i + 1], _SIZE))
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return parts


def _add_script(writer, script, width):
    """Each scripted token has a dimension of its own, and all the others share the first."""
    embedding, output = np.zeros((2, _SIZE, width), np.float32)
    embedding[:, 0] = 1
    for dimension, (token, choices) in enumerate([(END, [END]), *script.items()]):
        embedding[ids()[token.encode()]] = np.eye(width)[dimension]
        for place, choice in enumerate(choices):
            logit = _FIRST_LOGIT - _LOGIT_STEP * place
            output[ids()[choice.encode()], dimension] = logit / width**0.5
    # Equal scores would make the choice of the likeliest tokens quicker than it really is.
    output[:, -1] = np.random.default_rng(0).normal(size=_SIZE)
    embedding[:, -1] = width**-0.5
    _add_matrix(writer, "token_embd", embedding)
    _add_matrix(writer, "output", output)
    writer.add_tensor("output_norm.weight", np.ones(width, np.float32))


def _add_layers(writer, shape):
    """Zeros in the last matrix of each block cost as much time as any other weights."""
    width, inner = shape.width, shape.feed_forward
    narrow = width // shape.heads * shape.key_value_heads
    random = np.random.default_rng(0)
    sizes = {
        "attn_q": width,
        "attn_k": narrow,
        "attn_v": narrow,
        "ffn_gate": inner,
        "ffn_up": inner,
    }
    for block in (f"blk.{layer}" for layer in range(shape.layers)):
        for name, rows in sizes.items():
            _add_matrix(writer, f"{block}.{name}", random.standard_normal((rows, width), "f4") / 50)
            if name.startswith("attn"):
                writer.add_tensor(f"{block}.{name}.bias", np.zeros(rows, np.float32))
        _add_matrix(writer, f"{block}.attn_output", np.zeros((width, width), np.float32))
        _add_matrix(writer, f"{block}.ffn_down", np.zeros((width, inner), np.float32))
        for name in ("attn_norm", "ffn_norm"):
            writer.add_tensor(f"{block}.{name}.weight", np.ones(width, np.float32))


def _add_matrix(writer, name, values):
    kind = gguf.GGMLQuantizationType.Q8_0
    writer.add_tensor(f"{name}.weight", gguf.quantize(values, kind), raw_dtype=kind)
