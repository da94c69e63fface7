"""Brings an embedded model from the hub onto the disk, once, whoever else is trying too."""

import asyncio
import json
import shutil
import sys
from asyncio.subprocess import STDOUT
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import filelock

from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.progress import Progress
from ai_lsp.models.embedded import catalog
from ai_lsp.models.embedded.hub import HubFile, RefusedError, Repository, partial_path
from ai_lsp.models.embedded.trial import require_engine
from ai_lsp.system import processes

_PREFERRED_QUANTIZATIONS = ("q8_0", "q4_k_m", "")
_NEEDED_TO_CONVERT = ("config.json", "tokenizer.json")
_USEFUL_TO_CONVERT = ("tokenizer_config.json", "chat_template.jinja")
_LOCK_POLL_SECONDS = 0.2


async def download(setting: str, progress: Progress) -> str:
    """Makes the model ready, and says which one it is."""
    await require_engine()
    if setting and not catalog.is_hub_name(setting):
        return f"The model {catalog.find_model(setting).name} is ready."
    name = setting or catalog.preferred_model()
    try:
        await _install(name, progress)
    except ModelError as error:
        refused = isinstance(error, RefusedError)
        if setting or not (refused or catalog.stored_path(catalog.FALLBACK).exists()):
            raise
        await _install(catalog.FALLBACK, progress)
        return (
            f"The fallback model {catalog.FALLBACK} is ready, because the download of {name} "
            f"{'was refused' if refused else 'failed'}. It sees only the code before the cursor."
        )
    return f"The model {name} is ready."


async def _install(name: str, progress: Progress) -> None:
    target = catalog.stored_path(name)
    if target.exists():
        return
    folder = target.with_suffix(".download")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        async with _locked(target.with_suffix(".lock"), name, progress):
            if not target.exists():
                (await _build(name, folder, progress)).replace(target)
                shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise ModelError(f"Cannot store {name} in {target.parent}: {error.strerror}.") from error


@asynccontextmanager
async def _locked(path: Path, name: str, progress: Progress) -> AsyncIterator[None]:
    lock = filelock.FileLock(path)
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except filelock.Timeout:
            progress(f"Waiting for another download of {name}", None)
            await asyncio.sleep(_LOCK_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


async def _build(name: str, folder: Path, progress: Progress) -> Path:
    repository_name, _, quantization = name.partition(":")
    repository = Repository(repository_name)
    progress(f"Looking up {name}", None)
    files = {file.path: file for file in await repository.files()}
    if ready_made := _choose_gguf(list(files.values()), quantization):
        await _fetch_all(repository, [ready_made], folder, progress)
        return folder / ready_made.path
    weights = [path for path in files if path.startswith("model") and path.endswith(".safetensors")]
    if quantization or not weights or not all(path in files for path in _NEEDED_TO_CONVERT):
        raise ModelError(f"{name} has no single GGUF file that fits, and no weights to convert.")
    folder.mkdir(exist_ok=True)
    _require_llama(name, await repository.fetch(files["config.json"], folder, lambda _: None))
    paths = [*_NEEDED_TO_CONVERT, *_USEFUL_TO_CONVERT, *weights]
    await _fetch_all(repository, [files[path] for path in paths if path in files], folder, progress)
    return await _convert(name, folder, progress)


def _choose_gguf(files: list[HubFile], quantization: str) -> HubFile | None:
    whole_models = [
        file
        for file in sorted(files, key=lambda file: file.size)
        if file.path.endswith(".gguf")
        and not any(mark in file.path for mark in ("mmproj", "imatrix", "-of-0"))
    ]
    wanted = [quantization.lower()] if quantization else _PREFERRED_QUANTIZATIONS
    return next((file for tag in wanted for file in whole_models if tag in file.path.lower()), None)


def _require_llama(name: str, config: Path) -> None:
    try:
        architecture = json.loads(config.read_bytes())["model_type"]
    except (ValueError, LookupError, TypeError):
        architecture = "unknown"
    if architecture != "llama":
        raise ModelError(
            f"Only llama models can be converted, and the architecture of {name} is "
            f"{architecture}. Name a GGUF repository of it instead."
        )


async def _fetch_all(
    repository: Repository, files: list[HubFile], folder: Path, progress: Progress
) -> None:
    folder.mkdir(exist_ok=True)
    total = sum(file.size for file in files)
    _require_space(repository.name, files, folder)
    message = f"Downloading {repository.name} ({total / 1e6:,.0f} MB)"
    finished, reported_percent = 0, -1

    def report(present: int) -> None:
        nonlocal reported_percent
        percent = 100 * (finished + present) // max(total, 1)
        if percent != reported_percent:
            reported_percent = percent
            progress(message, percent / 100)

    for file in files:
        await repository.fetch(file, folder, report)
        finished += file.size


def _require_space(name: str, files: list[HubFile], folder: Path) -> None:
    stored = [path for file in files for path in (partial_path(file, folder), folder / file.path)]
    present = sum(path.stat().st_size for path in stored if path.exists())
    missing = sum(file.size for file in files) - present
    if missing > (free := shutil.disk_usage(folder).free):
        raise ModelError(
            f"{name} needs {missing / 1e6:,.0f} MB more in {folder.parent}, "
            f"and only {free / 1e6:,.0f} MB are free."
        )


async def _convert(name: str, folder: Path, progress: Progress) -> Path:
    output = folder / "converted.gguf"
    program = Path(__file__).with_name("conversion.py")
    command = [sys.executable, "-P", str(program), str(folder), str(output)]
    process = await processes.spawn(command, stderr=STDOUT)
    assert process.stdout
    last_error, reported = "the conversion was ended", -1.0
    try:
        async for line in process.stdout:
            try:
                share = round(float(line), 2)
            except ValueError:
                last_error = line.decode(errors="replace").strip()
                continue
            if share != reported:
                progress(f"Converting {name}", reported := share)
        if await process.wait():
            raise ModelError(f"Cannot convert {name} to GGUF: {last_error}.")
    finally:
        await processes.end(process)
    return output
