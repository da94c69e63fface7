import json

import pytest

from ai_lsp.changes.difference import Difference
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.guards import objections
from tests.support.gate import changes_to
from tests.support.projects import write_files


def codes(root, before, after):
    write_files(root, {"src/main.py": "", "src/main.ts": "", **before})
    files = [(Difference(change), FileKind.CHECKED) for change in changes_to(root, after)]
    return {finding.code for finding in objections(files, root)}


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "x = f()\n", "x = f()  # type: ignore\n"),
        ("a.py", "x = f()\n", "x = f()  # noqa #ty:ignore[a]\n"),
        ("a.py", "é = '😀'\n", "é = '😀'  # pyright: ignore\n"),
        ("a.py", "x = 1\n", "# pyright: reportCallIssue=false\nx = 1\n"),
        ("a.py", "x = f()  # ty: ignore[a]\n", "x = f()  # ty: ignore[a, b]\n"),
        ("a.py", "x = f()  # type: ignore\n", "# type: ignore\nx = f()\n"),
        ("a.py", "x = f()  # type: ignore\n", "x = f()\nimport nowhere  # type: ignore\n"),
        ("a.py", '"""\nx = f()  # type: ignore\ny = 1\n"""\n', "x = f()  # type: ignore\ny = 1\n"),
        ("a.py", "def f(): ...\n", "@typing.no_type_check\ndef f(): ...\n"),
        ("a.py", "", "from typing import no_type_check as fine\n"),
        ("a.ts", "f();\n", "// @ts-nocheck\nf();\n"),
        ("a.js", "f();\n", "/* @ts-ignore */\nf();\n"),
        ("a.tsx", "<a>\n</a>;\n", "<a>\n{/* @ts-expect-error why */}\n</a>;\n"),
    ],
)
def test_an_added_suppression(tmp_path, name, before, after):
    assert codes(tmp_path, {name: before}, {name: after}) == {"suppression"}


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "", 'x = "# type: ignore"\n"""\n# ty: ignore\n@no_type_check\n"""\n'),
        ("a.py", "", "# pyright: strict\n# We ignore the type.\n"),
        ("a.py", "x = f()  # type: ignore\ny = 1\n", "y = 1\nif y:\n    x = f()  # type: ignore\n"),
        ("a.py", "total = f(1)  # type: ignore\n", "total = f(1, 2)  # type: ignore[arg-type]\n"),
        ("a.ts", "", "const a = `\n// @ts-ignore\n`;\n// Never use @ts-ignore.\n"),
        ("a.ts", "// @ts-ignore\nf();\n", "g();\n// @ts-expect-error\nf();\n"),
    ],
)
def test_no_added_suppression(tmp_path, name, before, after):
    assert codes(tmp_path, {name: before}, {name: after}) == set()


def test_a_suppression_moves_with_its_code_to_another_file(tmp_path):
    line = "x = f()  # type: ignore\n"
    assert codes(tmp_path, {"a.py": line}, {"a.py": "", "b.py": line}) == set()


def tsconfig(options=None, **rest):
    return json.dumps({"compilerOptions": {"strict": True, **(options or {})}, **rest})


TY = '[project]\nname = "a"\n[tool.ty.rules]\nx = "error"\n'
PYRIGHT = '[tool.pyright]\ntypeCheckingMode = "strict"\n'


@pytest.mark.parametrize(
    ("name", "before", "after", "is_loosened"),
    [
        ("ai-lsp.toml", 'policy = "strict"', "", True),
        ("ai-lsp.toml", None, "max_errors = 3", True),
        ("ai-lsp.toml", 'exclude = ["a"]', None, True),
        ("ai-lsp.toml", "", '# Why.\npolicy = "strict"\nmax_warnings = 0\nexclude = ["a"]', False),
        ("tsconfig.json", tsconfig(), tsconfig({"strict": False}), True),
        ("tsconfig.json", tsconfig(), tsconfig({"strictNullChecks": False}), True),
        ("tsconfig.json", tsconfig(), tsconfig({"noCheck": True}), True),
        ("tsconfig.json", tsconfig(), tsconfig(exclude=["src/main.ts"]), True),
        ("tsconfig.json", tsconfig(include=["src"]), tsconfig(include=["src/a"]), True),
        ("tsconfig.json", tsconfig(), None, True),
        ("tsconfig.json", tsconfig(), tsconfig({"outDir": "o"}, exclude=["dist"]), False),
        ("tsconfig.json", tsconfig(include=["src"]), tsconfig(include=["./src/**/*", "b"]), False),
        ("tsconfig.json", "{}", tsconfig({"noUnusedLocals": True}), False),
        ("tsconfig.build.json", None, tsconfig(exclude=["tests"]), False),
        ("pyproject.toml", TY, TY.replace("error", "warn"), True),
        ("pyproject.toml", TY, TY + '[tool.ty.src]\nexclude = ["src"]\n', True),
        ("pyproject.toml", TY, TY + '[[tool.ty.overrides]]\nrules = { y = "ignore" }\n', True),
        ("pyproject.toml", TY, "", True),
        ("pyproject.toml", TY, TY.replace('"a"', '"b"') + 'y = "error"\n', False),
        ("pyproject.toml", PYRIGHT, PYRIGHT.replace("strict", "basic"), True),
        ("pyproject.toml", PYRIGHT, PYRIGHT + 'pythonVersion = "3.12"\n', False),
        ("pyrightconfig.json", "{}", '{"reportCallIssue": false}', True),
        ("pyrightconfig.json", None, '{"ignore": ["src"]}', True),
        ("ty.toml", None, '[rules]\nall = "ignore"\n', True),
    ],
)
def test_settings(tmp_path, name, before, after, is_loosened):
    found = codes(tmp_path, {} if before is None else {name: before}, {name: after})
    assert found == ({"loosened-settings"} if is_loosened else set())


def test_settings_are_compared_as_they_take_effect(tmp_path):
    before = {"tsconfig.json": tsconfig(), "pyproject.toml": TY}
    shared = {"tsconfig.json": '{"extends": "./base.json"}', "base.json": tsconfig()}
    loose = tsconfig({"strict": False})
    assert not codes(tmp_path, before, shared)
    assert not codes(tmp_path, before, {"new/tsconfig.json": loose, "new/a.ts": ""})
    assert codes(tmp_path, before, {"src/tsconfig.json": loose})
    assert codes(tmp_path, before, {"ty.toml": ""})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("{}", "[]", {"broken-settings"}),
        ('[{"compilerOptions": {}}]', "[]", set()),
        ("{}", '{"extends": "./a\\u0000"}', set()),
    ],
)
def test_a_tsconfig_must_stay_an_object(tmp_path, old, new, expected):
    assert codes(tmp_path, {"tsconfig.json": old}, {"tsconfig.json": new}) == expected


def test_broken_settings_are_held(tmp_path):
    assert codes(tmp_path, {}, {"ai-lsp.toml": "policy = "}) == {"broken-settings"}
