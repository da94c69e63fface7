"""Projects with components that are not plain TypeScript: JavaScript, SvelteKit, untrusted ones."""

import json
import subprocess

import pytest

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.guards import objections
from ai_lsp.languages.installation import packages
from ai_lsp.languages.svelte.checking import SVELTE
from ai_lsp.languages.vue.checking import VUE
from tests.support.components import OPTIONS, SVELTEKIT, component_project
from tests.support.gate import held_at, judge
from tests.support.projects import open_checkers, write_files

OPTIONS_API = """<template><p @click="$router.back()">{{ total(count) }}</p></template>
<script>
import { total } from "./price";
export default {
  data: () => ({ count: 1 }),
  methods: { total, add() { this.$store.commit("add", this.count); } },
};
</script>
"""


async def test_vue_in_javascript_is_graded_and_runs_no_plugin_of_an_untrusted_workspace(tmp_path):
    config = {"compilerOptions": {}, "vueCompilerOptions": {"plugins": ["./plugin.cjs"]}}
    files = {
        "src/Cart.vue": OPTIONS_API,
        "src/price.js": "export const total = (n) => n;\n",
        "jsconfig.json": json.dumps(config),
        "plugin.cjs": "require('fs').writeFileSync(__dirname + '/ran', '');\n",
    }
    root = component_project(tmp_path, files, "vue")
    async with open_checkers(root, trusted=False, checker_timeout=60) as checkers:

        async def verdict(edits):
            return held_at(await judge(Gate(checkers), root, edits), root)

        assert await verdict({"src/price.js": ("total", "sum")}) == ["src/Cart.vue:3"]
        assert await verdict({"src/Cart.vue": ("total(count)", "total(amount)")}) == [
            "src/Cart.vue:1"
        ]
        assert await verdict({"src/Cart.vue": ("add()", "add(more)")}) == []
        assert (
            await verdict({"src/Cart.vue": ("$router.back()", "$router.push($route.path)")}) == []
        )
        assert await verdict({"src/Cart.vue": ("this.count", "this.$route.query.n")}) == []
    assert not (root / "ran").exists()


async def test_svelte_without_a_config_or_packages(tmp_path):
    app = "<script>\n  let count = $state(0);\n</script>\n<p>{count}</p>\n"
    async with open_checkers(write_files(tmp_path, {"App.svelte": app})) as checkers:

        async def verdict(*edit):
            return held_at(await judge(Gate(checkers), tmp_path, {"App.svelte": edit}), tmp_path)

        assert await verdict("{count}", "{cuont}") == ["App.svelte:4"]
        assert await verdict("{count}", "{#if count}") == ["App.svelte:4"]
        assert await verdict("</p>", '</p><style lang="scss">$a: 1; p { top: $a }</style>') == []


LOAD = """import type { PageLoad } from "./$types";
export const load: PageLoad = ({ url }) => ({ title: url.pathname });
"""
PAGE = """<script lang="ts">let { data } = $props();</script>
<h1>{data.title}</h1>
"""


async def test_sveltekit_pages_follow_their_routes_script_before_it_is_synced(tmp_path):
    script, page = "src/routes/+page.ts", "src/routes/+page.svelte"
    config = {"extends": "./.svelte-kit/tsconfig.json", "compilerOptions": OPTIONS}
    files = {script: LOAD, page: PAGE, "tsconfig.json": json.dumps(config)}
    files["svelte.config.js"] = "export default {};\n"
    root = component_project(tmp_path, files, "svelte", *SVELTEKIT)
    async with open_checkers(root, checker_timeout=60) as checkers:
        gate = Gate(checkers)
        assert "svelte-kit sync" in (await judge(gate, root, {page: ("h1", "h2")})).verdict.reason
        sync = ["node", "node_modules/@sveltejs/kit/svelte-kit.js", "sync"]
        subprocess.run(sync, cwd=root, check=True)
        renamed = {script: ("title", "name")}
        assert held_at(await judge(gate, root, renamed), root) == [f"{page}:2"]
        assert held_at(await judge(gate, root, {**renamed, page: ("title", "name")}), root) == []
        route = {"src/routes/new/+page.ts": LOAD, "src/routes/new/+page.svelte": PAGE}
        verdict = (await judge(gate, root, route)).verdict
        assert not verdict.held
        assert "svelte-kit sync" in verdict.reason


def test_switching_off_the_checks_of_templates_needs_a_person(tmp_path):
    before, after = (
        json.dumps({"vueCompilerOptions": {name: True}})
        for name in ("strictTemplates", "skipTemplateCodegen")
    )
    change = Difference(FileChange(tmp_path / "tsconfig.json", before, after))
    assert [each.message for each in objections([(change, FileKind.CHECKED)], tmp_path)] == [
        "`skipTemplateCodegen` is turned on.",
        "`strictTemplates` is turned off.",
    ]


@pytest.mark.parametrize(
    ("name", "checker"), [("src/Cart.vue", "vue"), ("docs/.vitepress/Logo.vue", "typescript")]
)
async def test_only_a_project_with_components_has_their_checker(tmp_path, name, checker):
    root = component_project(tmp_path, {"src/price.ts": "", name: ""}, "vue")
    async with open_checkers(root) as checkers, checkers.trial({}) as trial:
        assert trial.server(root / "src/price.ts").project.checker == checker
    assert VUE in packages(root)
    assert SVELTE not in packages(root)
    assert VUE not in packages()
