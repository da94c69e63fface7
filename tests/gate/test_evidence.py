"""Precedent, the environment and near misses, each beside the mistake that it must not excuse."""

import pytest
import pytest_asyncio

from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from tests.support.gate import commit_all, held_at, judge, places
from tests.support.packages import install
from tests.support.projects import open_checkers, python_project, typescript_project, write_files

pytestmark = pytest.mark.asyncio(loop_scope="module")

MODELS = """\
from django.db import models


class Stamped(models.Model):
    created = models.DateTimeField()


class Order(Stamped):
    paid = models.BooleanField()


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    quantity = models.IntegerField()
"""
FORMS = """\
from pydantic import BaseModel


class Plain(BaseModel):
    token: str


class Filled(BaseModel):
    def __init__(self, prefix: str, **values: object) -> None: ...
"""
SEALED = """\
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(slots=True)
class Slotted:
    size: int


class Pair(NamedTuple):
    size: int
"""
FILES = {
    "shop/sealed.py": SEALED,
    "greet.py": 'print(_("Welcome"))\n',
    "shop/__init__.py": "",
    "shop/models.py": MODELS,
    "shop/forms.py": FORMS,
    "shop/cart.py": "class Cart:\n    size = 1\n\n    def subtotal(self):\n        return 1\n",
    "shop/old.py": "print(nowhere)\n",
    "shop/boot.py": "import builtins\nbuiltins.LOG = print\n",
    "pytest.toml": '[pytest]\npythonpath = ["backend"]\n',
    "backend/stock.py": "COUNT = 1\n",
}
ORDER = "from shop.models import Line, Order\n"
QUERY = "from django.db.models import F, Q\n"
CART = "from shop.cart import Cart\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = commit_all(python_project(tmp_path_factory.mktemp("shop"), FILES))
    install(root, ["django", "lxml", "protobuf", "pydantic"])
    return write_files(root, {"shop/draft.py": "print(uncommitted)\n"})


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def gate(root):
    async with open_checkers(root, checker_timeout=120) as checkers:
        yield Gate(checkers)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('print(_("Bye"))', "print(uncommitted)"),
        ('a: "Later" = 1  # noqa: F821', "a = Later  # noqa: F821"),
        (
            "import sys\nif sys.version_info < (3, 99):\n    import exceptiongroup",
            "import sys\nif sys.argv:\n    import exceptiongroup",
        ),
        (f"{ORDER}Order.RelatedObjectDoesNotExist", f"{ORDER}Order.WasNeverMade"),
        ("import lxml.etree", "import lxml.ftree"),
        ("from lxml import objectify", "from lxml import subjectify"),
        (
            "from google.protobuf.duration_pb2 import Duration",
            "from google.protobuf.duration_pb2 import Interval",
        ),
        (
            'import sys\nsys.path.append("shop")\nimport cart',
            'import sys\nsys.path.append("shop")\nimport basket',
        ),
        (
            'from shop.forms import Plain\nPlain(token="")',
            "from shop.forms import Plain\nPlain()",
        ),
        (
            'from shop.forms import Filled\nclass A(Filled):\n    b: int\nA("")',
            "from shop.forms import Filled\nFilled()",
        ),
        ("def f(cart):\n    return cart.weight", "def f(cart):\n    return cart.subtottal()"),
        ("def f(text):\n    return text.partition", "def f(cart):\n    return cart.sbutotal"),
        (f"{ORDER}Order.objects.filter(created__year=1)", f"{ORDER}Order.objects.filter(payed=1)"),
        (f"{ORDER}Order.objects.filter(lines__pk=1)", f"{ORDER}Order.objects.get(quantity=1)"),
        (f'{ORDER}Line.objects.order_by("-order_id", "?")', f'{ORDER}Line.objects.values("paid")'),
        (
            f'{ORDER}Order.objects.annotate(n=len("")).order_by("n")',
            f'{ORDER}Order.objects.all().order_by("-n")',
        ),
        (
            f"{ORDER}Line.objects.get(order__paid__in=[])",
            f"{ORDER}Line.objects.get(order__payed=1)",
        ),
        (f"{ORDER}Line.objects.aget(order__in=[])", f"{ORDER}Line.objects.aget(paid=1)"),
        (
            f'{ORDER}{QUERY}Line.objects.values(n=F("quantity")).order_by("n")',
            f'{ORDER}{QUERY}Line.objects.update(quantity=F("amount") + 1)',
        ),
        (
            f"{ORDER}{QUERY}Line.objects.filter(Q(order__in=Order.objects.filter(Q(paid=1))))",
            f"{ORDER}{QUERY}Line.objects.filter(Q(quantity=1) | ~Q(paid=1))",
        ),
        (
            "from shop.models import Line as Order\nOrder.objects.get(quantity=1)",
            "from shop import models\nmodels.Order.objects.get(quantity=1)",
        ),
        (
            'def run(apps):\n    Line = apps.get_model("shop.Line")\n    Line.objects.get(old=1)',
            f"{ORDER}def run(apps):\n    Line.objects.get(old=1)",
        ),
        (
            f"{CART}c = Cart()\nc.coupon = 1\nprint(c.coupon)",
            f"{CART}c, d = Cart(), Cart()\nc.coupon = 1\nprint(d.coupon)",
        ),
        (f"{CART}c = Cart()\nc.tag = 1\nc.tag += 1", "c = list[int]()\nc.tag = 1\nc.tag += 1"),
        (f"{CART}c = Cart()\nc.kind = 1\nc.kind", f"{CART}c = Cart()\nc.szie = 1\nc.szie"),
        (
            f"{CART}c = Cart()\nc.coupon = 1  # Kept.\nprint(c.coupon)",
            f"{CART}c = Cart()\n# c.coupon = 1\nprint(c.coupon)",
        ),
        *(
            (
                f"{CART}c = Cart()\nc.tag = 1\nc.tag",
                f"from shop.sealed import *\nc = {it}(1)\nc.tag = 1\nc.tag",
            )
            for it in ("Slotted", "Pair")
        ),
        ("LOG(1)", "LOGS(1)"),
        ('import gettext\ngettext.install("a")\nngettext("", "", 1)', 'ngettext("", "", 1)'),
        ("from stock import COUNT", "from stock import TOTAL"),
        (
            "try:\n    # Quicker.\n    from orjson import (\n        dumps,\n    )\n"
            "    import uvloop\nexcept ImportError:\n    pass",
            "try:\n    import json\nexcept ImportError:\n    import uvloop",
        ),
        (
            "try:\n    unicode\nexcept NameError:\n    pass",
            "try:\n    unicode\nexcept KeyError:\n    pass",
        ),
        (
            "def test(self):\n    with self.assertRaises(TypeError):\n        len()",
            "def test(self):\n    with self.assertRaises(KeyError):\n        len()",
        ),
    ],
)
async def test_the_right_code_passes_and_its_wrong_twin_is_held(gate, root, right, wrong):
    assert held_at(await judge(gate, root, {"new.py": right + "\n"}), root) == []
    assert held_at(await judge(gate, root, {"new.py": wrong + "\n"}), root)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("use.py", "print(helper(1))"),
        ("use.py", "path = 1\nprint(math.pi, Path(path))"),
        ("use.py", f"{CART}Cart().discount()"),
        ("use.py", "from shop.cart import checkout"),
        ("use.py", "from shop.billing import charge"),
        ("shop/use.py", "from .billing import charge"),
        ("test_billing.py", "from billing import charge"),
        ("test_invoices.py", "from invoice import Invoice"),
        ("test_cart.py", f"{CART}Cart().subtotal(tax=1)"),
        ("test_cart.py", f"{CART}Cart().subtotal(1)"),
        ("use.py", f"{ORDER}Line.objects.filter(discount=1)"),
    ],
)
async def test_a_step_may_name_what_is_yet_to_be_written(gate, root, name, text):
    step = await judge(gate, root, {name: text + "\n"}, Stage.BEFORE_STEP)
    assert not step.verdict.held
    assert step.debts
    assert held_at(await judge(gate, root, {name: text + "\n"}), root) == places(step.debts, root)


