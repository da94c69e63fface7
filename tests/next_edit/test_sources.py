"""Each source of next edits, against the real checkers."""

import pytest

from ai_lsp.languages.installation import install_checkers
from tests.support.next_edits import check
from tests.support.projects import open_checkers, python_project, typescript_project

PYTHON = {
    "a function, through a package that exports it": {
        "shop/__init__.py": 'from .cart import ⟨total¦price⟩\n\n__all__ = ["⟨total¦price⟩"]\n',
        "shop/cart.py": "def «total¦price»(items):\n    return sum(items)\n",
        "till.py": "import shop\nfrom shop import ⟨total¦price⟩ as t\n\n"
        'print(shop.⟨total¦price⟩([1]), t([2]), "total")  # total\n',
        "other.py": "def total():\n    return 0\n\n\nprint(total())\n",
    },
    "a class that is exported through a star": {
        "shop/__init__.py": 'from .cart import *\n\n__all__ = ["⟨Cart¦Basket⟩"]\n',
        "shop/cart.py": "class «Cart¦Basket»: ...\n",
        "till.py": "from shop import *\n\n⟨Cart¦Basket⟩()\n",
    },
    "a method, with its override and an untyped use": {
        "a.py": "class Cart:\n    def «add_up¦total»(self):\n        return 1\n",
        "b.py": "from a import Cart\n\n\nclass Big(Cart):\n    def ⟨add_up¦total⟩(self):\n"
        "        return super().⟨add_up¦total⟩()\n\n\n"
        "def show(cart):\n    return cart.⟨add_up¦total⟩() + Big().⟨add_up¦total⟩()\n",
    },
    "an attribute, but not its namesake": {
        "a.py": "class Cart:\n    def __init__(self):\n        self.«size¦count» = 0\n\n\n"
        "class Box:\n    size = 1\n\n\nprint(Cart().⟨size¦count⟩, Box().size)\n",
    },
    "a keyword, and the parameter in the body": {
        "a.py": "def f(x, «pct¦percent»=0):\n    return x - ⟨pct¦percent⟩\n",
        "b.py": "from a import f\n\npct = 1\nf(1, ⟨pct¦percent⟩=pct)\nf(1, pct)\n",
    },
    "a local, and none in another function": {
        "a.py": "def f():\n    «n¦count» = 0\n    ⟨n¦count⟩ += 1\n    return ⟨n¦count⟩\n\n\n"
        "def g():\n    n = 0\n    return n\n",
    },
    "no rename where the old name is kept": {
        "a.py": "def «old¦new»():\n    return 1\n«¦\n\nold = new\n»",
        "b.py": "from a import old\n\nold()\n",
    },
    "no rename of a variable that also gets another value": {
        "a.py": "import os\n\n\ndef f():\n    «home = os.path.abspath('~')¦size = len(os.sep)»\n"
        "    return home\n",
    },
    "no repair learnt from names that give way to a longer list": {
        "a.py": "from os.path import «dirname¦abspath, basename»\n\nprint(dirname('a'))\n",
    },
    "a change in two strings stays in their file": {
        "a.py": "A = 'the «old¦new» shop'\nB = 1\nC = 'the «old¦new» shop'\nD = 1\n"
        "E = 'the ⟨old¦new⟩ shop'\n",
        "b.py": "F = 'the old shop'\n",
    },
    "no rename from a changed use": {
        "a.py": "def old():\n    return 1\n\n\n«old¦unknown»()\nold()\n",
    },
    "a module that moves to another package": {
        "shop/__init__.py": "",
        "shop/rates.py": "RATE = 2\n",
        "shop/money/__init__.py": "",
        "shop/«tax¦money/vat».py": "from ⟨.¦..⟩rates import RATE\n\n\ndef due(): ...\n",
        "shop/cart.py": "from .⟨tax¦money.vat⟩ import due\n"
        "from . import rates⟨, tax¦\nfrom .money import vat⟩\n\n⟨tax¦vat⟩.due()\n",
        "till.py": "import shop.⟨tax¦money.vat⟩\nfrom shop⟨¦.money⟩ import ⟨tax¦vat⟩ as t\n\n"
        "shop.⟨tax¦money.vat⟩.due()\n",
    },
    "a removed parameter": {
        "a.py": "def f(a, «b, ¦»c=0):\n    return a\n",
        "b.py": "from a import f\n\nf(1⟨, 2¦⟩)\nf(1, ⟨b=2, ¦⟩c=3)\nf(f(1⟨, 2¦⟩), ⟨4, ¦⟩5)\n"
        "f(\n    1,  # one\n⟨    2,  # two\n¦⟩    3,\n)\n",
    },
    "reordered parameters of one type, in a constructor": {
        "a.py": "class P:\n    def __init__(self, «x: int, y: int¦y: int, x: int»): ...\n",
        "b.py": "from a import P\n\n\nclass Q(P):\n    pass\n\n\n"
        "P(⟨1, 2¦2, 1⟩)\nQ(⟨3, 4¦4, 3⟩)\nP(⟨¦x=⟩5, y=6)\nP(y=1, x=2)\nP(«7, 8¦8, 7»)\n",
    },
    "a new parameter, with each caller's own argument": {
        "a.py": "class Order:\n    total = 1\n    currency = ''\n\n\n"
        "def show(amount«¦, currency», wide=False):\n    return amount\n",
        "b.py": "from a import Order, show\n\n\ndef f(order: Order):\n"
        "    show(order.total«¦, order.currency»)\n\n\n"
        "def g(cart: Order):\n    show(cart.total, ⟨¦cart.currency, ⟩True)\n\n\n"
        "def h(currency):\n    show(3⟨¦, currency⟩)\n\n\ndef unknown():\n    show(4)\n",
    },
    "no guess at a new argument": {
        "a.py": "def f(a«¦, b»):\n    return a\n\n\nb = 1\nf(1)\n",
    },
    "a repair that is no argument": {
        "a.py": "class C:\n«    @property\n¦»    def size(self) -> int:\n        return 1\n",
        "b.py": "from a import C\n\n\ndef f(c: C, d: C):\n    print(c.size«¦()» + 1)\n"
        "    return 2 * d.size⟨¦()⟩\n",
    },
    "a function that becomes asynchronous": {
        "a.py": "«¦async »def load() -> str:\n    return ''\n\n\n"
        "async def f():\n    return ⟨¦(await ⟩load()⟨¦)⟩.upper()\n",
    },
    "a change made twice": {
        "a.py": "from typing import Optional\n\na: «Optional[int]¦int | None»\n"
        "b: «Optional[str]¦str | None»\nc: ⟨Optional[list[int]]¦list[int] | None⟩\n",
    },
    "an argument added twice": {
        "a.py": "zip([1], [2]«¦, strict=True»)\nzip('a', 'b'«¦, strict=True»)\nprint(1, 2)\n",
        "b.py": "zip(\n    [1],\n    [2],\n    [3],\n⟨¦    strict=True,\n⟩)\n",
    },
    "nothing for a change made once": {"a.py": "print(«1¦2»)\nprint(1)\n"},
    "no repeat that would add an error": {
        "a.py": "import math\n\nprint(«round¦math.floor»(1.5))\nprint(«round¦math.floor»(2.5))\n",
        "b.py": "print(round(3.5))\n",
    },
    "the import that the workspace uses": {
        "a.py": "from zipfile import Path\n\nprint(Path)\n",
        "b.py": "⟨¦from zipfile import Path\n⟩x = 1\n«¦print(Path)\n»",
    },
    "no import that was just removed": {"a.py": "«import json\n¦»x = 1\nprint(json.dumps(x))\n"},
    "a missing await": {
        "a.py": "async def load() -> str:\n    return ''\n\n\nasync def f():\n"
        "    «pass¦text = »⟨¦await ⟩«¦load()\n    return text.upper()»\n",
    },
    "nothing for half-typed code": {
        "a.py": "def «total(items):¦price(items,»\n    return 1\n",
        "b.py": "from a import total\n",
    },
    "an old error that the break has hidden": {
        "a.py": "def «f¦g»(a):\n    return a\n",
        "b.py": "from a import ⟨f¦g⟩\r\n\r\nprint('😀', ⟨f¦g⟩(1, 2))",
    },
}

