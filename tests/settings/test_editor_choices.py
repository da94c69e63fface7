from dataclasses import replace

import pytest

from ai_lsp.settings.editor_choices import editor_choices, remember_choices
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings, user_file
from ai_lsp.system.privacy import why_private
from tests.support.projects import write_files


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "home"))


def test_only_what_bears_on_a_verdict_is_kept_and_only_for_its_folder(tmp_path):
    languages = {"zig": {"command": ["zls"], "extensions": [".zig"]}}
    of_the_gate = {"policy": "strict", "exclude": ["private/"], "languages": languages}
    of_the_model = {"provider": "ollama", "baseUrl": "http://127.0.0.1:9"}
    remember_choices([tmp_path], load_settings(editor=of_the_gate | of_the_model))
    kept = editor_choices(tmp_path, tmp_path)
    assert kept.pop("languages")["zig"].items() >= of_the_gate.pop("languages")["zig"].items()
    assert kept == of_the_gate
    assert editor_choices(other := tmp_path.with_name("other"), other) == {}
    remember_choices([tmp_path], Settings())
    assert editor_choices(tmp_path, tmp_path) == {}


def test_the_users_own_file_is_not_frozen_into_them(tmp_path):
    write_files(user_file().parent, {user_file().name: 'max_errors = 3\nexclude = ["a"]\n'})
    remember_choices([tmp_path], load_settings(editor={"exclude": ["b"]}))
    assert editor_choices(tmp_path, tmp_path) == {"exclude": ["b"]}


def test_an_interpreter_that_was_deleted_is_forgotten(tmp_path):
    (python := tmp_path / "python").touch()
    remember_choices([tmp_path], replace(Settings(), python_interpreter=str(python)))
    assert editor_choices(tmp_path, tmp_path) == {"python_interpreter": str(python)}
    python.unlink()
    assert editor_choices(tmp_path, tmp_path) == {}


def test_the_nearest_open_folder_around_the_agent_decides(tmp_path):
    root = write_files(tmp_path / "shop", {"api/env/python": ""})
    remember_choices([tmp_path], Settings(max_errors=1, python_interpreter="python3"))
    remember_choices([root / "api"], Settings(max_errors=2, python_interpreter="env/python"))
    remember_choices([root / "web"], Settings())
    assert editor_choices(root, root) == {"max_errors": 1}
    assert editor_choices(root, root / "web") == {}
    assert editor_choices(root, root / "api/src") == {
        "max_errors": 2,
        "python_interpreter": str(root / "api/env/python"),
    }


@pytest.mark.parametrize("opened", [".", "work", "work/shop", "work/shop/a[p]i"])
@pytest.mark.parametrize(
    "pattern", ["*.sql", "/b.py", "src/b.py", "src/", "shop/", "*/shop/*/src", "work/**/b.py", "x"]
)
def test_an_exclusion_means_the_same_files_as_in_the_editor(tmp_path, opened, pattern):
    root, folder = tmp_path / "work/shop", tmp_path / opened
    remember_choices([folder], Settings(exclude=(pattern,)))
    exclude = editor_choices(root, root / "a[p]i").get("exclude", ())
    for name in ("b.py", "c.sql", "a[p]i/b.py", "a[p]i/c.sql", "a[p]i/src/b.py", "src/b.py"):
        path = root / name
        in_editor = path.is_relative_to(folder) and why_private(path, folder, [pattern])
        assert bool(why_private(path, root, exclude)) == bool(in_editor), name
