"""A scratch copy of a package, open in the real server, with one hole at a time."""

import os
import shutil
import sys
from asyncio.subprocess import DEVNULL
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ai_lsp.domain.progress import no_progress
from ai_lsp.languages.installation import install_checkers
from ai_lsp.models.providers import download_model, needs_download
from ai_lsp.settings.schema import Settings
from tests.support.caches import HOME
from tests.support.lsp_client import editor

LAUNCHER = (sys.executable, "-m", "tests.benchmarks.suggestions.launcher")
PATIENCE = 3600
_INSTALLED = (".venv", "node_modules")


def add_model_options(parser):
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-360M", help="as in the `model` setting"
    )
    parser.add_argument("--threads", type=int, default=0)
    parser.set_defaults(launcher=LAUNCHER)


async def fetch_tools(options):
    os.environ["AI_LSP_HOME"] = str(HOME)
    await install_checkers()
    if needs_download(settings := Settings(model=options.model)):
        await download_model(settings, no_progress)


@contextmanager
def scratch_copy(package):
    with TemporaryDirectory(prefix="ai-lsp-benchmark-") as folder:
        root = Path(folder).resolve() / "project"
        shutil.copytree(package.fetch(), root, ignore=shutil.ignore_patterns(*_INSTALLED))
        for name in _INSTALLED:
            if (package.root / name).exists():
                (root / name).symlink_to(package.root / name)
        yield root


@asynccontextmanager
async def server(root, options):
    settings = {"model": options.model, "threads": options.threads}
    limits = {"modelTimeout": PATIENCE, "checkerTimeout": PATIENCE}
    async with editor(root, settings | limits, command=options.launcher, stderr=DEVNULL) as client:
        yield client


async def ask(client, method, params=None):
    """A request without the tests' time limit: a benchmark may have only part of a core."""
    response = await client.send(method, params)[1]
    if "error" in response:
        raise SystemExit(f"{method} failed: {response['error']}")
    return response["result"]


@contextmanager
def opened(client, hole):
    """Opens the file, with the hole's text gone from the disk as well. Yields the cursor."""
    path = client.root / hole.name
    original = path.read_bytes()
    path.write_text(hole.before + hole.after, encoding="utf-8", newline="")
    client.edit(hole.name, hole.before + hole.after)
    try:
        yield client.position(hole.name, len(hole.before))
    finally:
        client.close(hole.name)
        path.write_bytes(original)
