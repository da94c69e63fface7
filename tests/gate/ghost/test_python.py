"""ty and Pyright must give the same verdicts."""

import pytest
import pytest_asyncio

from ai_lsp.domain.verdicts import Status
from ai_lsp.languages.registry import syntax_for
from tests.support.ghost import assert_holds, assert_passes, verdict_on
from tests.support.projects import open_checkers, python_project, virtual_environment

pytestmark = pytest.mark.asyncio(loop_scope="module")

SHOP = """\
from dataclasses import dataclass


@dataclass
class Cart:
    items: list[int]

    def total(self, discount: int, tax: int = 0) -> int:
        return sum(self.items) - discount + tax


class Shape:
    def __init__(self):
        self.size = 0


class Circle(Shape):
    radius = 1


class Settings:
    def __init__(self, **values):
        for name, value in values.items():
            setattr(self, name, value)


def elsewhere(stack):
    Settings(colour="red")
    stack.push(stack.pop())
"""
HEAD = "import math\nfrom pathlib import Path\nfrom shop import *\n\n\n"
FUNCTION = HEAD + "def run(cart: Cart, text: str, shape: Shape, maybe: str | None) -> int:\n    "


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=["ty", "pyright"])
async def checkers(request, tmp_path_factory):
    declared = ["numpy>=2", "PyYAML", "scikit-learn", "present"]
    root = python_project(tmp_path_factory.mktemp("shop"), {"shop.py": SHOP}, declared)
    packages = {"present/__init__.py": "", "present-1.dist-info/METADATA": "Name: present"}
    virtual_environment(root / ".venv", packages)
    async with open_checkers(root, python_checker=request.param, checker_timeout=120) as checkers:
        yield checkers


@pytest.mark.parametrize(
    ("typed", "said", "naming"),
    [
        ("$0", "return cart.grand_total()", "grand_total"),
        ("cart.to$0", "tals(1)", "totals"),
        ("$0", "cart.push(1)", "push"),
        ("cart.items.$0", "push(1)", "push"),
        ("text.$0", "toUpperCase()", "toUpperCase"),
        ("Path(text).$0", "read_all()", "read_all"),
        ("math.$0", "tao", "tao"),
        ("shape.$0", "perimeter", "perimeter"),
        ("$0", "print(txet)", "txet"),
        ("print($0)", "txet", "txet"),
        ("print($0)", "cart.totl(", "totl"),
        ("$0", "if txet:", "txet"),
        ("$0", "sizes = [txet,", "txet"),
        ("$0", "print((txet", "txet"),
        ("print($0)", "txet +", "txet"),
        ("cart.total($0)", "1, vat=2", "vat"),
        ("$0", "cart.total()", "discount"),
        ("cart.total($0)", '"ten"', "int"),
        ("return $0", '"ten"', "int"),
        ("$0", "text()", "not callable"),
        ("$0", "import left_pad", "left_pad"),
        ("$0", "import present.invented", "present.invented"),
        ("$0", "from math import tao", "tao"),
        ("$0", "for item in cart.items:\n        print(item)\n        print(itme)", "itme"),
    ],
)
async def test_an_invention_is_held_and_named(checkers, typed, said, naming):
    await assert_holds(checkers, "app.py", f"{FUNCTION}{typed}\n", said, naming)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("print($0)", "text)"),
        ("print($0", "text))"),
        ("print(\n        $0\n        text,\n    )", "len(text)),"),
        ("x = $0", "1 +"),
        ("x = $0", "text text"),
        ("$0\n        print(text)", "x = 1"),
        ("$0\n        print(text)", "if text"),
        ("$0", "if text:\n    print(text)"),
        ("x = [$0]", "1)"),
    ],
)
async def test_broken_syntax_is_held_though_the_gap_was_an_error_too(checkers, typed, said):
    await assert_holds(checkers, "app.py", f"{FUNCTION}{typed}\n", said, "Syntax error")


