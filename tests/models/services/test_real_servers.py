"""conda-forge's llama-server and Ollama, each on a free port, with a real model."""

import contextlib
import os
import socket
import subprocess

import httpx2
import pytest

from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.progress import no_progress
from ai_lsp.models.embedded.catalog import find_model
from ai_lsp.models.providers import download_model, needs_download, try_chat, try_completion
from ai_lsp.models.services.discovery import discover, list_models
from ai_lsp.models.services.endpoint import key_slot
from ai_lsp.settings.schema import Settings
from ai_lsp.system.processes import kill_tree
from tests.support.asking import infill
from tests.support.hooks import wait_until
from tests.support.isolation import from_conda_forge

pytestmark = pytest.mark.heavy

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MID_WORD = "def add(a, b):\n    return a + b\n\n\ndef subtract(a, b):\n    retu$0\n"


@pytest.fixture
async def weights():
    if needs_download(Settings(model=MODEL)):
        await download_model(Settings(model=MODEL), no_progress)
    return find_model(MODEL).path


@pytest.fixture
def port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextlib.contextmanager
def serving(command, health, **variables):
    def is_ready():
        assert process.poll() is None
        with contextlib.suppress(httpx2.HTTPError):
            return httpx2.get(health, trust_env=False).is_success

    environment = {**os.environ, "OMP_WAIT_POLICY": "PASSIVE", **variables}
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            wait_until(is_ready)
            yield environment
        finally:
            kill_tree(process.pid)


def chosen(provider, address, model):
    choice = {"provider": provider, "base_url": address, "model": model}
    tasks = {f"task_{name}": value for name, value in choice.items()}
    return Settings(**choice, **tasks, model_timeout=120)


async def test_llama_server(weights, port):
    program = from_conda_forge("llama-server", "llama-server", "llama.cpp=*=cpu*") / "llama-server"
    address = f"http://127.0.0.1:{port}"
    command = [program, "-m", weights, "-a", "smol", "--port", str(port), "-c", "512", "-np", "1"]
    with serving([*command, "-t", "1", "-n", "24"], f"{address}/health", LLAMA_API_KEY="sesame"):
        [found] = await discover({port: "llama-server"})
        assert found.provider == "llama-server"
        for provider in ("llama-server", "openai-compatible"):
            settings, keys = (
                chosen(provider, address, "smol"),
                {key_slot(provider, address): "sesame"},
            )
            assert await list_models(provider, address, keys) == ["smol"]
            assert (await infill(settings, MID_WORD, keys, max_tokens=4)).startswith("rn a - b")
            with pytest.raises(ModelError, match="refused the key"):
                await infill(settings, keys=dict.fromkeys(keys, "wrong"))
            with pytest.raises(ModelError, match="prompt too long"):
                await infill(settings, "1, " * 600, keys)
        assert "smol" in await try_chat(settings, keys)


async def test_ollama(weights, port, tmp_path):
    program = from_conda_forge("ollama", "ollama", "ollama=*=cpu*") / "ollama"
    address = f"http://127.0.0.1:{port}"
    variables = {"OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1", "HOME": str(tmp_path)}
    variables["OLLAMA_MODELS"] = str(tmp_path / "models")
    recipe = f"FROM {weights}\nPARAMETER num_thread 1\nPARAMETER num_predict 24\n"
    templates = {
        "plain": "{{ .Prompt }}",
        # The model has no infill tokens, so these only make Ollama take a suffix and tools.
        "insert": "{{ if .Suffix }}{{ .Prompt }}{{ end }}",
        "tools": "{{ if .Tools }}{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}\n"
        "{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n",
    }
    with serving([program, "serve"], address, **variables) as environment:
        for name, template in templates.items():
            (tmp_path / "Modelfile").write_text(f'{recipe}TEMPLATE """{template}"""\n')
            subprocess.run([program, "create", name], cwd=tmp_path, env=environment, check=True)
        [found] = await discover({port: "ollama"})
        assert found.models == ("insert:latest", "plain:latest", "tools:latest")
        plain = chosen("ollama", found.base_url, "plain")
        assert (await infill(plain, MID_WORD, max_tokens=4)).startswith("rn a - b")
        assert "insert" in await try_completion(chosen("ollama", address, "insert"))
        chats = chosen("ollama", address, "tools")
        assert "tools" in await try_completion(chats)
        assert "tools" in await try_chat(chats)
        with pytest.raises(ModelError, match="does not support tools"):
            await try_chat(plain)
        with pytest.raises(ModelError, match="does not know this model"):
            await infill(chosen("ollama", address, "absent"))


async def test_the_embedded_engine_chats(weights):
    assert "on this machine wrote" in await try_chat(chosen("embedded", "", MODEL))
