"""The embedded engine's own process: llama.cpp's server, on a loopback port, behind a key.

It reads one line of JSON options, prints its address once the model is loaded, and leaves when
its input closes. The key comes by that line because arguments are visible to every user.
"""

import json
import os
import sys
from typing import Any

import xllamacpp  # type: ignore[import-untyped]

# A cancelled request is noticed between two batches, and the batches that were read stay cached.
_CPU_BATCH_TOKENS = 32
_GPU_BATCH_TOKENS = 512
# Room for the prompts of a few other files, so that switching back to one is free.
_CACHE_MIB = 256
_ERRORS_ONLY = 1


def serve(options: dict[str, Any]) -> None:
    # Only the address may reach the parent's pipe, whatever the library prints.
    answer = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server = xllamacpp.Server(engine_parameters(options))
    print(server.listening_address, file=answer, flush=True)
    sys.stdin.read()
    os._exit(0)  # An orderly end would wait for the request that is running.


def engine_parameters(options: dict[str, Any]) -> Any:
    """llama.cpp's settings. N-gram speculation stays off: its tokens have no probabilities."""
    parameters = xllamacpp.CommonParams()
    parameters.model.path = options["path"]
    parameters.hostnames = ["127.0.0.1"]
    parameters.port = 0
    parameters.api_keys = [options["key"]]
    parameters.ui = False
    parameters.endpoint_slots = False
    parameters.verbosity = _ERRORS_ONLY
    parameters.n_ctx = options["context_tokens"]
    parameters.n_parallel = 1
    parameters.n_batch = _GPU_BATCH_TOKENS if _has_gpu() else _CPU_BATCH_TOKENS
    parameters.n_ubatch = parameters.n_batch
    parameters.cache_ram_mib = _CACHE_MIB
    for cpu in (parameters.cpuparams, parameters.cpuparams_batch):
        cpu.n_threads = options["threads"]
    return parameters


def _has_gpu() -> bool:
    return any("GPU" in device["type"].name for device in xllamacpp.get_device_info())


if __name__ == "__main__":
    if sys.argv[1:] == ["--try"]:
        _has_gpu()  # The first call that runs code for this processor.
        sys.exit()
    try:
        serve(json.loads(sys.stdin.readline()))
    except RuntimeError as error:
        sys.exit(str(error))
