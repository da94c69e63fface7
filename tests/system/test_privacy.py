from ai_lsp.system.privacy import why_private


def test_secrets_exclusions_and_links_to_them_are_private(tmp_path):
    (tmp_path / "notes.py").symlink_to(tmp_path / ".env")
    exclude = ["internal/", "*.sql", "!internal/plan.py"]
    names = (".env", "notes.py", "internal/plan.py", "db/dump.sql", "shop.py")
    private = [name for name in names if why_private(tmp_path / name, tmp_path, exclude)]
    assert private == [".env", "notes.py", "internal/plan.py", "db/dump.sql"]


def test_an_exclusion_matches_an_accent_in_either_form(tmp_path):
    composed, apart = "priv\u00e9", "prive\u0301"
    assert why_private(tmp_path / apart / "a.py", tmp_path, [composed])
    assert why_private(tmp_path / composed / "a.py", tmp_path, [apart])
