"""Each kind of misfit, in each language. A case is a language, a file, a reply and what is shown.

In the file, `$0` marks the cursor and `$1` the end of what the suggestion replaces.
"""

# ruff: noqa: E501

import pytest

from ai_lsp.domain.completion import Silence, Suggestion
from tests.support.cursors import context_at
from tests.support.fitting import fitted

PY, TS, TSX, JS = "python", "typescript", "typescriptreact", "javascript"
SAME = object()

PY_BODY = "def f(items):\n    $0\n"
PY_RETURN = "def f(items):\n    return $0\n"
TS_BODY = "function f(items: number[]) {\n  $0\n}\n"
TS_RETURN = "function f(items: number[]) {\n  return $0\n}\n"
GO_BODY = "package p\n\nfunc f(n int) int {\n\t$0\n}\n"
JAVA_BODY = "class A {\n    int f(int n) {\n        $0\n    }\n}\n"
RUST_BODY = "fn f(n: u32) -> u32 {\n    $0\n}\n"
C_BODY = "int f(int n) {\n    $0\n}\n"

PREFIX_ECHO = [
    (PY, "total = sum(pri$0\n", "prices)", "ces)"),
    (PY, "def f(self):\n    n = len(self.it$0\n", "self.items)", "ems)"),
    (PY, "def f(self):\n    n = self.$0\n", "self.items", "items"),
    (PY, "width = 1\nx = 2 * w$0\n", "width", "idth"),
    (PY, "x=$0\n", "x = 5", " 5"),
    (PY, "x = $0\n", "= 5", "5"),
    (PY, "import $0\n", "import json", "json"),
    (PY, "from os import $0\n", "import path", "path"),
    (PY, PY_RETURN, "return len(items)", "len(items)"),
    (PY, PY_RETURN, "def f(items):\n    return len(items)", "len(items)"),
    (PY, PY_RETURN, "def f(items):\n    count = 1\n    return count", None),
    (PY, PY_RETURN, "    return ", None),
    (PY, "a = 1\nb = 2\n$0\n", "b = 2\nc = 3", "c = 3"),
    (PY, "a = 1\nb = 2\n$0\n", "a = 1\nb = 2", None),
    (PY, "def f(a):$0\n", "def f(a):\n    return a", "\n    return a"),
    (PY, "# Returns the $0\n", "# Returns the sum.", "sum."),
    (PY, "print($0)\n", "print(1, 2)", "1, 2"),
    (PY, 'print("Hel$0")\n', 'print("Hello")', "lo"),
    (TS, "const name = user.$0\n", "user.name;", "name;"),
    (TS, "const name = user.$0\n", ".name;", "name;"),
    (TS, "const n = Math.floor($0);\n", "Math.floor(x / 2)", "x / 2"),
    (TS, TS_BODY, "function f(items: number[]) {\n  return 1;\n}", "return 1;"),
    (TS, "export const tot$0\n", "const total = 1;", "al = 1;"),
    ("go", GO_BODY, "func f(n int) int {\n\treturn n\n}", "return n"),
    ("go", "func f() {\n\tif err $0\n}\n", "\tif err != nil {\n\t\treturn\n\t}", "!= nil {\n\t\treturn\n\t}"),
    ("rust", "fn f() {\n    let mut v = $0\n}\n", "let mut v = Vec::new();", "Vec::new();"),
    ("java", "class A {\n    private final $0\n}\n", "private final int n = 1;", "int n = 1;"),
    ("c", "#include <std$0\n", "#include <stdio.h>", "io.h>"),
    ("json", '{\n  "name": $0\n}\n', '"name": "kiln"', '"kiln"'),
]  # fmt: skip

