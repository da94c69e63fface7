"""Vue and Svelte before the gate, with their makers' tools. A start is dear, so tests share one."""

import shutil
from typing import NamedTuple

import pytest
import pytest_asyncio

from ai_lsp.domain.edits import edited
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from tests.support.components import component_project
from tests.support.gate import held_at, judge, places
from tests.support.ghost import assert_holds, assert_passes
from tests.support.next_edits import check
from tests.support.projects import open_checkers, write_files

pytestmark = pytest.mark.asyncio(loop_scope="module")

PRICE = "export const total = (n: number) => n * 2;\n"


class Framework(NamedTuple):
    name: str
    badge: str
    cart: str
    unfinished: tuple[str, ...]


VUE = Framework(
    "vue",
    badge="""<script lang="ts">export const tones = ["ok"];</script>
<script setup lang="ts">defineProps<{ label: string }>();</script>
<template><b>{{ label }}</b></template>
""",
    cart="""<script setup lang="ts">
import Badge from "./Badge.vue";
import { total } from "./price";
const items = ["tea"];
</script>
<template>
  <p>It's {{ total(1) }} :)<br></p>
  <Badge label="new" />
</template>
""",
    unfinished=('<ul v-if="items.length">', "<Badge", "<p>{{ total(", '<i :title="items.join('),
)
SVELTE = Framework(
    "svelte",
    badge="""<script lang="ts" module>export const tones = ["ok"];</script>
<script lang="ts">let { label }: { label: string } = $props();</script>
<b>{label}</b>
""",
    cart="""<script lang="ts">
  import Badge from "./Badge.svelte";
  import { total } from "./price";
  const items = ["tea"];
</script>
<div>
  <p>It's {total(1)} :)<br></p>
  <Badge label="new" />
</div>
""",
    unfinished=("{#each items as item}", "<Badge", "<p>{total(", "<i onclick={() => {"),
)


class Shop:
    def __init__(self, framework, checkers):
        self.framework, self.checkers, self.root = framework, checkers, checkers.root
        self.gate = Gate(checkers)
        self.cart, self.badge = (f"src/{name}.{framework.name}" for name in ("Cart", "Badge"))

    async def held_at(self, edits):
        report = await judge(self.gate, self.root, edits)
        assert report.verdict.held or report.verdict.codes == ("no_new_errors",), report.verdict
        return held_at(report, self.root)


@pytest_asyncio.fixture(
    scope="module", loop_scope="module", params=[VUE, SVELTE], ids=lambda f: f[0]
)
async def shop(request, tmp_path_factory):
    framework = request.param
    files = {
        "src/price.ts": PRICE,
        f"src/Badge.{framework.name}": framework.badge,
        f"src/Cart.{framework.name}": framework.cart,
        "src/index.ts": f'export {{ tones }} from "./Badge.{framework.name}";\n',
    }
    root = component_project(tmp_path_factory.mktemp("the shop"), files, framework.name)
    async with open_checkers(root, checker_timeout=60) as checkers:
        yield Shop(framework, checkers)


async def test_a_script_breaks_a_template_from_a_cold_start(shop):
    edit = {"src/price.ts": ("n: number", "n: number, _tax: number")}
    assert await shop.held_at(edit) == [f"{shop.cart}:7"]
    step = await judge(shop.gate, shop.root, edit, Stage.STEP)
    assert places(step.debts, shop.root) == [f"{shop.cart}:7"]
    uses = step.probes[0].contracts[0].references
    assert (shop.root / shop.cart, 7) in {(use.path, use.line) for use in uses}
    assert await shop.held_at({"src/price.ts": ("* 2", "* 3")}) == []


async def test_a_component_breaks_a_script_and_another_component(shop):
    assert await shop.held_at({shop.badge: ("tones", "moods")}) == ["src/index.ts:1"]
    assert await shop.held_at({shop.badge: ("string", "number")}) == [f"{shop.cart}:8"]
    assert await shop.held_at({shop.badge: None}) == [f"{shop.cart}:2", "src/index.ts:1"]
    assert await shop.held_at({"src/index.ts": ("tones", "tones, default")}) == []


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        (("total(1)", "totl(1)"), 7),
        (("total(1)", "total(1) +"), 7),
        (('["tea"]', '["tea"]]'), 4),
        (("<br></p>", "</em></p>"), 7),
    ],
)
async def test_a_fault_in_a_component_is_held(shop, edit, line):
    assert f"{shop.cart}:{line}" in await shop.held_at({shop.cart: edit})


async def test_a_step_may_use_a_name_in_the_markup_before_the_script_has_it(shop):
    early = await judge(shop.gate, shop.root, {shop.cart: ("(1)", "(amount)")}, Stage.BEFORE_STEP)
    assert (held_at(early, shop.root), places(early.debts, shop.root)) == ([], [f"{shop.cart}:7"])
    slip = await judge(
        shop.gate, shop.root, {shop.cart: ("total(1)", "totl(1)")}, Stage.BEFORE_STEP
    )
    assert slip.verdict.held


