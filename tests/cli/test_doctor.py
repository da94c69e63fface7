from tests.support.command import ai_lsp
from tests.support.model_service import ModelService


def test_a_fresh_machine_is_told_what_to_run(tmp_path):
    result = ai_lsp("doctor", cwd=tmp_path, env={"AI_LSP_HOME": str(tmp_path / "home")})
    assert result.returncode == 1
    assert "ok    Checking Python" in result.stdout
    failures = [line for line in result.stdout.splitlines() if line.startswith("FAIL")]
    assert any("Model" in line for line in failures)
    assert all("ai-lsp setup" in line for line in failures)


def test_all_is_well_after_setup(tmp_path):
    assert ai_lsp("setup", "--no-model").returncode == 0
    with ModelService([" a + b"]) as service:
        model = ("--provider", "openai-compatible", "--base-url", service.url, "--model", "m")
        result = ai_lsp("doctor", *model, cwd=tmp_path)
    assert result.returncode == 0, result.stdout
    assert "a + b" in result.stdout


def test_it_tries_what_the_settings_ask_for(tmp_path):
    with ModelService(["ready"]) as service:
        chat = f'task_provider = "openai-compatible"\ntask_base_url = "{service.url}"\n'
        (tmp_path / "settings.toml").write_text(f"gate_only = true\n{chat}")
        env = {"AI_LSP_HOME": str(tmp_path), "PATH": ""}
        result = ai_lsp("doctor", cwd=tmp_path, env=env)
    assert "ok    Chat model" in result.stdout
    assert "  Sandbox: " in result.stdout
    assert "  Model: " not in result.stdout
