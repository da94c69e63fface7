import pytest

from ai_lsp.domain.errors import InputError
from ai_lsp.settings.schema import CustomChecker, Settings
from ai_lsp.settings.sources import load_settings


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path))
    return tmp_path


def test_later_sources_win(home):
    (home / "settings.toml").write_text('model = "a"\nbase_url = "a"\nthreads = 3')
    (home / "ai-lsp.toml").write_bytes(b'\xef\xbb\xbfpolicy = "strict"\r\n')
    editor = {"baseUrl": "b", "model": "b", "policy": "no-new-errors"}
    assert load_settings(home, editor=editor, flags={"model": "c"}) == Settings(
        threads=3, base_url="b", model="c", policy="strict"
    )


def test_a_project_chooses_no_endpoint_and_no_executable(home, caplog):
    (home / "ai-lsp.toml").write_text(
        'base_url = "http://127.0.0.1:1"\npython_interpreter = "./evil"\n'
        '[languages.go]\ncommand = ["./evil"]\nextensions = [".go"]'
    )
    assert load_settings(home) == Settings()
    assert "cannot set base_url" in caplog.text


def test_languages_become_records(home):
    languages = {"go": {"command": ["gopls"], "extensions": [".go"]}}
    loaded = load_settings(editor={"languages": languages})
    assert loaded.languages == {"go": CustomChecker(("gopls",), (".go",))}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("policy = ", "not valid TOML"),
        ('polcy = "strict"', "Did you mean policy"),
        ('policy = "lax"', "one of no-new-errors, strict, not 'lax'"),
        ("threads = true", "a whole number"),
        ("model_timeout = 0", "at least 1"),
        (
            '[languages.go]\ncommand = "gopls"\nextensions = []',
            "languages.go.command must be a list",
        ),
    ],
)
def test_problems_name_the_file_and_the_cause(home, text, cause):
    (home / "settings.toml").write_text(text)
    with pytest.raises(InputError, match=f"settings.toml.*{cause}"):
        load_settings()


def test_the_editor_goes_on_without_a_bad_value(home):
    problems = []
    loaded = load_settings(editor={"threads": "many", "model": "m"}, on_problem=problems.append)
    assert (loaded, len(problems)) == (Settings(model="m"), 1)


def test_exclusions_add_up(home):
    (home / "ai-lsp.toml").write_text('exclude = ["b"]')
    assert load_settings(home, editor={"exclude": ["a"]}).exclude == ("a", "b")


def test_another_provider_inherits_no_address(home):
    (home / "settings.toml").write_text('provider = "ollama"\nbase_url = "a"\nmodel = "m"')
    assert load_settings(flags={"provider": "deepseek"}) == Settings(provider="deepseek")
    assert load_settings(flags={"provider": "ollama"}).base_url == "a"
