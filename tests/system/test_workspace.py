import pytest

from ai_lsp.system.workspace import find_root
from tests.support.projects import write_files


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".git": "", "a/b/setup.py": ""}, ""),
        ({"package.json": "{}", "a/package.json": "{}"}, "a"),
        ({"package.json": '{"workspaces": ["a"]}', "a/package.json": "{}"}, ""),
        ({"pnpm-workspace.yaml": "packages: [a]", "a/ai-lsp.toml": ""}, "a"),
        ({"a/__init__.py": "", "a/b/__init__.py": ""}, ""),
        ({}, "a/b"),
    ],
)
def test_the_root_holds_all_that_may_depend_on_a_file(tmp_path, monkeypatch, files, expected):
    write_files(tmp_path, {"a/b/cart.py": "", **files})
    monkeypatch.chdir(tmp_path / "a/b")
    assert find_root(tmp_path / "a/b/cart.py") == tmp_path / expected
