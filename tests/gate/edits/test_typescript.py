import json

import pytest
import pytest_asyncio

from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from tests.support.gate import held_at, judge
from tests.support.projects import open_checkers, typescript_project, write_files

pytestmark = pytest.mark.asyncio(loop_scope="module")

CART = """\
export interface Options { tax: number }
export class Cart {
  total(options: Options): number { return options.tax; }
}
export function count() { return 1; }
export default function price(item: string): number { return item.length; }
"""
FILES = {
    "src/cart.ts": CART,
    "src/index.ts": 'export * from "./cart.js";\nexport { default as cost } from "./cart";\n',
    "src/big.ts": 'import { Cart } from "@/index";\nexport class Big extends Cart {}\n',
    "src/shared.ts": 'import { Big } from "./big";\nexport const shared = new Big();\n',
    "src/byInference.ts": 'import { shared } from "./shared";\nshared.total({ tax: 1 });\n',
    "src/byAlias.tsx": 'import { cost, count } from "shop";\ncost("a");\ncount().toFixed();\n',
    "src/lazy.ts": 'export const lazy = import("./cart").then((cart) => cart.default("a"));\n',
    "src/till.ts": "export class Till { open() {} }\nexport function use(till: Till) {}\n",
    "src/byStandIn.ts": 'import { use } from "./till";\nuse({ open() {} });\n',
    "src/box.ts": "export class Box { size; constructor() { this.size = 1; } }\n",
    "src/boxed.ts": 'import { Box } from "./box";\nexport const box = new Box();\n',
    "src/byField.ts": 'import { box } from "./boxed";\nbox.size.toFixed();\n',
    "src/plan.ts": "export const plan = { a: 1 };\n",
    "src/flawed.ts": 'import { plan } from "./plan";\nplan.z;\nexport const n: number = "";\n',
    "src/entry.ts": "export default 1;\n",
    "src/rate.ts": 'import rate from "rate";\nrate.toFixed();\n',
    "src/globals.d.ts": "declare const VERSION: string;\n",
    "src/byGlobal.ts": "export const major = VERSION.length;\n",
    "src/rates.json": '{"vat": 1}\n',
    "src/byData.ts": 'import rates from "./rates.json";\nrates.vat;\n',
    "src/tools.ts": "export const one = 1;\nexport const two: number = 2;\n",
    "src/kit.ts": 'import * as tools from "./tools";\nexport const one = tools.one;\n',
    "src/byName.ts": 'import { one } from "./kit";\none.toFixed();\n',
    "src/whole.ts": 'import * as tools from "./tools";\nexport const all = { ...tools };\n',
    "src/byWhole.ts": 'import { all } from "./whole";\nObject.values(all).map(Math.abs);\n',
    "plain/tools.js": "export function tidy(text) { return text; }\n",
    "plain/main.js": 'import { tidy } from "./tools.js";\ntidy("a");\n',
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shop(tmp_path_factory):
    aliases = {"@/*": ["./src/*"], "shop": ["./src/index.ts"], "rate": ["./src/entry.ts"]}
    root = typescript_project(tmp_path_factory.mktemp("shop"), FILES, paths=aliases)
    async with open_checkers(root, checker_timeout=120) as checkers:
        yield Gate(checkers), root


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"src/till.ts": ("open() {}", "open() {} close() {}")}, ["src/byStandIn.ts:2"]),
        ({"src/box.ts": ("= 1", "= ''")}, ["src/byField.ts:2"]),
        ({"src/plan.ts": ("a: 1", "a: 1, b: 2")}, []),
        ({"src/flawed.ts": ("plan.z", "plan.y")}, ["src/flawed.ts:2"]),
        ({"src/flawed.ts": ('= ""', "= true")}, ["src/flawed.ts:3"]),
        ({"src/entry.ts": ("1", "'a'")}, ["src/rate.ts:2"]),
        ({"src/cart.ts": ("options.tax;", "options.tax + 1;")}, []),
        ({"src/cart.ts": ("options.tax;", "options.tux;")}, ["src/cart.ts:3"]),
        ({"src/cart.ts": ("tax: number", "tax: number; tip: number")}, ["src/byInference.ts:2"]),
        ({"src/cart.ts": ("tax: number", "tax: number; tip?: number")}, []),
        ({"src/cart.ts": ("return 1;", 'return "1";')}, ["src/byAlias.tsx:3"]),
        (
            {"src/cart.ts": ("item: string", "item: number[]")},
            ["src/byAlias.tsx:2", "src/lazy.ts:1"],
        ),
        ({"src/cart.ts": ("export function count", "function count")}, ["src/byAlias.tsx:1"]),
        ({"src/cart.ts": ("total(", "sum(")}, ["src/byInference.ts:2"]),
        ({"src/tools.ts": ("= 1", "= ''")}, ["src/byName.ts:2", "src/byWhole.ts:2"]),
        ({"src/tools.ts": ("number = 2", "string = ''")}, ["src/byWhole.ts:2"]),
        ({"src/shared.ts": None}, ["src/byInference.ts:1"]),
        ({"src/globals.d.ts": ("string", "number")}, ["src/byGlobal.ts:1"]),
        ({"src/rates.json": ("vat", "gst")}, ["src/byData.ts:2"]),
        ({"plain/tools.js": ("tidy", "clean")}, ["plain/main.js:1"]),
    ],
)
async def test_a_finished_change_answers_for_its_dependents(shop, edits, expected):
    gate, root = shop
    assert held_at(await judge(gate, root, edits), root) == expected


