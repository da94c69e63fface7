"""A language that the user adds in their settings, with the real gopls and clangd."""

import json

import pytest

from ai_lsp.gate.gate import Gate
from ai_lsp.settings.schema import CustomChecker
from tests.support.gate import held_at, judge
from tests.support.projects import errors_in, open_checkers, write_files
from tests.support.toolchains import clangd, go_folders

FILES = {
    "go.mod": "module shop\n\ngo 1.21\n",
    "main.go": 'package main\n\nimport "shop/tax"\n\nfunc main() { tax.Rate() }\n',
    "tax/tax.go": "package tax\n\nfunc Rate() int { return 1 }\n",
    "tax/doc.go": "package tax\n",
}


@pytest.fixture(scope="module")
def gopls():
    return go_folders()[0] / "gopls"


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


C_FILES = {
    "lib/include/tax.h": "int rate(int year);\n",
    "lib/src/cart.c": '#include "tax.h"\n\nint total(void) { return rate(1); }\n',
}


async def test_clangd(tmp_path):
    root = write_files(tmp_path, C_FILES)
    command = {"directory": str(root / "lib"), "file": "src/cart.c"}
    command["command"] = "cc -Iinclude -c src/cart.c"
    write_files(root, {"lib/compile_commands.json": json.dumps([command])})
    before = set(root.rglob("*"))
    entry = CustomChecker((str(clangd()),), (".c", ".h"), ("compile_commands.json",))
    header, source = C_FILES
    async with open_checkers(root, languages={"c": entry}, checker_timeout=60) as checkers:
        for edits, held in [
            ({source: ("rate(1)", "rate(2)")}, []),
            ({source: ("rate(1)", "rat(1)")}, [f"{source}:3"]),
            ({header: ("int year", "void")}, [f"{source}:3"]),
            ({header: ("year", "age")}, []),
            ({"lib/include/new.h": "int rate(int);\n", source: ("tax.h", "new.h")}, []),
            ({header: None}, [f"{source}:1", f"{source}:3"]),
        ]:
            assert held_at(await judge(Gate(checkers), root, edits), root) == held, edits
    assert set(root.rglob("*")) == before
