import pytest

from ai_lsp.agents.intent import CursorWindowIntentAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.intent import Extent
from tests.support.cursors import context_at

PYTHON = [
    ("$0", "block", "block"),
    ("def cube(n):\n$0\n", "block", "block"),
    ("def cube(n):\n\t$0\n", "block", "block"),
    ("def cube(n):$0", "block", "block"),
    ("def cube(\n    n,\n):$0", "block", "block"),
    ("BOARD = [\n    $0\n]", "block", "block"),
    ("sizes = {'a':$0", "inline", "line"),
    ("if ready:$0 go()", "inline", "line"),
    ("    $0return 1", "inline", "line"),
    ("total = $0", "inline", "line"),
    ("total = 1.$0", "inline", "line"),
    ("total = wid$0", "symbol", "line"),
    ("合計 = 幅$0", "symbol", "line"),
    ("print('🎉'.$0)", "symbol", "line"),
    ("print(os.pa$0)", "symbol", "line"),
    ("@$0", "symbol", "line"),
    ("print($0)", "argument", "line"),
    ("min(low, hi$0)", "argument", "line"),
    ("print(')', $0)", "argument", "line"),
    ("connect(\n    host,\n    $0\n)", "argument", "block"),
    ("area = ($0)", "inline", "line"),
    ("if($0)", "inline", "line"),
    ("# wait for the $0", "comment", "line"),
    ("x = 1  # it's:$0", "comment", "line"),
    ("import os  # $0", "comment", "line"),
    ("tag = '# $0'", "string", "line"),
    ("print('one\\n$0two')", "string", "line"),
    ("label = '住所$0任意'", "string", "line"),
    ("label = f'{user.$0}'", "symbol", "line"),
    ('QUERY = """\nfrom $0\n"""', "string", "line"),
    ('"""$0', "docstring", "block"),
    ("# Licence text.\n" * 50 + '"""$0', "docstring", "block"),
    ('def f():\n    """$0"""', "docstring", "line"),
    ('def f():  # why\n    r"""Sum.\n\n    $0\n    """', "docstring", "block"),
    ('def f():\n    """Sum."""\n    $0', "block", "block"),
    ("import $0", "import", "line"),
    ("from os import (\n    path,\n    $0\n)", "import", "line"),
    ("import os\n$0", "block", "block"),
    ("important = $0", "inline", "line"),
]
OTHERS = [
    ("typescript", "function f() {$0\n}", "block", "block"),
    ("typescript", "function f() {$0}", "inline", "line"),
    ("typescript", "rows.forEach((row) => {\n  $0\n});", "block", "block"),
    ("typescript", "/**\n * $0\n */", "docstring", "block"),
    ("typescript", "/* $0 */", "comment", "line"),
    ("typescript", "const url = 'http://$0'", "string", "line"),
    ("typescript", "const text = `${user?.$0}`", "symbol", "line"),
    ("typescript", "import { $0 } from 'a'", "import", "line"),
    ("typescript", "import {\n  a,\n} from './$0'", "import", "line"),
    ("typescript", "export const a = $0", "inline", "line"),
    ("typescript", "new Map<string, number>($0)", "argument", "line"),
    ("javascript", "const fs = require('$0')", "import", "line"),
    ("typescriptreact", "const a = <Link $0>Help</Link>", "argument", "line"),
    ("typescriptreact", "const a = <p>It's $0</p>", "inline", "line"),
    ("go", 'import (\n\t"$0"\n)', "import", "line"),
    ("rust", "/// $0", "docstring", "line"),
    ("rust", "fn f<'a>(a: &'a str) { String::$0 }", "symbol", "line"),
    ("c", "#include <$0", "import", "line"),
    ("json", '{\n  "limits": $0\n}', "inline", "line"),
    ("lua", "print($0)", "argument", "line"),
]


def intent_at(fixture, language="python"):
    return CursorWindowIntentAgent().analyze(context_at(fixture, language))


@pytest.mark.parametrize(
    ("language", "fixture", "kind", "extent"), [("python", *row) for row in PYTHON] + OTHERS
)
def test_the_cursor_decides_kind_and_extent(language, fixture, kind, extent):
    intent = intent_at(fixture, language)
    assert (intent.type, intent.extent) == (kind, extent)


@pytest.mark.parametrize(
    "fixture", ["max(read$0ings)", "max_$0size", "x = 10$024", "# the ser$0ver", "'🎉 ве$0чер'"]
)
def test_a_finished_word_is_left_alone_with_a_reason(fixture):
    intent = intent_at(fixture)
    assert intent.extent is Extent.NOTHING
    assert "inside a word" in intent.reason


def test_a_prefix_may_hold_several_lines():
    context = CompletionContext(prefix="def f():\n    # why\n    ", suffix="")
    assert CursorWindowIntentAgent().analyze(context) == intent_at(f"{context.prefix}$0")