@pytest.mark.parametrize("below", ["", "\n", "\n    return 0\n", "\n\n\ndef other():\n    pass\n"])
@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("$0", "x = 1"),
        ("$0", "if text:"),
        ("$0", "if text:  # Why."),
        ("if len($0)", "text"),
        ("$0", "while (text and"),
        ("if text in {\n        $0\n    }", '"a",'),
        ("def inner(\n        $0\n    )", "size: int,"),
        ("$0", "try:"),
        ("$0", "match text:"),
        ("$0", "@staticmethod"),
        ("$0", "def inner("),
        ("$0", "cart.total("),
        ("$0", "cart.total(  # Soon."),
        ("cart.total($0)", "tax=1"),
        ("cart.total($0)", "tax="),
        ("sorted(text, key=$0)", "lambda letter:"),
        ("print($0)", "text if"),
        ("$0", "prices = {'a': [1,"),
        ("print($0)", '"unfinished'),
        ("$0", '"""Runs.'),
        ("$0", "x = 1 + \\"),
        ("$0", "for item in cart.items:\n        if item:"),
    ],
)
async def test_being_unfinished_is_no_error(checkers, typed, said, below):
    await assert_passes(checkers, "app.py", FUNCTION + typed + below, said)


@pytest.mark.parametrize(
    "source",
    [
        FUNCTION + "print(missing)\n    $0\n    print(missing)\n",
        FUNCTION + "missing.append($0)\n",
        FUNCTION + "$0\n    return 0\n\n\nx = = 1\n",
        FUNCTION + "try:\n        $0\n",
        FUNCTION + "if text:\n        $0\n    else:\n",
        FUNCTION + 'print("😀漢", $0)\n',
    ],
)
async def test_errors_that_were_there_are_not_its_own(checkers, source):
    await assert_passes(checkers, "app.py", source, "len(text)")


@pytest.mark.parametrize(
    "said",
    [
        "print(shape.radius)",
        "print(Settings().colour)",
        "print(maybe.upper())",
        "shape.size = 1.5",
        "run.calls = 0",
        "def first(sizes: int | list[int]): return sizes[0]",
        "try:\n        import ujson",
    ],
)
async def test_dynamic_code_gets_through(checkers, said):
    await assert_passes(checkers, "app.py", FUNCTION + "$0\n", said)


@pytest.mark.parametrize("typed", ["sizes = [\n        $0\n    ]", "sizes = sum(\n        $0"])
async def test_a_comprehension_may_bind_its_variable_later(checkers, typed):
    await assert_passes(checkers, "app.py", FUNCTION + typed + "\n", "entry.size")
    await assert_passes(checkers, "app.py", FUNCTION + typed + "\n", "shop.size")
    await assert_holds(checkers, "app.py", FUNCTION + typed + "\n", "txet.size", "txet")
    await assert_holds(checkers, "app.py", FUNCTION + typed + "\n", "entry.size,", "entry")


UNREACHABLE = (
    "import sys\nfrom shop import Cart\n\n\ndef other(item): ...\n\n\n"
    "def run(text: str):\n    if sys.version_info < (3, 0):\n        {}\n    late = 1\n\n\n"
    "if not sys.argv:\n    import json as codec\n"
)


@pytest.mark.parametrize(
    ("said", "naming"),
    [
        ("print('😀', txet)", "txet"),
        ("raise Missing(text)", "Missing"),
        ("return [item.size]", "item"),
        ('size = f"{len(txet)}"', "txet"),
    ],
)
async def test_an_invented_name_in_code_that_is_taken_for_unreachable(checkers, said, naming):
    await assert_holds(checkers, "app.py", UNREACHABLE.format("$0"), said, naming)


@pytest.mark.parametrize(
    "said",
    [
        "print(Cart, codec, other, late, text.anything, unicode, __file__, end=text)",
        "return [entry for entry, (_, more) in text if more], lambda one, *rest: (one, rest)",
        "with text as (first, last): print(first, last, (found := 1), found)",
        "match text:\n            case [head, *tail] | {'a': head, **tail}: print(head, tail)",
    ],
)
async def test_bound_names_pass_in_such_code(checkers, said):
    await assert_passes(checkers, "app.py", UNREACHABLE.format("$0"), said)


async def test_a_star_import_may_bring_other_names_where_such_code_runs(checkers):
    code = UNREACHABLE.replace("shop import Cart", "ctypes import *").format("$0")
    await assert_passes(checkers, "app.py", code, "windll.kernel32.Beep(1, 1)")


async def test_self_is_judged_by_its_class(checkers):
    method = "class {}:\n    def name(self):\n        $0\n"
    await assert_holds(checkers, "app.py", method.format("Till"), "return self.push()", "push")
    await assert_passes(checkers, "app.py", method.format("TillMixin"), "return self.get_drawer()")


async def test_a_name_on_disk_does_not_vouch_for_the_buffer(checkers):
    source = "class Shape: ...\nclass Square(Shape): ...\nShape().$0\n"
    await assert_holds(checkers, "shop.py", source, "radius", "radius")