SUFFIX_ECHO = [
    (PY, "def f(a):\n    $0\n    return b\n", "b = a\n    b += 1\n    return b", "b = a\n    b += 1"),
    (PY, "def f(a):\n    $0\n    c = b\n    return c\n", "b = a\n    c = b\n    ret", "b = a"),
    (PY, "def f(a):\n    $0\n    c = b\n    return c\n", "b = a\n    c = b\n    return -c", "b = a"),
    (PY, "def f(a):\n    $0\n\n    c = b\n", "b = a\n    c=b", "b = a"),
    (PY, "def f(a):\n    $0\n    return a\n", "return a", None),
    (PY, "def f(a):\n    $0\n    print(a)\n", "print(a)", None),
    (PY, "def f(a):\n    $0\n    if a:\n        print(a)\n", "if a:\n        print(a)", None),
    (PY, "if $0:\n    go()\n", "ready:\n    go()", "ready"),
    (PY, "x = $0 if a else b\n", "1 if a else b", "1"),
    (PY, "x = [$0 for n in ns]\n", "n * 2 for n in ns]", "n * 2"),
    (PY, "x = $0  # in seconds\n", "30  # in seconds", "30"),
    (PY, "def f($0) -> int:\n    return a\n", "a: int) -> int:\n    return a", "a: int"),
    (PY, "for x in $0\n    print(x)\n", "items:\n    print(x)", "items:"),
    (TS, "const a = $0;\n", "1;", "1"),
    (TS, "const a = $0.length;\n", "items.length;", "items"),
    (TS, "const a = $0.length;\n", "items.length", "items"),
    (TS, "run(() => {\n  $0\n});\n", "go();\n});", "go();"),
    (TS, "const a = [\n  $0\n];\n", "1,\n  2,\n];", "1,\n  2,"),
    (TS, TS_BODY, "}", None),
    (TS, TS_BODY, "return 1; }", "return 1;"),
    (TSX, "const a = (\n  <ul>\n    $0\n  </ul>\n);\n", "<li>One</li>\n  </ul>\n);", "<li>One</li>"),
    ("java", JAVA_BODY, "return n;\n    }\n}", "return n;"),
    ("go", "func f() {\n\tfor $0 {\n\t}\n}\n", "i := range 3 {\n\t\tg(i)", "i := range 3"),
    ("json", '{\n  $0\n  "b": 2\n}\n', '"a": 1,\n  "b": 2\n}', '"a": 1,'),
    ("yaml", "a:\n  $0\n  c: 2\n", "b: 1\n  c: 2", "b: 1"),
]  # fmt: skip

CLOSER_BALANCE = [
    (PY, "x = f(g($0))\n", "a))", "a"),
    (PY, "x = f(g($0))\n", "a)", "a"),
    (PY, "x = f(g($0)$1)\n", "a), b", "a), b"),
    (PY, "x = f($0)$1\n", "a).strip()", "a).strip()"),
    (PY, "x = f($0)$1\n", "a)  # why", "a)  # why"),
    (PY, 'x = d["$0"]$1\n', 'key"] + 1', 'key"] + 1'),
    (PY, 'print(f"{$0}"$1)\n', 'n} left")', 'n} left"'),
    (PY, "def f($0)$1\n", "a, b):\n    return a", "a, b):"),
    (PY, "x = f($0)\n", "a)))", "a"),
    (PY, "x = $0\n", "f(a))", "f(a)"),
    (PY, "x = f($0)\n", ")", None),
    (PY, "for a in $0\n    go()\n", "f(b)):", "f(b):"),
    (PY, "A = (\n    $0\n    (3, 4),\n)\n", "(1, 2)),", "(1, 2),"),
    (PY, "x = $0\n", "f(a, b[0]])", "f(a, b[0])"),
    (TS, "if (!keys.has($0)$1\n  go();\n}\n", "key))) {", "key)) {"),
    (TS, "f({ a: 'b$0' })$1\n", "c', d: 1 }))", "c', d: 1 })"),
    (PY, "x = $0\n", 'f(a, "unfinis', None),
    (PY, "x = $0\n", "f(a, g(b", None),
    (PY, PY_BODY, "a = 1\n    b = max(a,", "a = 1"),
    (PY, PY_BODY, "a = 1\n    b = a +", "a = 1"),
    (PY, PY_BODY, "a = 1\n    for item in items:", "a = 1"),
    (PY, PY_BODY, 'a = 1\n    b = """Some\n    te', "a = 1"),
    (TS, "const a = `${$0}$1`;\n", "n} left`;", "n} left"),
    (TS, "import { $0 } from './a';\n", "b, c } from './a';", "b, c"),
    (TS, "if ($0)$1\n", "ready) {\n  go();\n}", "ready) {"),
    (TS, "const a: Array<$0> = [];\n", "string>", "string"),
    (TS, "const a = $0\n", "f(b));", "f(b);"),
    (TS, "f({ $0 });\n", "a: 1 });", "a: 1"),
    (TS, TS_BODY, "let n = 0;\n  for (const i of items) {\n    n += i;\n    if (n >", "let n = 0;"),
    (TS, TS_BODY, "for (const i of items) {\n    log(i);\n    lo", None),
    (TSX, "const a = <b onClick={$0}>Go</b>;\n", "() => go()}>", "() => go()"),
    (TSX, "const a = <b>$0</b>;\n", "It's here</b>;", "It's here"),
    ("rust", "fn f() {\n    let v = vec![$0];\n}\n", "1, 2];", "1, 2"),
    ("cpp", "void f() {\n    v.push_back({$0});\n}\n", "1, 2});", "1, 2"),
    ("json", '{"a": [$0]}\n', "1, 2]}", "1, 2"),
]  # fmt: skip