@pytest.mark.parametrize(
    "text",
    [
        "total = 1\nprint(totla)",
        f"{CART}Cart().sub_total()",
        "from shop.cart import Carts",
        "from shop.modles import Order",
        "import json\njson.parse('')",
        "from django.db import magic",
        "import invented_package",
        f"{ORDER}Line.objects.filter(quantty=1)",
        f"{CART}Cart().subtotal(tax=1)",
    ],
)
async def test_a_step_is_refused_for_a_typo_or_an_invented_library(gate, root, text):
    assert held_at(await judge(gate, root, {"use.py": text + "\n"}, Stage.BEFORE_STEP), root)


async def test_a_step_in_typescript(tmp_path):
    source = "export class Cart { total = 1 }\nexport const api = { get() {} };\n"
    root = typescript_project(tmp_path, {"cart.ts": source}, paths={"@shop/*": ["./*"]})
    cart = 'import { api, Cart } from "./cart";\n'
    expected = {
        'export { charge } from "./billing";': False,
        'export { charge } from "@shop/billing";': False,
        'export { checkout } from "./cart";': False,
        'import * as cart from "./cart";\ncart.checkout();': False,
        f"{cart}api.remove();": False,
        f"{cart}const a: Cart = {{ total: 1, size: 1 }};": False,
        f"{cart}const a: Cart = {{ totla: 1 }};": True,
        f"{cart}new Cart().discount();": False,
        f"{cart}new Cart().totla;": True,
        'export { Cart } from "./carts";': True,
        'export { x } from "invented";': True,
        '"".shout();': True,
    }
    async with open_checkers(root) as checkers:
        for text, is_held in expected.items():
            report = await judge(Gate(checkers), root, {"use.ts": text}, Stage.BEFORE_STEP)
            assert (report.verdict.held, bool(report.debts)) == (is_held, not is_held), text


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a = 1  # type: ignore\n", []),
        ("def f(a: str | None):\n    return a.upper()  # type: ignore\n", []),
        ("a = 1  # type: ignore\n\nb = unheard_of  # type: ignore\n", ["new.py:3"]),
        ("from typing import no_type_check\n@no_type_check\ndef f():\n    len()\n", ["new.py:2"]),
    ],
)
async def test_a_suppression_needs_a_person_only_if_it_hides_what_counts(gate, root, text, lines):
    report = await judge(gate, root, {"new.py": text})
    assert held_at(report, root) == lines
    assert report.needs_approval == bool(lines)


