"""How long single answers take, from the request's first byte to the response's last."""

import sys
import time

from tests.benchmarks.suggestions import workbench
from tests.benchmarks.suggestions.workbench import ask

_TYPED_THROUGH = 3


async def measure(client, holes, seconds):
    """Adds to the lists in `seconds`, by kind of answer. Returns our times and the engine's."""
    pairs = []
    await ask(client, "benchmark/use", {"new_window": True})
    for hole in holes:
        with workbench.opened(client, hole):
            # The engine has read up to the previous key, as it has while someone types.
            client.edit(hole.name, hole.before[:-1] + hole.after)
            place = {"uri": client.uri(hole.name), "offset": len(hole.before) - 1}
            await ask(client, "benchmark/use", {"pipeline": "FirstAttempt"})
            await ask(client, "benchmark/warm", place)
            [warming] = (await ask(client, "benchmark/calls"))[-1:]
            text, elapsed = await _answer(client, hole, "")
            answered_at = time.time()
            if not text:  # The time to a HOLD counts too, but should be seen.
                print(f"Nothing was shown: {client.status['reason']}", file=sys.stderr)
            [call] = await ask(client, "benchmark/calls")
            await ask(client, "benchmark/bare", _bare(warming, 1))
            bare = await ask(client, "benchmark/bare", _bare(call, call["written"]))
            seconds["After the last token"].append(answered_at - call["last_token_at"])
            pairs.append((elapsed, bare))
            await _type_through(client, hole, text, seconds)
            await ask(client, "benchmark/use", {"pipeline": "NoPrefetch"})
            await _draft(client, hole, seconds)
    return pairs


async def _type_through(client, hole, text, seconds):
    for length in range(1, min(len(text), _TYPED_THROUGH + 1)):
        _count(seconds["Typed through"], *await _answer(client, hole, text[:length]))
    if text:
        _count(seconds["Cached, after backspacing"], *await _answer(client, hole, ""))


async def _draft(client, hole, seconds):
    text, elapsed = await _answer(client, hole, "")
    if not await ask(client, "benchmark/calls"):
        _count(seconds["Drafted"], text, elapsed)


def _count(times, text, elapsed):
    """A silence is quick, and no answer."""
    if text:
        times.append(elapsed)


async def _answer(client, hole, typed):
    client.edit(hole.name, hole.before + typed + hole.after)
    params = client.completion_params(
        hole.name, client.position(hole.name, len(hole.before + typed))
    )
    began = time.perf_counter()
    items = (await ask(client, "textDocument/inlineCompletion", params))["items"]
    return items[0]["insertText"] if items else "", time.perf_counter() - began


def _bare(call, tokens):
    """The same prompt and tokens, without streaming and without probabilities."""
    return call["body"] | {"n_predict": tokens, "n_probs": 0, "return_progress": False}
