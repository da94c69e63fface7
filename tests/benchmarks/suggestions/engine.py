"""The engine's speed under other threads, batch sizes and n-gram speculation."""

import json
import os
import subprocess
import sys

import httpx2
import xllamacpp

from ai_lsp.models.embedded import catalog, engine_server
from tests.benchmarks.suggestions import cursors
from tests.benchmarks.suggestions.intervals import print_table

_PROMPT_CHARACTERS = 900
_CHANGES = {
    "As shipped": {},
    "One thread": {"threads": 1},
    "Threads spin while they wait": {"waiting": "ACTIVE"},
    "Batches of 16": {"batch": 16},
    "Batches of 128": {"batch": 128},
    "No flash attention": {"flash": 0},
    "N-gram speculation": {"ngram": True},
}


def measure(options):
    holes = cursors.stretches(cursors.packages("tuning")[0], "tuning")[0]
    start = len(holes[0].before) - _PROMPT_CHARACTERS
    job = {
        "path": str(catalog.find_model(options.model).path),
        "threads": options.threads or catalog.usable_cores(),
        "prompts": [hole.before[start:].rpartition(" ")[0] for hole in holes],
    }
    print_table(
        ("Engine", "Tokens read a second", "Written a second", "Tokens with probabilities"),
        ((label, *_in_a_process(job | change)) for label, change in _CHANGES.items()),
    )


def _in_a_process(job):
    environment = os.environ | {"OMP_WAIT_POLICY": job.get("waiting", "PASSIVE")}
    command = [sys.executable, "-m", __spec__.name, json.dumps(job)]
    return json.loads(subprocess.run(command, env=environment, capture_output=True).stdout)


def _run(job):
    parameters = engine_server.engine_parameters(job | {"key": "key", "context_tokens": 4096})
    parameters.n_batch = parameters.n_ubatch = job.get("batch", parameters.n_batch)
    parameters.flash_attn_type = job.get("flash", parameters.flash_attn_type)
    if job.get("ngram"):
        speculation = parameters.speculative
        speculation.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
        speculation.ngram_simple.size_n, speculation.ngram_simple.size_m = 3, 4
    server = xllamacpp.Server(parameters)
    client = httpx2.Client(headers={"Authorization": "Bearer key"}, trust_env=False, timeout=None)
    body = {"n_predict": 12, "n_probs": 32, "samplers": ["top_k"], "top_k": 1}
    replies = [
        client.post(f"{server.listening_address}/completion", json=body | {"prompt": prompt}).json()
        for prompt in job["prompts"]
    ]

    def speed(kind):
        count, time = (
            sum(each["timings"][f"{kind}_{unit}"] for each in replies) for unit in ("n", "ms")
        )
        return f"{1000 * count / time:.0f}"

    rated = [
        bool(token["top_logprobs"])
        for each in replies
        for token in each["completion_probabilities"]
    ]
    return speed("prompt"), speed("predicted"), f"{sum(rated) / len(rated):.0%}"


if __name__ == "__main__":
    print(json.dumps(_run(json.loads(sys.argv[1]))), flush=True)
    os._exit(0)