MID_LINE = [
    (PY, "f($0, high)\n", "low, limit)", "low"),
    (PY, "f($0, high)\n", "low,", "low"),
    (PY, "x = $0 + 1\n", "a\ny = 2", "a"),
    (PY, "x = $0 + 1\n", "\ny = 2", None),
    (PY, "x = $0 + 1\n", "a  # the start", "a"),
    (PY, "x = f($0)\n", "a  # the start", "a"),
    (PY, 'x = "Dear $0, hello"\n', 'Ann"\nprint(x)', "Ann"),
    (TS, "const a = $0 * 2;\n", "b + 1;\nconst c = 3;", "b + 1"),
    (TS, "const a = $0 && b;\n", "c;", "c"),
    (TS, "if ($0) {\n  go();\n}\n", "a > 1) return;", "a > 1"),
    (TS, "if ($0 && b) {\n  go();\n}\n", "a > 1) {\n  stop();", "a > 1"),
    (TS, "f($0, 100);\n", "() => {\n  go();\n}", None),
    ("go", "func f() {\n\tg($0, 2)\n}\n", "h(1), 2)\n\tg(3, 4)", "h(1)"),
    ("java", "class A { int n = $0; }\n", "1;\n int m = 2;", "1"),
]  # fmt: skip

BLOCK_END = [
    (PY, PY_BODY, "a = 1\n\n    return a\n\n\ndef g():\n    pass", "a = 1\n\n    return a"),
    (PY, PY_BODY, "return 1\n\n# Usage\nprint(f([]))", "return 1"),
    (PY, PY_BODY, "return 1\nprint(f([]))", "return 1"),
    (PY, PY_RETURN, "1\n\n\ndef g():\n    pass", "1"),
    (PY, "if a:\n    $0\nelse:\n    b()\n", "c()\nelse:\n    d()", "c()"),
    (PY, "try:\n    $0\nexcept A:\n    b()\n", "c()\nexcept B:\n    d()", "c()"),
    (PY, "try:\n    $0\n", "c()\nexcept B:\n    d()\ne()", "c()\nexcept B:\n    d()"),
    (PY, "def f(a):$0\n", "\n    return a\n\ndef g():\n    pass", "\n    return a"),
    (PY, "def f($0\n", "a):\n    return a\n\n\nprint(f(1))", "a):\n    return a"),
    (PY, "def f(a):\n    $0\n    return b\n", "b = a\n    return b + 1", "b = a"),
    (PY, "A = [\n    $0\n]\n", "1,\n]\nB = [\n    2,", "1,"),
    (PY, "$0\n", "def f():\n    pass\n\n\ndef g():\n    pass", "def f():\n    pass"),
    (PY, 'def f():\n    """$0\n    """\n', 'Does it.\n    """\n    return 1', "Does it."),
    (TS, TS_RETURN, "1;\n}\n\nfunction g() {\n  return 2;", "1;"),
    (TS, "function f() {\n  $0\n", "go();\n}\n\nfunction g() {}", "go();\n}"),
    (TS, "function f() {$0\n}\n", "\n  go();\n}\n\nfunction g() {", "\n  go();"),
    (TS, "class A {\n  f() {\n    $0\n  }\n}\n", "go();\n  }\n\n  g() {\n    stop();", "go();"),
    (TS, "if (a) {\n  $0\n} else {\n  b();\n}\n", "c();\n} else if (d) {\n  e();", "c();"),
    (TS, "switch (a) {\n  case 1:\n    $0\n  case 2:\n    b();\n}\n", "c();\n    break;\n  case 3:\n    d();", "c();\n    break;"),
    ("rust", RUST_BODY, "n + 1\n}\n\n#[test]\nfn t() {\n    f(1);", "n + 1"),
    ("c", C_BODY, "return n;\n}\n\nint main(void) {\n    return 0;\n}", "return n;"),
    ("java", JAVA_BODY, "return n;\n    }\n\n    int g() {\n        return 0;", "return n;"),
    ("json", '{\n  "a": {\n    $0\n  }\n}\n', '"b": 1\n  },\n  "c": {\n    "d": 2', '"b": 1'),
]  # fmt: skip

