"""ty and Pyright pass the same tests."""

import asyncio

import pytest
import pytest_asyncio

from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from ai_lsp.settings.schema import Settings
from tests.support.gate import held_at, judge, places
from tests.support.projects import open_checkers, python_project, write_files

pytestmark = pytest.mark.asyncio(loop_scope="module")

CART = '''\
class Cart:
    def total(self, tax: int) -> int:
        return tax


def price(item: str) -> int:
    """What it costs."""
    return len(item)


def double() -> int:
    return price("a") * 2
'''
OLD = "def broken() -> int:\n    return nowhere\n\n\ndef sound() -> int:\n    return 1\n"
FILES = {
    "shop/__init__.py": "from .cart import price as cost\n",
    "shop/cart.py": CART,
    "shop/big.py": "from shop.cart import Cart\n\n\nclass Big(Cart): ...\n\n\nshared = Big()\n",
    "shop/all.py": "from .big import *\n",
    "by_reexport.py": "from shop import cost\n\ncost('a')\n",
    "by_inference.py": "from shop.all import shared\n\nshared.total(1)\n",
    "by_module.py": "import shop.cart\n\nshop.cart.double()\n",
    "shop/hub.py": "from shop import rates as table\n",
    "shop/rates.py": "VAT = 1\n",
    "by_hub.py": "from shop.hub import table\n\ntable.VAT\n",
    "old.py": OLD,
    "windows.py": OLD.replace("\n", "\r\n"),
    "renamed.py": "class Box: ...\n\n\nBox().weight\n",
}
STRICT = Settings(policy="strict")


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=["ty", "pyright"])
async def shop(request, tmp_path_factory):
    root = python_project(tmp_path_factory.mktemp("shop"), FILES)
    async with open_checkers(root, python_checker=request.param, checker_timeout=120) as checkers:
        yield Gate(checkers), root


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"shop/cart.py": ("len(item)", "len(item) + 1")}, []),
        ({"shop/cart.py": ("len(item)", "len(itme)")}, ["shop/cart.py:8"]),
        (
            {"shop/cart.py": ("item: str", "item: str, n: int")},
            ["by_reexport.py:3", "shop/cart.py:12"],
        ),
        ({"shop/cart.py": ("def total", "def sum")}, ["by_inference.py:3"]),
        ({"shop/cart.py": ("def double", "def twice")}, ["by_module.py:3"]),
        ({"shop/rates.py": ("VAT", "TAX")}, ["by_hub.py:3"]),
        ({"shop/big.py": ("Big(Cart)", "Big")}, ["by_inference.py:3"]),
        ({"shop/__init__.py": ""}, ["by_reexport.py:1"]),
        ({"shop/all.py": None}, ["by_inference.py:1"]),
        ({"shop/cart.py": ("double", "twice"), "by_module.py": ("double", "twice")}, []),
        ({"new.py": "def f() -> int:\n    return 1\n", "use.py": "from new import f\nf()\n"}, []),
        (
            {"new.py": "def f() -> int:\n    return 1\n", "use.py": "from new import g\n"},
            ["use.py:1"],
        ),
    ],
)
async def test_a_finished_change_answers_for_its_dependents(shop, edits, expected):
    gate, root = shop
    assert held_at(await judge(gate, root, edits), root) == expected


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"old.py": "# A note.\n\n" + OLD}, []),
        ({"old.py": "\n\n".join(reversed(OLD.split("\n\n\n"))) + "\n"}, []),
        ({"old.py": OLD.replace("\n", "\r\n")}, []),
        ({"windows.py": "import os\n" + OLD}, []),
        ({"old.py": "", "shop/cart.py": CART + OLD}, []),
        ({"renamed.py": ("Box", "Crate")}, []),
        ({"old.py": ("    return nowhere", "    return 1\n    return nowhere")}, []),
        ({"old.py": ("return 1", "return 1\n    print(unheard_of)")}, ["old.py:7"]),
        ({"old.py": ("nowhere", "elsewhere")}, ["old.py:2"]),
    ],
)
async def test_an_old_error_is_not_new_and_excuses_no_other(shop, edits, expected):
    gate, root = shop
    assert held_at(await judge(gate, root, edits), root) == expected


async def test_a_line_that_did_not_check_before_is_not_broken_by_one_more_doubt(tmp_path):
    use = "from plan import plan\ndef f(options: dict[str, float]):\n    plan(**options)\n"
    files = {"plan.py": "def plan(a: int = 0, b: str = ''): ...\n", "use.py": use}
    async with open_checkers(python_project(tmp_path, files)) as checkers:
        report = await judge(Gate(checkers), tmp_path, {"plan.py": ("''", "'', c: bytes = b''")})
    assert (held_at(report, tmp_path), places(report.notes, tmp_path)) == ([], ["use.py:3"])


async def test_old_findings_are_not_remembered_past_a_change_on_disk(tmp_path):
    files = {"rates.py": "", "use.py": "from rates import VAT\n"}
    async with open_checkers(python_project(tmp_path, files)) as checkers:
        gate = Gate(checkers)
        assert held_at(await judge(gate, tmp_path, {"rates.py": None}), tmp_path) == ["use.py:1"]
        write_files(tmp_path, {"rates.py": "VAT = 1\n"})
        assert held_at(await judge(gate, tmp_path, {"rates.py": ""}), tmp_path) == ["use.py:1"]


async def test_a_change_that_mends_the_settings_is_judged_by_them(tmp_path):
    async with open_checkers(python_project(tmp_path, {"ty.toml": "[rules"})) as checkers:
        for code, expected in (("x = 1\n", []), ("x = nope\n", ["a.py:1"])):
            report = await judge(Gate(checkers), tmp_path, {"ty.toml": "[rules]", "a.py": code})
            assert held_at(report, tmp_path) == expected