async def test_new_files_are_seen_and_then_forgotten(shop):
    using = {shop.cart: ("./Badge.", "./new/Tag.")}
    tag = shop.badge.replace("Badge", "new/Tag")
    assert await shop.held_at({**using, tag: shop.framework.badge}) == []
    assert await shop.held_at(using) == [f"{shop.cart}:2"]


async def test_a_component_may_change_its_language(shop):
    assert await shop.held_at({"src/new.ts": PRICE}) == []
    plain = shop.framework.cart.replace(' lang="ts"', "")
    assert await shop.held_at({shop.cart: plain}) == []
    typed = plain.replace("items =", "items: string[] =")
    assert f"{shop.cart}:4" in await shop.held_at({shop.cart: typed})


async def test_changes_on_disk_are_seen(shop):
    using = {shop.cart: ("./price", "./tax")}
    write_files(shop.root, {"src/tax.ts": PRICE})
    assert await shop.held_at(using) == []
    write_files(shop.root, {"src/tax.ts": PRICE.replace("n: number", "n: bigint")})
    assert await shop.held_at(using) == [f"{shop.cart}:7"]
    (shop.root / "src/tax.ts").unlink()
    assert await shop.held_at(using) == [f"{shop.cart}:3"]


async def test_a_file_as_windows_saves_it_has_the_same_places(shop):
    text = "\ufeff" + shop.framework.cart.replace("It's", "😀").replace("\n", "\r\n")
    report = await judge(shop.gate, shop.root, {shop.cart: text.replace("total(1)", "totl(1)")})
    assert [(each.place.line, each.place.text) for each in report.verdict.findings] == [(7, "totl")]


async def test_suppressions_need_a_person(shop):
    edits = [("const items", "// @ts-ignore\nconst none = nothing, items")]
    edits += [("  <p>", '<!-- @vue-ignore -->\n<p :title="nothing">')] * (shop.framework is VUE)
    for edit in edits:
        assert (await judge(shop.gate, shop.root, {shop.cart: edit})).needs_approval


async def test_ghost_text_may_be_unfinished_but_not_wrong(shop):
    in_markup = shop.framework.cart.replace("  <Badge", "  $0\n  <Badge")
    in_script = shop.framework.cart.replace("</script>", "$0\n</script>")
    for said in shop.framework.unfinished:
        await assert_passes(shop.checkers, shop.cart, in_markup, said)
    await assert_passes(shop.checkers, shop.cart, in_script, "function add(item: string) {")
    await assert_holds(shop.checkers, shop.cart, in_script, "items.shove(", "shove")
    wrong = shop.framework.unfinished[0].replace("items", "itms")
    await assert_holds(shop.checkers, shop.cart, in_markup, wrong, "itms")


@pytest.mark.parametrize(
    ("module", "function", "parameters", "arguments"),
    [
        ("price", "«total¦sum»", "n: number", "1"),
        ("price", "total", "«n: 1, unit: 'kg'¦unit: 'kg', n: 1»", "⟨1, 'kg'¦'kg', 1⟩"),
        ("«price¦cost»", "total", "n: number", "1"),
    ],
    ids=["rename", "parameters", "move"],
)
async def test_next_edits_reach_the_markup(shop, module, function, parameters, arguments):
    cart = shop.framework.cart.replace("total(1)", f"total({arguments})").replace("./Ba", "../Ba")
    cart = cart.replace("total", function).replace("price", module).replace("«", "⟨")
    files = {
        f"{module}.ts": f"export function {function}({parameters}) {{}}\n",
        f"Cart.{shop.framework.name}": cart.replace("»", "⟩"),
    }
    try:
        await check(shop.checkers, shop.root / "src/next", files)
    finally:
        shutil.rmtree(shop.root / "src/next")


async def test_the_checkers_quick_fix_is_offered(shop):
    path = shop.root / shop.cart
    text = shop.framework.cart.replace('"tea"', "totl")
    async with shop.checkers.trial({path: text}) as trial:
        fixes = await trial.quick_fixes((await trial.findings(path))[0])
    assert text.replace("totl", "total") in [edited(text, fix) for fix in fixes]


async def test_probes_answer_in_a_component(shop):
    path, text = shop.root / shop.cart, shop.framework.cart
    probes = await shop.gate.probe(path, text.index("total(1)"))
    assert "items" in [symbol.name for symbol in probes.outline]
    assert "(n: number)" in probes.contracts[0].hover
    async with shop.checkers.trial({path: text.replace("total(1)", "items.x")}) as trial:
        assert "push" in await trial.members(path, text.index("total(1)") + len("items."))
    assert (await shop.gate.judge_file(path)).verdict.status is Status.PASS