CHAT_WRAPPER = [
    (PY, PY_RETURN, "`len(items)`", "len(items)"),
    (PY, PY_RETURN, "```len(items)```", "len(items)"),
    (PY, PY_RETURN, "```py\nlen(items)", "len(items)"),
    (PY, PY_RETURN, "```python\nlen(items)```", "len(items)"),
    (PY, PY_RETURN, "~~~\nlen(items)\n~~~", "len(items)"),
    (PY, PY_RETURN, "<COMPLETION>len(items)</COMPLETION>", "len(items)"),
    (PY, PY_RETURN, "Here is the completion:\nlen(items)", "len(items)"),
    (PY, PY_RETURN, "Use this:\n```\n1\n```\nOr:\n```\n2\n```", "1"),
    (PY, PY_RETURN, "好的，代码如下：\n```python\n1\n```", "1"),
    (PY, PY_RETURN, "The function is already complete.", None),
    (PY, PY_RETURN, "```python\n```", None),
    (PY, PY_BODY, "return 1\n\nThis returns the number one.", "return 1"),
    (PY, PY_BODY, "```python\nn = 1\nprint(n)\n```", "n = 1\n    print(n)"),
    (PY, PY_BODY, "```python\nfor i in items:\n    print(i)\n```", "for i in items:\n        print(i)"),
    (PY, PY_BODY, "```python\n    n = 1\n    return n\n```", "n = 1\n    return n"),
    (PY, "import os\n\n\ndef f(a):\n    b = a\n    return $0\n", "```python\ndef f(a):\n    b = a\n    return b\n```", "b"),
    (PY, "import os\n# Note.\ndef f(a):\n    return $0\n", "```python\nimport os\n\ndef f(a):\n    return a\n```", "a"),
    (PY, "# Waits for $0\n", "```python\nthe server\n```", "the server"),
    (PY, "print($0)\n", "Sure!\n\n```python\nprint(1)\n```\nDone.", "1"),
    (TS, TS_BODY, "```ts\nif (a) {\n  b();\n}\n```", "if (a) {\n    b();\n  }"),
    (TS, TS_BODY, "```ts\nconst a = 1;\nreturn a;\n```", "const a = 1;\n  return a;"),
    (TS, TS_BODY, "return 1;\n```\n**Explanation:** it is one.", "return 1;"),
    (TS, TS_BODY, "I can't help with that without more context", None),
    ("go", GO_BODY, "Certainly! Try this.\r\n```go\r\nreturn n\r\n```\r\n", "return n"),
    ("cpp", C_BODY, "```c++\nreturn n;\n```", "return n;"),
    ("yaml", "a: $0\n", "```yaml\n1\n```", "1"),
]  # fmt: skip

