from pathlib import Path

import pytest

from ai_lsp.agents.semantics import PrefixSemanticAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.semantics import Import, PrefixSemantics, Scope, ScopeKind
from tests.support.cursors import context_at


def report_at(fixture, language="python", path=None):
    return PrefixSemanticAgent().analyze(context_at(fixture, language, path))


def scopes_at(fixture, language="python"):
    return ", ".join(f"{each.kind} {each.name}" for each in report_at(fixture, language).scopes)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "x = ",
        "self.",
        "if size > ",
        "for a in ",
        "f(a, [1, {'k': ",
        "# note",
        "x = 'it",
        "try:",
    ],
)
def test_an_unfinished_python_line_keeps_its_scopes(line):
    fixture = f"class Cart:\n\tdef add(self, size):\n\t\t{line}$0"
    assert scopes_at(fixture) == "class Cart, function add"
    assert {"self", "size", "Cart"} <= set(report_at(fixture).names)


@pytest.mark.parametrize("language", ["typescript", "typescriptreact", "javascript"])
@pytest.mark.parametrize(
    "line",
    ["", "const ", "this.", "if (a && ", "f({ a: [", "return `${", "a ? ", "// note", "do {"],
)
def test_an_unfinished_script_line_keeps_its_scopes(language, line):
    fixture = f"class Cart {{\n  add(size) {{\n    {line}$0\n  }}\n}}"
    assert scopes_at(fixture, language) == "class Cart, function add"
    assert {"size", "Cart"} <= set(report_at(fixture, language).names)


@pytest.mark.parametrize(
    ("language", "fixture", "expected"),
    [
        ("python", "def f():\n    pass\n$0", ""),
        ("python", "class A:\n    def f(self):\n        pass\n\n    $0", "class A"),
        ("python", "def f():\n$0", "function f"),
        ("python", "def f(a, $0", "function f"),
        ("python", 'def f():\n    """One.\n\ndef g():\n$0', "function f"),
        ("python", "x = = 1\ndef f():\n    y = $0", "function f"),
        ("typescript", "function f() {}$0", ""),
        ("typescript", "function f(a: number, $0", "function f"),
        ("typescript", "namespace N { interface I { a: $0", "namespace N, class I"),
        ("typescript", "const f = async () => { xs.map((x) => $0", "function f, function "),
        ("javascript", "const f = a\n  ? (b) => {\n    c($0", "function "),
        ("typescriptreact", "function App() {\n  return <ul><li id={$0", "function App"),
        ("go", "package a\nfunc (c *Cart) Add() {\n\tif a {\n\t\tb := $0", "function Add"),
        ("rust", "mod m { impl<T> X for A<T> { fn f() { g($0", "namespace m, class A, function f"),
        ("java", "class A { void f() { int a = $0", "class A, function f"),
        ("c", "static int *f(int a) {\n  return $0", "function f"),
        ("cpp", "namespace n { int& A::f() { g($0", "namespace n, function A::f"),
    ],
)
def test_enclosing_scopes(language, fixture, expected):
    assert scopes_at(fixture, language) == expected


def test_a_scope_starts_at_its_decorator_and_counts_characters():
    above = "title = '🎉 住所'\n\nclass 箱:\n"
    assert report_at(f"{above}\t@property\n\tdef 幅(self):\n\t\treturn $0").scopes == (
        Scope(ScopeKind.CLASS, "箱", above.index("class")),
        Scope(ScopeKind.FUNCTION, "幅", len(above)),
    )