async def test_silencing_an_old_error_needs_a_person(gate, root):
    edit = {"shop/old.py": "print(nowhere)  # type: ignore\n"}
    assert (await judge(gate, root, edit)).needs_approval


async def test_adding_a_field_touches_its_class_and_not_the_line_above(gate, root):
    report = await judge(gate, root, {"shop/cart.py": ("size = 1\n", "size = 1\n    kind = 2\n")})
    assert [each.name for each in report.probes[0].contracts] == ["Cart"]


@pytest.mark.parametrize("requirement", ["fees", "-e ../old"])
async def test_a_sibling_with_a_setup_script_is_followed(tmp_path, requirement):
    files = {
        "old/setup.py": "setup(name='fees')\n",
        "old/fees.py": "def fee(): ...\n",
        "app/setup.py": "",
        "app/requirements.txt": requirement,
        "app/use.py": "from fees import fee\n",
    }
    async with open_checkers(write_files(tmp_path, files)) as checkers:
        report = await judge(Gate(checkers), tmp_path, {"old/fees.py": None})
    assert held_at(report, tmp_path) == ["app/use.py:1"]


async def test_a_tsconfig_whose_base_is_not_generated_yet_is_partly_checked(tmp_path):
    root = write_files(tmp_path, {"tsconfig.json": '{"extends": "./.nuxt/tsconfig.json"}'})
    async with open_checkers(root) as checkers:
        gate = Gate(checkers)
        report = await judge(gate, root, {"a.ts": 'import "#app";\nexport const a = useFetch();'})
        assert (report.verdict.status, list(report.files.values())) == ("PASS", ["partial"])
        assert held_at(await judge(gate, root, {"a.ts": 'export * from "./gone";'}), root)


async def test_a_member_that_the_change_declares_in_a_table_is_not_invented(tmp_path):
    element = "export class Tool extends HTMLElement {\n%s  send() { return this.csrfToken; }\n}\n"
    table = "  static properties = {\n    csrfToken: { type: String },\n  };\n"
    async with open_checkers(tmp_path) as checkers:
        gate = Gate(checkers)
        assert not held_at(await judge(gate, tmp_path, {"a.js": element % table}), tmp_path)
        assert held_at(await judge(gate, tmp_path, {"a.js": element % ""}), tmp_path)


@pytest.mark.parametrize(
    ("name", "given", "other", "read"),
    [
        (
            "a.py",
            "class Cart:\n    def __init__(self):\n        self.goods = []\n",
            "class Invoice:\n    rows = 1\n",
            "    def count(self):\n        return self.goods\n",
        ),
        (
            "a.js",
            "export class Cart {\n  constructor() { this.goods = []; }\n}\n",
            "export class Invoice {\n  rows = 1;\n}\n",
            "  count() {\n    return this.goods;\n  }\n",
        ),
    ],
)
async def test_a_member_of_the_class_next_door_is_invented(tmp_path, name, given, other, read):
    write_files(tmp_path, {name: given + other})
    end = "}\n" if name == "a.js" else ""
    async with open_checkers(tmp_path) as checkers:
        edit = {name: given + other.removesuffix(end) + read + end}
        assert held_at(await judge(Gate(checkers), tmp_path, edit), tmp_path) == [f"{name}:7"]


