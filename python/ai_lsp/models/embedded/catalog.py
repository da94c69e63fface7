"""Which embedded model a setting means, and where its file is. Nothing here uses the network.

A model's file exists only once it is whole and verified.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.errors import ModelError
from ai_lsp.system.folders import data_folder

LARGE = "ggml-org/Qwen2.5-Coder-1.5B-Q8_0-GGUF"
SMALL = "ggml-org/Qwen2.5-Coder-0.5B-Q8_0-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM2-360M"

_FORMAT = "v1"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(:\w+)?", re.ASCII)
_CORES_FOR_LARGE = 6
_MEMORY_FOR_LARGE = 7 * 2**30


@dataclass(frozen=True)
class ModelFile:
    name: str
    path: Path


def find_model(setting: str) -> ModelFile:
    """The model that the setting means, or the best default that is on the disk."""
    if setting and not is_hub_name(setting):
        path = Path(setting).expanduser().absolute()
        if not path.is_file():
            raise ModelError(
                f"The model {setting} is neither a GGUF file nor a Hugging Face name (owner/name)."
            )
        return ModelFile(path.stem, path)
    for name in [setting] if setting else [preferred_model(), LARGE, SMALL, FALLBACK]:
        if stored_path(name).is_file():
            return ModelFile(name.partition("/")[2], stored_path(name))
    missing = f"The model {setting}" if setting else "The model"
    raise ModelError(f"{missing} is not downloaded yet. Run `ai-lsp setup`.")


def is_hub_name(setting: str) -> bool:
    return bool(_HUB_NAME.fullmatch(setting)) and not setting.lower().endswith(".gguf")


def stored_path(name: str) -> Path:
    return data_folder() / "models" / _FORMAT / f"{re.sub('[/:]', '--', name)}.gguf"


def preferred_model() -> str:
    import psutil

    is_roomy = psutil.virtual_memory().total >= _MEMORY_FOR_LARGE
    return LARGE if is_roomy and usable_cores() >= _CORES_FOR_LARGE else SMALL


def usable_cores() -> int:
    """Physical cores that we may run on: the engine gains nothing from a core's second thread."""
    import psutil

    cores = psutil.cpu_count(logical=False) or psutil.cpu_count() or 1
    affinity = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has none.
    return min(cores, len(affinity())) if affinity else cores
