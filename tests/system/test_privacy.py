from ai_lsp.system.privacy import why_private


def test_secrets_exclusions_and_links_to_them_are_private(tmp_path):
    (tmp_path / "notes.py").symlink_to(tmp_path / ".env")
    exclude = ["internal/", "*.sql", "!internal/plan.py"]
    names = (".env", "notes.py", "internal/plan.py", "db/dump.sql", "shop.py")
    private = [name for name in names if why_private(tmp_path / name, tmp_path, exclude)]
    assert private == [".env", "notes.py", "internal/plan.py", "db/dump.sql"]
