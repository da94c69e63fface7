from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.index.digest import digest


def definitions(name, text):
    found = digest(Path(name).absolute(), text)
    return found.tables["definitions"] if found else []


SIGNATURES = [
    ("a.py", "async def f(\n  a,  # why\n) -> int:  # note\n  b = 1", "async def f(a) -> int"),
    ("a.py", "class A(B):\n  x: int\n  @p\n  def f(s): ...", "class A(B)|x: int|def f(s)"),
    ("a.py", "try:\n  X = 1\nexcept E:\n  X = 2\na.b = 3", "X = 1|X = 2"),
    ("a.ts", "export const f = (a: A): B => { let x }", "const f = (a: A): B =>"),
    ("a.ts", "interface I { a: 1; f(): void }", "interface I|a: 1|f(): void"),
    ("a.js", "class A { f(x) {} }\nconst b = require('b')", "class A|f(x)"),
    ("a.go", "package a\nfunc (s S) F(a int) error { return nil }", "func (s S) F(a int) error"),
    ("a.rs", "impl S { pub fn f(&self) -> u8 { 1 } }", "pub fn f(&self) -> u8"),
    ("A.java", "class A { int f(int a) { return a; } }", "class A|int f(int a)"),
    ("a.cpp", "namespace n { int *A::f(int a) { return 0; } }", "int *A::f(int a)"),
]


@pytest.mark.parametrize(("name", "text", "signatures"), SIGNATURES)
def test_signatures(name, text, signatures):
    assert "|".join(row[1] for row in definitions(name, text)) == signatures


DJANGO, EXPRESS = "from django.urls import path\n", "const express = require('express')\n"
ROLES = [
    ("a.py", "class A(Mixin, models.Model): ...\nclass B: ...", {"A": "Django model"}),
    ("a.py", DJANGO + "class A(AbstractUser): ...\nclass F(ModelForm): ...", {"A": "Django model"}),
    ("a.py", DJANGO + "u = [path('a/', v)]\n# path('b/', v)", {"a/": "Django route"}),
    ("a.py", "u = [path('a/', v)]", {}),
    ("a.py", "import fastapi\n@app.get(\n  '/a',\n)\nasync def a(): ...", {"a": "FastAPI route"}),
    ("a.py", "import fastapi\nclass A(BaseModel): ...", {"A": "FastAPI model"}),
    ("a.py", "import pydantic\nclass A(BaseModel): ...", {"A": "FastAPI model"}),
    ("a.py", "import flask\n@bp.post('/a')\n@login\ndef a(): ...", {"a": "Flask route"}),
    ("a.py", "import flask\ndef make():\n  @app.get('/')\n  def a(): ...", {"a": "Flask route"}),
    ("a.py", "from app import app\n@app.route('/a')\ndef a(): ...", {"a": "Flask route"}),
    ("a.py", "class A(db.Model): ...", {"A": "Flask model"}),
    ("a.py", "import pytest, flask\n@pytest.fixture()\ndef a(): ...", {"a": "pytest fixture"}),
    ("a.py", "import flask\n@mock.patch('a.b')\ndef test(): ...", {}),
    ("a.tsx", "export default function App() {}\nfunction aid() {}", {"App": "React component"}),
    ("a.jsx", "const Row = () => <a/>\nconst MAX = 1", {"Row": "React component"}),
    ("a.tsx", "const Row = React.memo(() => <a/>)", {"Row": "React component"}),
    ("a.js", "import R from 'react'\nclass A extends React.Component {}", {"A": "React component"}),
    ("a.tsx", "export const useCart = () => 1", {"useCart": "React hook"}),
    ("a.ts", "function App() {}", {}),
    ("a.js", EXPRESS + "app.get('/a', (q, s) => {})\napp.get('env')", {"/a": "Express route"}),
    ("a.js", EXPRESS + "router.route('/a').get(f)", {"/a": "Express route"}),
    ("a.js", EXPRESS + "axios.post('/a', body)", {}),
]


@pytest.mark.parametrize(("name", "text", "roles"), ROLES)
def test_framework_roles(name, text, roles):
    assert {row[0]: row[2] for row in definitions(name, text) if row[2]} == roles


@given(st.sampled_from(SIGNATURES + ROLES), st.integers(0, 80), st.text(max_size=3))
def test_unfinished_code_gives_definitions_that_are_in_it(case, cut, typed):
    text = case[1][:cut] + typed
    assert all(row[0] in text for row in definitions(case[0], text))
