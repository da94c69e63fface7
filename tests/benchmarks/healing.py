"""How often the embedded model gets the rest of a line exactly right, with and without healing.

Cursors are seeded, in the source of packages that are installed beside AI LSP. No checker is used.
"""

import argparse
import asyncio
import os
import random
from importlib.metadata import files
from pathlib import Path

from ai_lsp.domain.progress import no_progress
from ai_lsp.models.base import InfillRequest
from ai_lsp.models.embedded import EmbeddedModel
from ai_lsp.models.engine import LocalEngine
from ai_lsp.models.providers import download_model, needs_download
from ai_lsp.models.templates import heading
from ai_lsp.models.window import Windows
from ai_lsp.settings.schema import Settings
from tests.support.caches import HOME

PACKAGES = ("click", "httpx2", "rich", "starlette")
# Neighbouring cursors share a window, which spares most of the reading.
CURSORS_IN_A_FILE = 5
MAX_TOKENS = 32
TIMEOUT = 300


def cursors(count):
    """Yields a request and the true rest of its line."""
    chance = random.Random(0)
    paths = [Path(file.locate()) for name in PACKAGES for file in sorted(files(name))]
    paths = [path for path in paths if path.suffix == ".py" and path.stat().st_size > 8000]
    for path in chance.sample(paths, count // CURSORS_IN_A_FILE):
        text = path.read_text(encoding="utf-8")
        start = chance.randrange(2000, len(text) - 1500)
        spots = [spot for spot in range(start, start + 1000) if not text[spot].isspace()]
        for spot in sorted(chance.sample(spots, CURSORS_IN_A_FILE)):
            request = InfillRequest(text[:spot], "", "python", path.name, MAX_TOKENS, True)
            yield request, text[spot:].partition("\n")[0]


async def unhealed(engine, windows, request):
    prompt = heading(request.name, request.language) + windows.around(request).prefix
    body = {"prompt": prompt, "n_predict": MAX_TOKENS, "temperature": 0, "stop": ["\n"]}
    deadline = asyncio.get_running_loop().time() + TIMEOUT
    return "".join(
        [event["content"] async for event in engine.events("/completion", body, deadline)]
    )


async def main(options):
    settings = Settings(model=options.model, threads=options.threads, model_timeout=TIMEOUT)
    if needs_download(settings):
        await download_model(settings, no_progress)
    engine, windows = LocalEngine(settings), Windows()
    plain, healed = [], []
    model = EmbeddedModel(engine, TIMEOUT)
    try:
        for request, truth in cursors(options.cursors):
            text = "".join([piece.text async for piece in model.stream(request)])
            healed.append(text.rstrip() == truth)
            plain.append((await unhealed(engine, windows, request)).rstrip() == truth)
    finally:
        await model.close()
    print(f"| {engine.model_name} | Rest of the line exactly right |\n|---|---|")
    for label, results in (("Without healing", plain), ("With healing", healed)):
        print(f"| {label} | {sum(results)} of {len(results)} |")


if __name__ == "__main__":
    os.environ["AI_LSP_HOME"] = str(HOME)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M")
    parser.add_argument("--cursors", type=int, default=200)
    parser.add_argument("--threads", type=int, default=0)
    asyncio.run(main(parser.parse_args()))