TYPESCRIPT = {
    "a function, through a file that exports it again": {
        "a.ts": "export function «total¦price»() { return 1; }\n",
        "index.ts": 'export { ⟨total¦price⟩ } from "./a";\n',
        "b.ts": 'import { ⟨total¦price⟩ } from "./index";\n'
        "export const o = { total⟨¦: price⟩, n: ⟨total¦price⟩() };\no.total();\n",
    },
    "a property": {
        "a.ts": "export interface Cart { «size¦count»: number }\n",
        "b.ts": 'import type { Cart } from "./a";\nconst size = 1;\n'
        "const cart: Cart = { ⟨¦count: ⟩size };\nexport const n = cart.⟨size¦count⟩;\n",
    },
    "a moved module": {
        "rates.ts": "export const rate = 2;\n",
        "«tax¦money/vat».ts": 'import { rate } from "⟨.¦..⟩/rates";\nexport const due = rate;\n',
        "b.ts": 'export * from "./⟨tax¦money/vat⟩.js";\n',
        "c.ts": 'export * from "./«tax¦money/vat»";\n',
    },
    "a parameter removed from an arrow function": {
        "a.ts": "export const f = («a: string, ¦»b: number) => b;\n",
        "b.ts": 'import { f } from "./a";\nf(⟨"x", ¦⟩1);\n',
    },
    "a constructor's new parameter": {
        "a.ts": "export class P { constructor(x: number«¦, unit: string») {} }\n",
        "b.ts": 'import { P } from "./a";\nnew P(1«¦, "cm"»);\nnew P(2⟨¦, "cm"⟩);\n'
        'class Q extends P { constructor() { super(3⟨¦, "cm"⟩); } }\n',
    },
    "arguments gathered into an object": {
        "a.ts": "export function f(«x: number, y: number¦at: { x: number; y: number }») {}\n",
        "b.ts": 'import { f } from "./a";\nconst a = 1, b = 2;\n'
        "f(«a, b¦{ x: a, y: b }»);\nf(⟨b + 1, 7¦{ x: b + 1, y: 7 }⟩);\n",
    },
    "a missing import and a missing await": {
        "a.ts": 'export const one = 1;\nexport async function load() { return ""; }\n',
        "b.ts": 'import { load⟨¦, one⟩ } from "./a";\n«¦export const n = one;\n»'
        "export async function f() { return ⟨¦(await ⟩load()⟨¦)⟩«¦.length»; }\n",
    },
}


@pytest.mark.parametrize("title", PYTHON)
async def test_python(tmp_path, title):
    async with open_checkers(python_project(tmp_path)) as checkers:
        await check(checkers, tmp_path, PYTHON[title])


@pytest.mark.parametrize("title", TYPESCRIPT)
async def test_typescript(tmp_path, title):
    await install_checkers()
    async with open_checkers(typescript_project(tmp_path)) as checkers:
        await check(checkers, tmp_path, TYPESCRIPT[title])