@pytest.mark.parametrize(
    "options", [{"strict": True}, {"moduleResolution": "node", "baseUrl": "."}]
)
async def test_a_dependent_in_another_project_of_a_monorepo(tmp_path, options):
    config = json.dumps({"compilerOptions": options})
    files = {
        "core/package.json": '{"name": "@shop/core", "types": "src/api.ts"}',
        "core/src/api.ts": "export function pay(sum: number): void {}\n",
        "app/main.ts": 'import { pay } from "@shop/core";\npay(1);\n',
        "core/tsconfig.json": config,
        "app/tsconfig.json": config,
    }
    root = write_files(tmp_path, files)
    (root / "node_modules/@shop").mkdir(parents=True)
    (root / "node_modules/@shop/core").symlink_to(root / "core")
    async with open_checkers(root, checker_timeout=120) as checkers:
        report = await judge(Gate(checkers), root, {"core/src/api.ts": ("number", "string")})
    assert held_at(report, root) == ["app/main.ts:2"]


def config(**options):
    return json.dumps({"compilerOptions": {"strict": True, **options}})


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"extends": "./" + "x" * 300}, "which is no file"),
        ({"extends": "./a\0b"}, "which is no file"),
        ({"compilerOptions": {"target": "nope"}}, "--target"),
    ],
)
async def test_a_change_that_breaks_the_tsconfig_is_held(tmp_path, settings, cause):
    write_files(tmp_path, {"tsconfig.json": "{}", "a.ts": ""})
    async with open_checkers(tmp_path) as checkers:
        report = await judge(Gate(checkers), tmp_path, {"tsconfig.json": json.dumps(settings)})
    assert report.verdict.held
    assert cause in report.verdict.reason


ALIASED = config(paths={"lib": ["./lib.ts"]})
USER = 'import { sizes } from "lib";\nsizes[0].toFixed();\n'


@pytest.mark.parametrize("is_written", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "code", "expected"),
    [
        (config(), ALIASED, ("", USER), []),
        (ALIASED, config(), (USER, USER), ["use.ts:1"]),
        (ALIASED, config(noCheck=True), ("", "nope;"), ["tsconfig.json:1"]),
        ("{", ALIASED, ("", USER + "nope;"), ["use.ts:3"]),
        (config(target="nope"), ALIASED, ("", USER), []),
    ],
)
async def test_each_side_is_judged_by_its_own_tsconfig(
    tmp_path, old, new, code, expected, is_written
):
    texts = {"tsconfig.json": (old, new), "use.ts": code}
    files = {name: sides[is_written] for name, sides in texts.items()}
    root = write_files(tmp_path, {"lib.ts": "export const sizes = [1];\n", **files})
    changes = [
        FileChange(root / name, *sides) for name, sides in texts.items() if len(set(sides)) > 1
    ]
    async with open_checkers(root, checker_timeout=120) as checkers:
        report = await Gate(checkers).judge(changes, Stage.FINISHED)
    assert held_at(report, root) == expected