async def test_what_plain_javascript_may_find_when_it_runs(tmp_path):
    files = {"page.js": "function shared() {}\n", "own.js": "function own() {}\nexports.a = own;\n"}
    twins = {
        "shared();": "own();",
        'if (typeof define === "function") define([]);': "define([]);",
        'try { require("fsevents"); } catch {}': 'try { require("./gone"); } catch {}',
    }
    async with open_checkers(write_files(tmp_path, files)) as checkers:
        gate = Gate(checkers)
        for right, wrong in twins.items():
            assert not held_at(await judge(gate, tmp_path, {"a.js": right}), tmp_path), right
            assert held_at(await judge(gate, tmp_path, {"a.js": wrong}), tmp_path), wrong


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("/**\n * @param {Stream} body\n */\nexports.send = (body) => body;\n", []),
        ("exports.send = (/** @type {Stream} */ body) => body;\n", []),
        ("/**\n * @param {{\n *   body: Stream\n * }} to\n */\nexports.send = (to) => to;\n", []),
        ("exports.send = /** @type {any} */ (Stream);\n", ["a.js:1"]),
        ("// @ts-check\nexports.send = (/** @type {Stream} */ body) => body;\n", ["a.js:2"]),
        ('if (exports) /[/*]/.test("");\nexports.size = Stream.size;\n', ["a.js:2"]),
        ("exports.size = 2\n  * Stream.size;\n", ["a.js:2"]),
    ],
)
async def test_plain_javascript_may_keep_a_lost_name_in_comments(tmp_path, use, expected):
    write_files(tmp_path, {"a.js": f"class Stream {{ static size = 1; }}\n{use}"})
    async with open_checkers(tmp_path) as checkers:
        assert held_at(await judge(Gate(checkers), tmp_path, {"a.js": use}), tmp_path) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("shop", []), *((name, ["test.js:1"]) for name in ("shoq", "shop/gone", "shop/invented"))],
)
async def test_a_package_may_import_its_own_build_that_is_yet_to_come(tmp_path, name, expected):
    exports = '{".": {"import": "./dist/shop.mjs"}, "./gone": "./src/gone.js"}'
    manifest = f'{{"name": "shop", "exports": {exports}}}'
    write_files(tmp_path, {"package.json": manifest, "src/shop.js": ""})
    async with open_checkers(tmp_path) as checkers:
        report = await judge(Gate(checkers), tmp_path, {"test.js": f'import("{name}");\n'})
    assert held_at(report, tmp_path) == expected


async def test_a_file_that_is_full_of_one_error_may_gain_another(tmp_path):
    files = {"index.ts": 'export * from "./dist";\n', "use.ts": 'export { a, b, c } from ".";\n'}
    root = typescript_project(tmp_path, files | {"one.ts": 'export { a } from ".";\n'})
    async with open_checkers(root) as checkers:
        gate = Gate(checkers)
        assert not held_at(await judge(gate, root, {"use.ts": ("c }", "c, d }")}), root)
        assert held_at(await judge(gate, root, {"one.ts": ("a }", "a, d }")}), root)


async def test_tests_that_the_tsconfig_leaves_out_break_by_names_and_not_by_types(tmp_path):
    files = {
        "tsconfig.json": '{"include": ["src"]}',
        "package.json": '{"devDependencies": {"jest": "30"}}',
        "src/a.ts": "export function parse(text: string) {}\n",
        "a.test.ts": 'import { parse } from "./src/a";\nparse("");\n',
    }
    root = write_files(tmp_path, files)
    async with open_checkers(root) as checkers:
        gate = Gate(checkers)
        assert not held_at(await judge(gate, root, {"src/a.ts": ("string", "number")}), root)
        assert held_at(await judge(gate, root, {"src/a.ts": ("parse", "read")}), root)
        brought = {"b.test.ts": 'export { test } from "@jest/globals";\n'}
        assert not held_at(await judge(gate, root, brought), root)


async def test_a_source_folder_that_moves_away_is_no_build_to_come(tmp_path):
    manifest = '{"name": "shop", "type": "module", "exports": "./src/index.js"}'
    use = 'import { price } from "shop";\n'
    files = {"package.json": manifest, "src/index.js": "export const price = 1;\n", "test.js": use}
    root = commit_all(write_files(tmp_path, files))
    (root / "src").rename(root / "lib")
    source = files["src/index.js"]
    move = FileChange(root / "lib/index.js", source, source, root / "src/index.js")
    async with open_checkers(root) as checkers:
        assert held_at(await Gate(checkers).judge([move], Stage.FINISHED), root) == ["test.js:1"]
