import pytest

from ai_lsp.settings.export import GENERATED


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_match_the_schema(name, pytestconfig):
    text = (pytestconfig.rootpath / name).read_text(encoding="utf-8")
    assert GENERATED[name](text) == text, "Run: python -m ai_lsp.settings.export"
