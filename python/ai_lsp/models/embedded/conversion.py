"""Converts a llama-architecture safetensors model to a Q8_0 GGUF file, without torch.

This is a program, `conversion.py FOLDER OUTPUT`, so that it can be cancelled and its memory goes
back to the system. It prints the share that is done, line by line, and fails with one sentence.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

_STORED_TYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_Q8_0 = gguf.GGMLQuantizationType.Q8_0

# llama.cpp knows each way of splitting text by a name.
_PRE_TOKENIZERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}


class UnsupportedError(Exception):
    """A model that this conversion would get wrong."""


def convert(folder: Path, output: Path) -> Iterator[float]:
    config = _read_json(folder / "config.json")
    writer = gguf.GGUFWriter(output, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = dict(item for path in sorted(folder.glob("*.safetensors")) for item in _read(path))
    for done, (name, stored) in enumerate(tensors.items(), start=1):
        if name.endswith("rotary_emb.inv_freq"):
            continue
        target = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if target is None:
            raise UnsupportedError(f"its tensor {name} is unknown")
        weights = _in_rotary_order(name, _widened(stored), config)
        if weights.ndim == 2 and weights.shape[1] % gguf.GGML_QUANT_SIZES[_Q8_0][0] == 0:
            writer.add_tensor(target, gguf.quantize(weights, _Q8_0), raw_dtype=_Q8_0)
        else:
            writer.add_tensor(target, weights)
        yield done / len(tensors)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    rope = config.get("rope_parameters") or config
    if config.get("rope_scaling") or rope.get("rope_type", "default") != "default":
        raise UnsupportedError("it scales its position encoding")
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(rope.get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(folder / "tokenizer.json")
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = tuple(str(step.get("type")) for step in splitter.get("pretokenizers", [splitter]))
    if steps not in _PRE_TOKENIZERS:
        raise UnsupportedError("its kind of tokenizer is unknown")
    vocabulary = [(f"[PAD{index}]", gguf.TokenType.UNUSED) for index in range(config["vocab_size"])]
    for text, index in tokenizer["model"]["vocab"].items():
        vocabulary[index] = (text, gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        vocabulary[added["id"]] = (added["content"], kind)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[steps])
    writer.add_token_list([text for text, _ in vocabulary])
    writer.add_token_types([kind for _, kind in vocabulary])
    # This brings the merges, the roles of the special tokens and the chat template.
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _read(path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    content = np.memmap(path, mode="r")
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:data_start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] not in _STORED_TYPES:
            raise UnsupportedError(f"its weights are stored as {entry['dtype']}")
        start, end = (data_start + offset for offset in entry["data_offsets"])
        yield name, content[start:end].view(_STORED_TYPES[entry["dtype"]]).reshape(entry["shape"])


def _widened(stored: NDArray[Any]) -> NDArray[np.float32]:
    if stored.dtype == np.uint16:  # A bfloat16 is the upper half of a float32.
        return (np.array(stored, np.uint32) << 16).view(np.float32)
    return np.array(stored, np.float32)


def _in_rotary_order(
    name: str, weights: NDArray[np.float32], config: dict[str, Any]
) -> NDArray[np.float32]:
    """Reorders rows: Transformers rotates a head's halves together, llama.cpp neighbouring rows."""
    if ".q_proj." in name:
        heads = config["num_attention_heads"]
    elif ".k_proj." in name:
        heads = config.get("num_key_value_heads") or config["num_attention_heads"]
    else:
        return weights
    halves = weights.reshape(heads, 2, -1, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


if __name__ == "__main__":
    try:
        for share in convert(Path(sys.argv[1]), Path(sys.argv[2])):
            print(share, flush=True)
    except (UnsupportedError, OSError) as error:
        sys.exit(str(error))
