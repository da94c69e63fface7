"""Small projects on disk, and real checkers for them."""

import contextlib
import json
import venv
from pathlib import Path

from ai_lsp.checkers import Checkers
from ai_lsp.settings.schema import Settings
from tests.support.systems import CAN_LINK


def write_files(root, files):
    """Writes `{relative path: text or bytes}` byte for byte, and returns `root`."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def python_project(root, files=None, dependencies=()):
    manifest = (
        '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n'
        f"dependencies = {json.dumps(list(dependencies))}\n"
    )
    return write_files(root, {"pyproject.toml": manifest, **(files or {})})


def typescript_project(root, files=None, **compiler_options):
    options = {
        "strict": True,
        "target": "es2022",
        "module": "esnext",
        "moduleResolution": "bundler",
        "jsx": "preserve",
        "noEmit": True,
        **compiler_options,
    }
    manifests = {
        "package.json": '{"name": "shop", "type": "module"}',
        "tsconfig.json": json.dumps({"compilerOptions": options}),
    }
    return write_files(root, {**manifests, **(files or {})})


def virtual_environment(folder, packages=None):
    """Makes a real environment with `packages` as its files, and returns its site-packages."""
    venv.create(folder, symlinks=CAN_LINK)
    found = [*Path(folder).glob("lib/*/site-packages"), *Path(folder).glob("Lib/site-packages")]
    return write_files(found[0], packages or {})


def open_checkers(root, buffers=dict, trusted=True, **settings):
    """For `async with`: real checkers that are closed afterwards."""
    return _closing(Checkers(root, Settings(**settings), buffers=buffers, trusted=trusted))


@contextlib.asynccontextmanager
async def _closing(checkers):
    try:
        yield checkers
    finally:
        await checkers.close()


async def errors_in(checkers, name, overlay=None, **options):
    """The source text under each error of one file. Names are relative to the root."""
    root = checkers.root
    overlay = {root / file: text for file, text in (overlay or {}).items()}
    async with checkers.trial(overlay, **options) as trial:
        text, findings = trial.text(root / name), await trial.findings(root / name)
    return [text[f.place.start : f.place.end] for f in findings if f.severity == "error"]