async def test_a_renamed_file_keeps_its_old_errors_and_breaks_its_importers(shop):
    gate, root = shop

    async def move(old, new):
        change = FileChange(root / new, FILES[old], FILES[old], moved_from=root / old)
        return held_at(await gate.judge([change], Stage.FINISHED), root)

    assert await move("old.py", "older.py") == []
    assert await move("shop/big.py", "shop/large.py") == ["by_inference.py:1", "shop/all.py:1"]


async def test_a_doubtful_error_that_a_mended_name_reveals_does_not_count(shop):
    gate, root = shop
    before = "debit.alters_data = True\n"
    change = FileChange(root / "old.py", before, "def debit(): ...\n" + before)
    report = await gate.judge([change], Stage.FINISHED)
    assert (held_at(report, root), places(report.notes, root)) == ([], ["old.py:2"])


async def test_deleting_an_old_error_excuses_nothing_that_breaks(shop):
    gate, root = shop
    head, tail = "class A(dict):\n", "    def b(self): return self.values2\n"
    before = f"{head}    def values2(self): return self.gone\n{tail}# values2\n"
    change = FileChange(root / "old.py", before, f"{head}{tail}# values2\n")
    assert held_at(await gate.judge([change], Stage.FINISHED), root) == ["old.py:2"]


@pytest.mark.parametrize("old", ["self, a: int", "\n        self, a: int\n    "])
async def test_a_new_parameter_that_breaks_an_override(shop, old):
    gate, root = shop
    base = "class A:\n    def f(self, a: int) -> None: ...\nclass B(A):\n"
    before, after = (
        f"{base}    def f({parameters}) -> None: ...\n"
        for parameters in (old, "\n        self, b: str, a: int\n    ")
    )
    report = await gate.judge([FileChange(root / "old.py", before, after)], Stage.FINISHED)
    assert held_at(report, root) == ["old.py:4"]


async def test_a_line_has_one_syntax_error_in_the_wording(shop):
    gate, root = shop
    report = await judge(gate, root, {"new.py": "<<<<<<< HEAD\n"})
    assert describe(report, root).count("1 | <<<<<<< HEAD") == 1


async def test_a_step_owes_what_it_breaks_elsewhere(shop):
    gate, root = shop
    report = await judge(
        gate, root, {"shop/cart.py": ("item: str", "item: str, n: int")}, Stage.STEP
    )
    assert report.verdict.status == "PASS"
    assert places(report.debts, root) == ["by_reexport.py:3", "shop/cart.py:12"]


@pytest.mark.parametrize("fault", ["len(itme)", "len(item"])
async def test_a_step_is_held_for_its_own_errors(shop, fault):
    gate, root = shop
    report = await judge(gate, root, {"shop/cart.py": ("len(item)", fault)}, Stage.STEP)
    assert held_at(report, root)


async def test_strict_takes_only_steps_that_reduce_errors_and_finishes_clean(shop):
    gate, root = shop
    twice = OLD + "also_nowhere\n"

    async def status(after, stage):
        report = await gate.judge([FileChange(root / "old.py", twice, after)], stage, STRICT)
        return report.verdict.status

    assert await status(twice + "# A note.\n", Stage.STEP) == "HOLD"
    assert await status(OLD, Stage.STEP) == "PASS"
    assert await status(OLD, Stage.FINISHED) == "HOLD"
    assert await status(OLD.replace("nowhere", "2"), Stage.FINISHED) == "PASS"


async def test_max_errors_allows_errors_but_no_broken_syntax(shop):
    gate, root = shop
    lenient = Settings(max_errors=9)
    for fault, is_held in (("len(itme)", False), ("len(item))", True)):
        report = await judge(gate, root, {"shop/cart.py": ("len(item)", fault)}, settings=lenient)
        assert report.verdict.held == is_held


async def test_more_than_five_new_warnings_are_held(shop):
    gate, root = shop
    for number, is_held in ((5, False), (6, True)):
        # ty warns of the deprecated call, and Pyright of the unused value.
        warned = "from datetime import datetime\n" + "datetime.utcnow() == 1\n" * number
        report = await judge(gate, root, {"warned.py": warned})
        assert (report.criterion.warnings, report.verdict.held) == (number, is_held)


async def test_the_probes_come_with_the_verdict(shop):
    gate, root = shop
    report = await judge(gate, root, {"shop/cart.py": ("return tax", "return tax + 1")})
    ((contract,),) = (probes.contracts for probes in report.probes)
    assert [symbol.name for symbol in report.probes[0].outline] == ["Cart", "price", "double"]
    assert contract.name == "Cart.total"
    assert "tax: int" in contract.hover
    assert "used at by_inference.py:3" in describe(report, root)


async def test_a_file_as_it_is_has_all_its_findings_counted(shop):
    gate, root = shop
    assert held_at(await gate.judge_file(root / "old.py"), root) == ["old.py:2"]
    assert held_at(await gate.judge_file(root / "shop/cart.py"), root) == []


async def test_overlapping_and_cancelled_calls_leave_no_trace(shop):
    gate, root = shop
    breaking, harmless = {"shop/cart.py": ("def total", "def sum")}, {"by_inference.py": ("1", "2")}
    cancelled = asyncio.create_task(judge(gate, root, breaking))
    await asyncio.sleep(0.005)
    cancelled.cancel()
    reports = await asyncio.gather(*(judge(gate, root, e) for e in (breaking, harmless) * 2))
    assert [report.verdict.held for report in reports] == [True, False] * 2
    assert (root / "shop/cart.py").read_text() == CART
