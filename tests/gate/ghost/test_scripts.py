"""TypeScript under a tsconfig, and plain JavaScript without one."""

import json

import pytest
import pytest_asyncio

from ai_lsp.domain.verdicts import Status
from tests.support.ghost import assert_holds, assert_passes, verdict_on
from tests.support.projects import open_checkers, typescript_project, write_files

pytestmark = pytest.mark.asyncio(loop_scope="module")

TYPED_SHOP = """\
export interface Line { name: string; price: number }
export class Cart {
  lines: Line[] = [];
  total(discount: number, tax: number): number { return tax - discount; }
}
declare global {
  namespace JSX { interface IntrinsicElements { [tag: string]: object } }
}
"""
PLAIN_SHOP = """\
export class Cart {
  constructor() { this.lines = []; }
  total(discount) { return discount; }
}
window.analytics = { track() {} };
export const elsewhere = (form) => form.append("a");
"""
TYPED = (
    'import { Cart, type Line } from "./shop";\n\n'
    "export function run(cart: Cart, text: string): number {{\n  {}\n}}\n\nexport const last = 1;\n"
).replace("{ Cart, type Line }", "{{ Cart, type Line }}")
PLAIN = (
    'import {{ Cart }} from "./shop.js";\nimport * as shop from "./shop.js";\n\n'
    'export function run(props, options = {{}}) {{\n  const cart = new Cart(), text = "a";'
    "\n  {}\n}}\n"
)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def checkers(tmp_path_factory):
    root = tmp_path_factory.mktemp("scripts")
    manifest = json.dumps({"type": "module", "dependencies": {"zod": "4", "react": "19"}})
    typescript_project(
        root / "typed",
        {"shop.ts": TYPED_SHOP, "app.ts": "", "view.tsx": "", "package.json": manifest},
        noUnusedLocals=True,
        noUnusedParameters=True,
    )
    write_files(root / "plain", {"shop.js": PLAIN_SHOP, "package.json": manifest})
    async with open_checkers(root, checker_timeout=120) as checkers:
        yield checkers


@pytest.mark.parametrize(
    ("typed", "said", "naming"),
    [
        ("$0", "return cart.grandTotal();", "grandTotal"),
        ("text.$0", "upper()", "upper"),
        ("Math.$0", "clamp(1)", "clamp"),
        ("console.log($0)", "txet", "txet"),
        ("$0", "if (txet) {", "txet"),
        ("cart.lines.map($0)", "(line) => txet +", "txet"),
        ("$0", "cart.lines.froEach((line) => {", "froEach"),
        ("$0", "cart.total(1);", "Expected 2 arguments"),
        ("$0", "cart.total(1);\n  if (text) {", "Expected 2 arguments"),
        ("cart.total($0)", "1, 2, 3", "Expected 2 arguments"),
        ("const size: number = $0", "text;", "not assignable"),
        ("return $0", "text;", "not assignable"),
        ("$0", 'const line: Line = { name: "a" };', "price"),
        ("console.log($0)", "text)", "Syntax error"),
        ("$0", "if (text) { return 1; }}", "Syntax error"),
        ("const sizes = [$0];", "1 2", "Syntax error"),
    ],
)
async def test_typescript_errors_are_held(checkers, typed, said, naming):
    await assert_holds(checkers, "typed/app.ts", TYPED.format(typed), said, naming)


@pytest.mark.parametrize("below", ["", "\n  return 0;"])
@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("$0", "const unused = 1;"),
        ("$0", "if (text) {"),
        ("if ($0)", "text"),
        ("for ($0)", "const line of cart.lines"),
        ("$0", "try {"),
        ("$0", "do {"),
        ("$0", "switch (text) {"),
        ("$0", "cart.total("),
        ("cart.total($0)", "1"),
        ("$0", "const line: Line = {"),
        ("const line: Line = {$0}", ' name: "a",'),
        ("$0", "const size: number ="),
        ("$0", "const isLong = text.length > 1 &&"),
        ("const size = text\n    $0", "? 1"),
        ("$0", "const found = cart.lines.find((line): boolean => {"),
        ("cart.lines.sort($0)", "(a, b) => {"),
        ("cart.lines.map($0)", "(line, index) =>"),
        ("cart.lines.map($0)", "function (line)"),
        ("const twice = $0;", "(size: number) =>"),
        ("console.log($0)", "text ?"),
        ("$0", "function inner("),
        ("function inner(\n    $0\n  )", "size = 1,"),
        ("$0", "const page = `<p>${text}"),
        ("$0", "/* Later"),
    ],
)
async def test_unfinished_typescript_passes(checkers, typed, said, below):
    await assert_passes(checkers, "typed/app.ts", TYPED.format(typed + below), said)


@pytest.mark.parametrize("name", ["typed/view.tsx", "plain/view.jsx", "plain/view.js"])
async def test_jsx(checkers, name):
    source = "export function View() {\n  const title = 'a';\n  return (\n    $0\n  );\n}\n"
    for said in ("<div>", "<div", "<p>It's {title}</p>", "<ul>{[title].map((each) => ("):
        await assert_passes(checkers, name, source, said)
    await assert_holds(checkers, name, source, "<div>{titel}", "titel")
    await assert_holds(checkers, name, source, "<Invented />", "Invented")
    await assert_holds(checkers, name, source, "<b>{title}</i>", "Syntax error")


async def test_an_open_tag_may_still_get_its_props(checkers):
    source = (
        "declare function Price(props: { cents: number }): any;\nexport const view = (\n  $0\n);\n"
    )
    await assert_passes(checkers, "typed/view.tsx", source, "<Price")
    await assert_holds(checkers, "typed/view.tsx", source, "<Price />", "cents")


