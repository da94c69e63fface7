from dataclasses import replace

import pytest

from ai_lsp.settings.editor_choices import editor_choices, remember_choices
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings, user_file
from tests.support.projects import write_files


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "home"))


def test_only_what_bears_on_a_verdict_is_kept_and_only_for_its_folder(tmp_path):
    languages = {"zig": {"command": ["zls"], "extensions": [".zig"]}}
    of_the_gate = {"policy": "strict", "exclude": ["private/"], "languages": languages}
    of_the_model = {"provider": "ollama", "baseUrl": "http://127.0.0.1:9"}
    remember_choices([tmp_path], load_settings(editor=of_the_gate | of_the_model))
    assert editor_choices(tmp_path) == of_the_gate
    assert editor_choices(tmp_path / "other") == {}
    remember_choices([tmp_path], Settings())
    assert editor_choices(tmp_path) == {}


def test_the_users_own_file_is_not_frozen_into_them(tmp_path):
    write_files(user_file().parent, {user_file().name: 'max_errors = 3\nexclude = ["a"]\n'})
    remember_choices([tmp_path], load_settings(editor={"exclude": ["b"]}))
    assert editor_choices(tmp_path) == {"exclude": ["b"]}


def test_an_interpreter_that_was_deleted_is_forgotten(tmp_path):
    (python := tmp_path / "python").touch()
    remember_choices([tmp_path], replace(Settings(), python_interpreter=str(python)))
    assert editor_choices(tmp_path) == {"python_interpreter": str(python)}
    python.unlink()
    assert editor_choices(tmp_path) == {}
