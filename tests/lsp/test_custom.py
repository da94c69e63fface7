"""A language that the user adds in their settings, with the real gopls."""

import os
import shutil
import subprocess

import pytest
from filelock import FileLock

from ai_lsp.gate.gate import Gate
from ai_lsp.settings.schema import CustomChecker
from tests.support.caches import CACHE
from tests.support.gate import held_at, judge
from tests.support.projects import errors_in, open_checkers, write_files

FILES = {
    "go.mod": "module shop\n\ngo 1.21\n",
    "main.go": 'package main\n\nimport "shop/tax"\n\nfunc main() { tax.Rate() }\n',
    "tax/tax.go": "package tax\n\nfunc Rate() int { return 1 }\n",
    "tax/doc.go": "package tax\n",
}


@pytest.fixture(scope="module")
def gopls():
    folder = CACHE / "gopls"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "bin/gopls").exists():
            if not shutil.which("micromamba") and not os.environ.get("CI"):
                pytest.skip("USERS' OWN SERVERS ARE UNTESTED: gopls needs micromamba to install.")
            create = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", folder]
            subprocess.run([*create, "gopls", "go-nocgo"], check=True)
    return folder / "bin/gopls"


async def test_gopls(tmp_path, gopls, monkeypatch):
    monkeypatch.setenv("GOPROXY", "off")
    languages = {"go": CustomChecker((str(gopls),), (".go",))}
    main, tax = write_files(tmp_path, FILES) / "main.go", tmp_path / "tax/tax.go"
    renamed = FILES["tax/tax.go"].replace("Rate", "Share")
    async with open_checkers(tmp_path, languages=languages, checker_timeout=120) as checkers:
        assert checkers.covers(main)
        assert await errors_in(checkers, "main.go", {"tax/tax.go": renamed}) == ["Rate"]
        assert await errors_in(checkers, "main.go") == []
        assert await errors_in(checkers, "main.go", {"tax/tax.go": None}) == ["Rate"]

        async with checkers.trial({}) as trial:
            [symbol] = await trial.symbols(tax)
            assert "func Rate() int" in await trial.hover(tax, symbol.place.start)
            assert [use.path for use in await trial.references(tax, symbol.place.start)] == [main]
        async with checkers.trial({tax: renamed + ")"}) as trial:
            assert any(finding.is_syntax for finding in await trial.findings(tax))

        write_files(tmp_path, {"tax/tax.go": renamed})
        assert await errors_in(checkers, "main.go") == ["Rate"]


async def test_the_gate_holds_a_change_that_breaks_a_go_caller(tmp_path, gopls, monkeypatch):
    monkeypatch.setenv("GOPROXY", "off")
    languages = {"go": CustomChecker((str(gopls),), (".go",))}
    root = write_files(tmp_path, FILES)
    async with open_checkers(root, languages=languages, checker_timeout=120) as checkers:
        gate = Gate(checkers)
        assert held_at(await judge(gate, root, {"tax/tax.go": ("Rate", "Share")}), root) == [
            "main.go:5"
        ]
        assert held_at(await judge(gate, root, {"tax/tax.go": ("1", "2")}), root) == []