@pytest.mark.parametrize(
    ("said", "naming"),
    [
        ("return formatPrice(1);", "formatPrice"),
        ("return { txet };", "txet"),
        ("cart.grandTotal();", "grandTotal"),
        ("cart.append(1);", "append"),
        ("[1].append(1);", "append"),
        ("text.upper();", "upper"),
        ("shop.invented();", "invented"),
        ("JSON.load(text);", "load"),
        ("document.querySelectr(text);", "querySelectr"),
        ("text = 'b';", "constant"),
        ("console.log(text));", "Syntax error"),
    ],
)
async def test_an_invention_in_plain_javascript_is_held(checkers, said, naming):
    await assert_holds(checkers, "plain/app.js", PLAIN.format("$0"), said, naming)


@pytest.mark.parametrize(
    "said",
    [
        "return props.anything.at.all;",
        "return options.retries;",
        "cart.note = text;",
        "let size = 0; size = 'large';",
        "cart.total(1, 2);",
        "return document.getElementById(text).value;",
        "return window.dataLayer;",
        "analytics.track();",
        "return process.env.NODE_ENV;",
        "try { run(); } catch (error) { return error.status; }",
        "return new Date() - new Date();",
        "/** @type {Integer} */",
    ],
)
async def test_dynamic_javascript_gets_through(checkers, said):
    await assert_passes(checkers, "plain/app.js", PLAIN.format("$0"), said)


async def test_a_global_that_the_file_already_relies_on(checkers):
    await assert_passes(checkers, "plain/map.js", "const map = L.map('a');\n$0\n", "L.marker(map);")


@pytest.mark.parametrize("name", ["typed/app.ts", "plain/app.js"])
async def test_imports(checkers, name):
    await assert_holds(checkers, name, "$0\n", 'import pad from "left-pad";', "left-pad")
    await assert_holds(checkers, name, "$0\n", 'import { Till } from "./shop.js";', "Till")
    await assert_holds(checkers, name, "$0\n", 'import { Till } from "./till.js";', "till")
    await assert_passes(checkers, name, "$0\n", 'import logo from "./logo.svg";')
    verdict = await verdict_on(checkers, name, "$0\n", 'import { z } from "zod/v4";')
    assert verdict.status is Status.PASS
    assert "partly checked" in verdict.reason
    assert "`zod` is declared but not installed" in verdict.reason


async def test_a_bundlers_alias_cannot_be_known(checkers):
    verdict = await verdict_on(checkers, "plain/app.js", "$0\n", 'import Till from "@/till";')
    assert verdict.status is Status.PASS
    assert "jsconfig" in verdict.reason


async def test_what_follows_from_an_absent_package_is_not_held(checkers):
    source = 'import { z } from "zod";\nexport const name = z.string().$0\n'
    await assert_passes(checkers, "typed/app.ts", source, "refine((value) => value.length);")


async def test_a_typescript_file_that_no_tsconfig_covers(checkers):
    await assert_holds(checkers, "untitled.ts", "const size: number = $0", '"a";', "not assignable")
    await assert_passes(checkers, "untitled.ts", "$0", "const same = (value) => value;")


async def test_a_plain_pass_is_not_called_partial(checkers):
    verdict = await verdict_on(checkers, "plain/app.js", "$0", "const same = (value) => value;")
    assert verdict.reason == "Checked by TypeScript."


@pytest.mark.parametrize("name", ["typed/app.ts", "plain/app.js"])
@pytest.mark.parametrize("directive", ["@ts-ignore", "@ts-expect-error", "@ts-nocheck"])
async def test_a_suppression_hides_no_invention(checkers, name, directive):
    await assert_holds(checkers, name, "$0\n", f"// {directive}\n[1].summed();", "summed")


@pytest.mark.parametrize(
    "said",
    [
        '// @ts-expect-error\nMath.abs("a");',
        "// @ts-ignore\nwindow.ethereum.enable();",
        "// @ts-expect-error the next line is yet to come",
    ],
)
async def test_code_that_needs_its_suppression_gets_through(checkers, said):
    await assert_passes(checkers, "typed/app.ts", "$0\n", said)


@pytest.mark.parametrize("name", ["typed/app.ts", "plain/app.js"])
@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("$0", "export const show = ({\n  title,\n  size = 1,"),
        ("export const show = ($0)", "{ title, size }"),
        ("[[1]].map($0", "([first]"),
        ("[1].map(($0))", "item, index"),
    ],
)
async def test_parameters_before_their_arrow(checkers, name, typed, said):
    await assert_passes(checkers, name, f"{typed}\nexport const last = 1;\n", said)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("$0", "export const sizes = new Map<\n  string,"),
        ("$0", "export type Sizes = Record<\n  string,"),
        ("$0", "export function load(): Promise<"),
        ("$0", "export const later = new Promise<{\n  name: string;"),
        ("$0", "export class Names extends Array<\n  string"),
        ("export const sizes = new Map<\n  $0\n>();", "string,"),
    ],
)
async def test_type_arguments_before_their_end(checkers, typed, said):
    await assert_passes(checkers, "typed/app.ts", f"{typed}\nexport const last = 1;\n", said)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("export const make = () => ($0)", "{ nope }"),
        ("console.log($0)", "{ nope }"),
        ("export const sum = ($0)", "1 + nope"),
        ("$0", "export const sizes = new Map<\n  nope,"),
    ],
)
async def test_what_may_follow_excuses_no_invention(checkers, typed, said):
    await assert_holds(checkers, "typed/app.ts", f"{typed}\n", said, "nope")