@pytest.mark.parametrize(
    ("language", "fixture", "nearest_first"),
    [
        ("python", "a = 1\ndef f(b, c: T = d, *e: T, **g):\n    h = $0\nz = 1", "g e c b f a"),
        ("python", "def f(hidden):\n    local = 1\nclass A:\n    member = 1\n$0", "A f"),
        ("python", "class A:\n    member = 1\n    def f(self):\n        $0", "self f A"),
        ("python", "class A:\n    member = 1\n    other = $0", "member A"),
        (
            "python",
            "for a, (b, *c) in z:\n    if (d := 1) > 0:\n        e = f = 1\n$0",
            "f e d c b a",
        ),
        ("python", "with z as a:\n    pass\ntry:\n    b.x = 1\nexcept E as c:\n    $0", "c a"),
        ("python", "match z:\n    case [a, P(x=b), K.V]:\n        $0", "b a"),
        ("python", "a = [gone for gone in z]\nb = [1 for c in z if $0", "c a"),
        ("python", "import os.path, numpy as np\nsorted(z, key=lambda a: wid$0", "a np os"),
        ("python", "def f(a, hal$0", "a f"),
        ("javascript", "const { a, z: b = y, ...c } = z, [d] = z;\n$0", "d c b a"),
        ("javascript", "for (const gone of z) { let hidden; }\nfor (const a of z) { $0", "a"),
        ("javascript", "for (let i = 0; ; ) { try {} catch (error) { $0", "error i"),
        ("javascript", "export const f = (a) => z.map(b => $0", "b a f"),
        ("typescript", "type A = 1; enum B {}\nexport function f<T>(a?: T) { $0", "a T f B A"),
        ("javascriptreact", "const A = ({ a }) => <p>{z ? (<b id={z.map((b) => $0", "b a A"),
        ("go", "package p\nfunc f(a, b int) {\n\tc := 1\n\t$0", "c b a f"),
        ("rust", "fn f(a: T) { let (b, c) = z; $0", "c b a f"),
    ],
)
def test_names_in_scope(language, fixture, nearest_first):
    assert report_at(fixture, language).names == tuple(nearest_first.split())


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("python", "import a.b, c as d", {"a.b": "a", "c": "d"}),
        ("python", "from ..a import (\n  b as c,  # why\n  d)", {"..a": "c d"}),
        ("python", "if T:\n    from a import *\n'import b'\n# import c", {"a": ""}),
        ("python", "def f():\n    import hidden", {}),
        ("typescript", "import a, { b as c, type D } from 'm';", {"m": "a c D"}),
        ("typescript", "import * as a from 'm';\nimport './s.css';", {"m": "a", "./s.css": ""}),
        ("typescript", "import a = require('m');", {"m": "a"}),
        ("javascript", "const { a, b: c } = require('m');", {"m": "a c"}),
        ("go", 'package p\nimport (\n\tf "fmt"\n\t"a/chi/v5"\n)', {"fmt": "f", "a/chi/v5": "chi"}),
        ("rust", "use a::b::{self, c as d};\nuse e::F;", {"a::b": "b d", "e": "F"}),
        ("java", "import java.util.List;\nimport a.*;", {"java.util": "List", "a": ""}),
        ("c", '#include <stdio.h>\n#include "a.h"', {"stdio.h": "", "a.h": ""}),
    ],
)
def test_imports(language, source, expected):
    imports = tuple(Import(module, tuple(names.split())) for module, names in expected.items())
    assert report_at(f"{source}\n$0", language).imports == imports


@pytest.mark.parametrize(
    ("language", "name", "source", "framework"),
    [
        ("python", "a.py", "from django.db import models", "Django"),
        ("python", "a.py", "from fastapi import FastAPI", "FastAPI"),
        ("python", "a.py", "import flask", "Flask"),
        ("python", "a.py", "import flask, pytest", "pytest"),
        ("python", "test_a.py", "", "pytest"),
        ("python", "test_a.py", "import unittest", None),
        ("python", "a.py", "import flasks, express\nfrom .django import a", None),
        ("javascript", "a.js", "const app = require('express')();", "Express"),
        ("typescript", "a.ts", "import { createRoot } from 'react-dom/client';", "React"),
        ("typescriptreact", "a.tsx", "", "React"),
        ("typescriptreact", "a.tsx", "import { For } from 'solid-js';", None),
    ],
)
def test_framework(language, name, source, framework):
    assert report_at(f"{source}\n$0", language, Path(name)).framework == framework


def test_a_long_file_keeps_its_imports_and_far_names():
    functions = "".join(f'def f{n}(a):\n    """A.\n\ntext = 1\n"""\n\n\n' for n in range(900))
    above = f"import flask\n\n{functions}"
    report = report_at(f"{above}def last(b):\n    $0")
    assert report.scopes == (Scope(ScopeKind.FUNCTION, "last", len(above)),)
    assert report.names == ("b", "last", *(f"f{n}" for n in reversed(range(900))), "flask")


@pytest.mark.parametrize(
    ("language", "header", "member", "last"),
    [
        ("python", "class A:\n", '  def f(a):\n    """🎉\n\n  B\n    """\n\n', "  def z(b):\n    "),
        ("python", "class A:\n", "  def f(a):\n    b = '''\ntext\n'''\n", "  def z(b):\n    "),
        ("typescript", "class A {\n", "  f(a) {\n    return '🎉';\n  }\n", "  z(b) {\n    "),
    ],
)
def test_a_long_class_keeps_its_scopes_and_their_offsets(language, header, member, last):
    above = header + member * 3000
    assert report_at(f"{above}{last}$0", language).scopes == (
        Scope(ScopeKind.CLASS, "A", 0),
        Scope(ScopeKind.FUNCTION, "z", len(above)),
    )


def test_a_prefix_may_hold_several_lines():
    context = CompletionContext(prefix="import os\ndef f(a):\n    ", suffix="")
    assert PrefixSemanticAgent().analyze(context).names == ("a", "f", "os")


@pytest.mark.parametrize(("language", "fixture"), [("python", "$0"), ("lua", "local a = $0")])
def test_an_empty_file_or_an_unknown_language_has_only_its_language(language, fixture):
    assert report_at(fixture, language) == PrefixSemantics(language)
