"""On a machine where the engine cannot run, nothing is downloaded and the user is told why."""

import platform
import shutil
import sys

import pytest

from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.progress import no_progress
from ai_lsp.models.embedded import trial
from ai_lsp.models.providers import download_model, try_completion
from ai_lsp.settings.schema import Settings
from tests.support.model_hub import ModelHub

NAME = "acme/coder-GGUF"
NO_OPENMP = "libgomp.so.1: cannot open shared object file: No such file or directory"
NO_RUNTIME = "DLL load failed while importing xllamacpp: The specified module could not be found."


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ModelHub({NAME: {"coder.gguf": b"GGUF"}}) as hub:
        monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        yield hub


@pytest.fixture
def break_engine(tmp_path, monkeypatch):
    def with_error(message):
        (tmp_path / "xllamacpp.py").write_text(f"raise ImportError({message!r})")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return with_error


async def refusal(hub):
    with pytest.raises(ModelError, match="The gate works without it") as raised:
        await download_model(Settings(model=NAME), no_progress)
    assert hub.downloads == []
    return str(raised.value)


@pytest.mark.parametrize(
    ("error", "remedy"),
    [(NO_OPENMP, "libgomp1"), (NO_RUNTIME, "Redistributable"), ("Something new", "Something new")],
)
async def test_a_missing_library_is_named(error, remedy, hub, break_engine):
    break_engine(error)
    assert remedy in await refusal(hub)


@pytest.mark.parametrize(("version", "is_old"), [("12.7.6", True), ("13.2", True), ("13.3", False)])
async def test_an_old_macos_is_named(version, is_old, hub, break_engine, monkeypatch):
    break_engine("Symbol not found")
    monkeypatch.setattr(platform, "mac_ver", lambda: (version, ("", "", ""), "arm64"))
    assert ("needs macOS 13.3" in await refusal(hub)) is is_old


async def test_a_processor_without_avx2_is_named(hub, monkeypatch, tmp_path):
    if sys.platform != "linux" or platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
        pytest.skip("UNTESTED: an old processor is emulated with qemu-user, on Linux x64.")
    monkeypatch.chdir(tmp_path)  # It may leave a core dump.
    emulated = ("qemu-x86_64", "-cpu", "SandyBridge", *trial.ENGINE_SERVER)
    monkeypatch.setattr(trial, "ENGINE_SERVER", emulated)
    assert "AVX2" in await refusal(hub)


async def test_a_model_that_is_there_already_gets_the_same_remedy(tmp_path, break_engine):
    break_engine(NO_OPENMP)
    (tmp_path / "own.gguf").write_bytes(b"GGUF")
    with pytest.raises(ModelError, match="libgomp1"):
        await try_completion(Settings(model=str(tmp_path / "own.gguf")))