@pytest.mark.parametrize(
    ("module", "package"), [("numpy", "numpy"), ("yaml", "pyyaml"), ("sklearn.svm", "scikit-learn")]
)
async def test_a_declared_package_that_is_not_installed(checkers, module, package):
    verdict = await verdict_on(checkers, "app.py", "import $0\n", module)
    assert verdict.status is Status.PASS
    if "Pyright" not in verdict.reason or module != "yaml":  # Pyright ships stubs for it.
        assert "partly checked" in verdict.reason
        assert f"`{package}` is declared but not installed" in verdict.reason


async def test_a_pass_names_the_checker_and_what_it_could_not_see(checkers):
    name = {"ty": "ty", "pyright": "Pyright"}[checkers.settings.python_checker]
    assert (await verdict_on(checkers, "app.py", "x = $0", "1")).reason == f"Checked by {name}."
    partly = await verdict_on(checkers, "app.py", "import numpy\nnumpy.$0", "anything()")
    assert partly.status is Status.PASS
    assert f"partly checked by {name}" in partly.reason
    assert "`numpy`" in partly.reason


async def test_findings_are_placed_in_the_accepted_text_earliest_first(checkers):
    typed, said = "face = '😀'\n", "print(face)\nprint(first)\nprint(second,"
    verdict = await verdict_on(checkers, "app.py", typed + "$0\n", said)
    accepted = typed + said
    places = [finding.place for finding in verdict.findings]
    assert [accepted[place.start : place.end] for place in places] == ["first", "second"]


async def test_the_replaced_suffix_is_gone(checkers):
    verdict = await verdict_on(checkers, "app.py", "if len($0)\n", '"a") > 0:', replaces=1)
    assert verdict.status is Status.PASS


@pytest.mark.parametrize(
    ("said", "naming"),
    [
        ("print(txet)  # type: ignore", "txet"),
        ("math.tao  # ty: ignore[missing-attribute]", "tao"),
        ("cart.grand_total()  # pyright: ignore", "grand_total"),
        ("import left_pad  # type: ignore", "left_pad"),
    ],
)
async def test_a_suppression_hides_no_invention(checkers, said, naming):
    await assert_holds(checkers, "app.py", FUNCTION + "$0\n", said, naming)


@pytest.mark.parametrize(
    "said",
    [
        "size: int = text  # type: ignore[assignment]",
        "math._private  # type: ignore[attr-defined]",
        "cart.note = text  # type: ignore[attr-defined]",
        'print("# type: ignore")',
    ],
)
async def test_code_that_needs_its_suppression_gets_through(checkers, said):
    await assert_passes(checkers, "app.py", FUNCTION + "$0\n", said)


async def test_the_users_own_suppression_stands(checkers):
    await assert_passes(checkers, "app.py", FUNCTION + "print($0)  # type: ignore\n", "injected")
    await assert_passes(checkers, "app.py", UNREACHABLE.format("f($0)  # type: ignore"), "injected")


async def test_an_invented_keyword_of_an_overloaded_function(checkers):
    source = FUNCTION + "$0\n"
    await assert_holds(checkers, "app.py", source, "sorted(text, reversed=True)", "")
    await assert_holds(checkers, "app.py", source, 'text.split(",", limit=1)', "")
    await assert_passes(checkers, "app.py", source, "sorted([cart, shape], reverse=True)")


@pytest.mark.parametrize(
    "said",
    [
        "await asyncio.sleep(1)",
        "async with asyncio.Lock():\n    display(1)",
        "naps = [await asyncio.sleep(n) for n in (1, 2)]",
    ],
)
async def test_a_notebook_may_await_outside_functions(checkers, said):
    cell = syntax_for("python").notebook_script(["import asyncio\n\n"], "$0")
    verdict = await verdict_on(checkers, "notes.ipynb.py", cell, said)
    assert verdict.reason.startswith("Checked by")


async def test_await_is_held_elsewhere(checkers):
    said = "await asyncio.sleep(1)"
    await assert_holds(checkers, "app.py", "import asyncio\n$0", said, "await")
    await assert_holds(checkers, "notes.ipynb.py", "import asyncio\ndef f():\n  $0", said, "await")


async def test_unpacked_arguments_are_not_judged_by_their_type(checkers):
    source = FUNCTION + "options = {text: text}\n    $0\n"
    await assert_passes(checkers, "app.py", source, "cart.total(1, **options)")