SPECIAL_TOKEN = [
    (PY, PY_RETURN, "1<|endoftext|>def g(): pass", "1"),
    (PY, PY_RETURN, "1 <EOT>", "1"),
    (PY, PY_RETURN, "1</s>", "1"),
    (PY, PY_RETURN, "1<|im_e", "1"),
    (PY, PY_RETURN, "1<file_sep>a.py", "1"),
    (PY, PY_RETURN, "<|fim_middle|>1<|fim_pad|>", "1"),
    (PY, PY_RETURN, "<|im_start|>assistant\n1<|im_end|>", "1"),
    (PY, PY_RETURN, "<|endoftext|>", None),
    (PY, PY_RETURN, "<think>\nLet me see, it's", None),
    (PY, PY_RETURN, "We need one, don't we.\n</think>\n\n1", "1"),
    (PY, PY_RETURN, "<thinking>```\n2\n```</thinking>\n```python\n1\n```", "1"),
    (PY, PY_RETURN, "<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>1<|return|>", "1"),
    (PY, 'x = "$0"\n', "hello<|endoftext|>", "hello"),
    (PY, "# Waits $0\n", "here<|endoftext|>", "here"),
    (TS, TS_BODY, "go();<end_of_turn>\n", "go();"),
    ("java", JAVA_BODY, "return n;<｜fim▁hole｜>", "return n;"),
]  # fmt: skip

WHITESPACE = [
    (PY, PY_RETURN, " 1", "1"),
    (PY, PY_RETURN, "1  \n\n", "1"),
    (PY, PY_RETURN, " \n\t", None),
    (PY, PY_BODY, "\n    return 1", "return 1"),
    (PY, PY_BODY, "    a = 1\n    return a", "a = 1\n    return a"),
    (PY, PY_BODY, "if a:\n\t\treturn 1\n\treturn 2", "if a:\n        return 1\n    return 2"),
    (PY, PY_BODY, "if a:\n    return 1\nreturn 2", "if a:\n        return 1\n    return 2"),
    (PY, "def f(a):\n    if a:\n    $0\n", "    return 1", "    return 1"),
    (PY, "def f(a):\n    if a:\n    $0\n", "        return 1", "    return 1"),
    (PY, "def f(a):\n    for b in a:\n        g(b)\n    $0\n", "    return a", "return a"),
    (PY, "def f(a):\n$0\n", "    \n    b = a\n    return b", "\n    b = a\n    return b"),
    (PY, "def f(a):\n$0\n", "return a", "    return a"),
    (PY, "def f(a):\n\tb = a\n$0\n", "    return b", "\treturn b"),
    (PY, "def f(a):\n  $0\n", "if a:\n      return 1\n  return 2", "if a:\n    return 1\n  return 2"),
    (TS, TS_BODY, "  return 1;", "return 1;"),
    (TS, TS_BODY, "\treturn 1;", "return 1;"),
    (TS, TS_BODY, "if (a) {\n\t\tb();\n\t}", "if (a) {\n    b();\n  }"),
    (TS, TS_BODY, "    if (a) {\n        b();\n    }", "if (a) {\n    b();\n  }"),
    ("go", GO_BODY, "if n > 0 {\n        return 1\n    }\n    return 0", "if n > 0 {\n\t\treturn 1\n\t}\n\treturn 0"),
    ("go", GO_BODY, "if n > 0 {\n    return 1\n  }\n  return 0", "if n > 0 {\n\t\treturn 1\n\t}\n\treturn 0"),
    ("go", GO_BODY, "s := `a\n    b`\n    return len(s)", "s := `a\n    b`\n\treturn len(s)"),
]  # fmt: skip

REPETITION = [
    (PY, PY_BODY, "a = 1\n    " + "print(a)\n    " * 9, "a = 1\n    print(a)"),
    (PY, PY_BODY, "if a:\n        b()\n    " * 5 + "if", "if a:\n        b()"),
    (PY, PY_BODY, "# Check the items.\n    " * 9, "# Check the items."),
    (PY, PY_RETURN, "items" + ".strip()" * 20 + ".str", None),
    (PY, PY_RETURN, "1" + "0" * 300, None),
    (PY, "A = [\n    $0\n]\n", '"a",\n    ' * 40 + '"', '"a",'),
    (PY, PY_BODY, "".join(f"a{n} = items\n    " for n in range(40)) + "a4", "a0 = items"),
    (TS, "const a = {\n  $0\n};\n", "b: 1,\n  " * 6, "b: 1,"),
    (TS, 'const a = "$0";\n', "very " * 30, None),
    ("go", GO_BODY, "n++\n\tg(n)\n\th(n)\n\t" * 6, "n++\n\tg(n)\n\th(n)"),
]  # fmt: skip

UNICODE = [
    (PY, 'print("😀", $0)\n', "größe)", "größe"),
    (PY, "größe = 1\nx = grö$0\n", "größe + 1", "ße + 1"),
    (PY, 'x = f("「$0")\n', '引用」")', "引用」"),
    (PY, 'x = "$0"\n', "日本\ufffd", "日本"),
    (PY, "x = $0\n", '"a\u2028b"', SAME),
    (TS, 'f("👨‍👩‍👧", $0)$1\n', '"é");', '"é");'),
    ("rust", "fn f() {\n    g('é', $0);\n}\n", "'）');", "'）'"),
]  # fmt: skip

KEPT = [
    (PY, "x = f(g($0))\n", "h(i())"),
    (PY, "x = max($0)\n", "max(a, b), c"),
    (PY, "x = {$0}\n", '"a": {"b": 1}'),
    (PY, "x = f($0)\n", "(1, 2)"),
    (PY, "x = ($0\n", "(1, 2), 3)"),
    (PY, 'x = "$0"\n', 'say \\"hi\\"'),
    (PY, "x = f($0)\n", "f\"{a!r:>{w}} {{ {b['c']:#x}\""),
    (PY, "x = f($0)\n", "r'\\)'"),
    (PY, "x = $0\n", '"<|endoftext|>"'),
    (PY, 'x = "$0\n', '<think>"'),
    (PY, "x = $0\n", '"```python"'),
    (PY, "x = $0\n", '"""\n```sh\nls\n```\nThis lists the files.\n"""'),
    (PY, "x = $0\n", "None if a is None else b"),
    (PY, "x = $0\n", "table[PREFIX]"),
    (PY, "x = 1 $0\n", " # why"),
    (PY, "x = 1$0\n", "1"),
    (PY, "import datetime\nx = datetime.$0\n", "datetime.now()"),
    (PY, "x = node.next.$0\n", "next.value"),
    (PY, "x = f(a, $0\n", "a, b)"),
    (PY, "def _$0\n", "_init__(self):"),
    (PY, "# $0\n", "This is what the function returns."),
    (PY, "x = $0\n", "f("),
    (PY, "x = $0\n", "f(a,"),
    (PY, "x = $0\n    + b)\n", "(a"),
    (PY, PY_BODY, "if items:"),
    (PY, "class A:\n" + "    def f(self):\n        pass\n" * 200 + "$0\n    b = 1\n", "class B:"),
    (PY, "def f():\n    pass\n$0\n    1,\n]\n", "A = ["),
    (PY, PY_BODY, "print()\n    print()\n    print()"),
    (PY, "def f(r):\n    next(r)\n    $0\n", "next(r)"),
    (PY, "def f(a):\n    if a:\n        $0\n    return None\n", "return None"),
    (PY, "def f(a):\n    if a:\n        return None\n    $0\n", "return None"),
    (PY, "def f(a):\n    $0\n    return None\n", "if a:\n        return None"),
    (PY, "def f(a):\n    $0\n    pass\n", "return a"),
    (PY, "A = [\n    [0, 0],\n    $0\n    [0, 0],\n]\n", "[0, 0],"),
    (PY, "def f(a):\n    b = a\n  $0\n", "  return b"),
    (TS, "f($0);\n", "a / b, c / d"),
    (TS, "f($0);\n", "/[/)]\\)/.test(a)"),
    (TS, "const a = $0\n", "`b`"),
    (TS, "const a = $0\n", "`\n```js\nb\n`;".replace("```", "\\`\\`\\`")),
    (TS, "const a: Array<$0> = [];\n", "Set<string>"),
    (TS, "function f() {\n  if (a) {\n    b();\n  $0\n}\n", "}"),
    (TS, "function f() {\n  if (a) {\n    b();\n  $0\n}\n", "} else {\n    c();\n  }"),
    (TS, TS_BODY, "if (a) {"),
    (TS, TS_RETURN, "items\n    .map(g)\n    .filter(h);"),
    (TS, TS_BODY, "/* 1) it's */ go();"),
    (TS, "/**\n * $0\n */\n", "Here is what it does."),
    (TSX, "const a = (\n  <p>\n    $0\n  </p>\n);\n", "This is what you get :)"),
    (TSX, "const a = <p>$0</p>;\n", "<s>old</s> new"),
    (TSX, "const a = (\n  <div>\n    $0\n  </div>\n);\n", "<div>\n      It's\n    </div>"),
    (TSX, "const a = $0\n", "<T,>(b: T) => b;"),
    (JS, "f($0);\n", "a < b, c > d"),
    ("go", "func f() {\n\tg($0)\n}\n", "`)\\`, ')'"),
    ("rust", "fn f() {\n    g($0);\n}\n", 'r#")""#, b\'(\''),
    ("rust", RUST_BODY, "'outer: loop {\n        break 'outer;\n    }"),
    ("java", JAVA_BODY, 'String s = """\n  ) it\'s\n  """;'),
    ("c", C_BODY, "g();\n#ifdef A\n    h();\n#endif\n    return n;"),
    ("cpp", "void f() {\n    g($0);\n}\n", 'R"x()")x", 1\'000'),
    ("markdown", "Run:\n\n$0\n", "```sh\nls\n```"),
    ("markdown", "$0\n", "Here is how it works :)"),
    ("shellscript", "case $a in\n  $0\nesac\n", "b) echo ${#c} ;;"),
]  # fmt: skip

KINDS = {
    "prefix-echo": PREFIX_ECHO,
    "suffix-echo": SUFFIX_ECHO,
    "closer-balance": CLOSER_BALANCE,
    "mid-line": MID_LINE,
    "block-end": BLOCK_END,
    "chat-wrapper": CHAT_WRAPPER,
    "special-token": SPECIAL_TOKEN,
    "whitespace": WHITESPACE,
    "repetition": REPETITION,
    "unicode": UNICODE,
    "kept": [(*case, SAME) for case in KEPT],
}
CASES = {f"{kind}-{n}": case for kind, cases in KINDS.items() for n, case in enumerate(cases)}


@pytest.mark.parametrize(("language", "file", "reply", "shown"), CASES.values(), ids=CASES)
def test_reply_is_fitted(language, file, reply, shown):
    context = context_at(file.replace("$1", ""), language)
    replaces = max(0, file.partition("$0")[2].find("$1"))

    outcome = fitted(context, reply)

    if shown is None:
        assert isinstance(outcome, Silence)
    else:
        expected = Suggestion(reply if shown is SAME else shown, replaces)
        assert isinstance(outcome, Suggestion), outcome
        assert outcome.applied_to(context) == expected.applied_to(context)
