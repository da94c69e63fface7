import json

import pytest

from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.progress import no_progress
from ai_lsp.languages.typescript import servers as typescript
from ai_lsp.languages.typescript.servers import OLDER_TYPESCRIPT
from ai_lsp.lsp.install import install
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.settings.schema import Settings
from ai_lsp.system.programs import Programs
from tests.support.projects import errors_in, open_checkers, typescript_project, write_files

LOOSE = """#!/usr/bin/env node
import "./look.css";
export function List({ items }, extra) {
  let chosen = null;
  for (const item of items.toSorted()) chosen = item;
  console.log(process.env.HOME, __dirname, [1].at(-1), extra);
  return <ul onClick={(event) => nope(event)}>{chosen.name}</ul>;
}
"""
NODE_TYPES = {"node_modules/@types/node/index.d.ts": "declare var process: { pid: number };"}


async def is_type_checked(checkers, name):
    async with checkers.trial({}) as trial:
        return (await trial.project(checkers.root / name)).is_type_checked


@pytest.mark.parametrize("name", ["list.jsx", "list.js", "list.tsx"])
async def test_loose_code_is_checked_without_strictness(tmp_path, name):
    async with open_checkers(write_files(tmp_path, {name: LOOSE})) as checkers:
        assert await errors_in(checkers, name) == ["nope"]
        assert not await is_type_checked(checkers, name)


@pytest.mark.parametrize("options", [{}, {"allowJs": True}, {"allowJs": True, "baseUrl": "."}])
async def test_javascript_is_checked_where_the_project_leaves_it_unchecked(tmp_path, options):
    typescript_project(tmp_path, {"list.jsx": LOOSE, "a.ts": ""}, target="esnext", **options)
    async with open_checkers(tmp_path, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "list.jsx") == ["nope"]
        assert not await is_type_checked(checkers, "list.jsx")
        assert await is_type_checked(checkers, "a.ts")


async def test_places_in_javascript_are_the_same_whether_or_not_it_was_asked_about(tmp_path):
    files = {"a.js": "export const size = 1;\n", "b.js": 'import { size } from "./a";\nsize;\n'}
    async with open_checkers(write_files(tmp_path, files)) as checkers, checkers.trial({}) as trial:
        [before] = await trial.definitions(tmp_path / "b.js", len(files["b.js"]) - 3)
        [symbol] = await trial.symbols(tmp_path / "a.js")
        assert await trial.definitions(tmp_path / "b.js", len(files["b.js"]) - 3) == [before]
    assert before == symbol.place
    assert (before.line, before.column) == (1, 14)


async def test_a_file_belongs_to_the_referenced_tsconfig_that_includes_it(tmp_path):
    untyped = "export const id = (x) => x;\n"
    files = {
        "tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
        "tsconfig.app.json": '{ //\n"compilerOptions": {"strict": true}, "include": ["src"],}',
        "src/a.ts": untyped,
        "tools/b.ts": untyped,
    }
    async with open_checkers(write_files(tmp_path, files)) as checkers:
        assert await errors_in(checkers, "src/a.ts") == ["x"]
        assert await errors_in(checkers, "tools/b.ts") == []


async def test_an_edit_reaches_the_other_packages_of_a_monorepo(tmp_path):
    typescript_project(tmp_path / "kit", {"index.ts": "export const size = 1;\n"})
    typescript_project(tmp_path / "app", {"a.ts": 'import { size } from "@shop/kit";\n'})
    (tmp_path / "node_modules/@shop").mkdir(parents=True)
    (tmp_path / "node_modules/@shop/kit").symlink_to("../../kit")
    write_files(tmp_path, {"package.json": "{}", "kit/other.ts": ""})
    async with open_checkers(tmp_path) as checkers:
        assert await errors_in(checkers, "app/a.ts", {"kit/index.ts": "export {}"}) == ["size"]
        assert await errors_in(checkers, "app/a.ts", {"kit/other.ts": None}) == []
        assert await errors_in(checkers, "app/a.ts", {"kit/index.ts": None}) == ['"@shop/kit"']
        assert await errors_in(checkers, "app/a.ts") == []


async def test_an_edit_of_imported_json_counts(tmp_path):
    files = {"a.ts": 'import data from "./data.json";\ndata.size;\n', "data.json": '{"size": 1}'}
    async with open_checkers(typescript_project(tmp_path, files)) as checkers:
        assert await errors_in(checkers, "a.ts", {"data.json": '{"width": 1}'}) == ["size"]
        assert await errors_in(checkers, "a.ts") == []


async def test_a_new_package_and_a_changed_tsconfig_take_effect(tmp_path):
    typescript_project(tmp_path, {"a.ts": 'import { size } from "kit";\nlet id = (x) => x;\n'})
    async with open_checkers(tmp_path) as checkers:
        assert await errors_in(checkers, "a.ts") == ['"kit"', "x"]
        write_files(tmp_path, {"node_modules/kit/index.d.ts": "export const size: number;"})
        assert await errors_in(checkers, "a.ts") == ["x"]
        typescript_project(tmp_path, strict=False)
        assert await errors_in(checkers, "a.ts") == []


async def test_a_client_that_prisma_generates_again_is_read_again(tmp_path):
    generated = "node_modules/.prisma/client/index.d.ts"
    files = {
        "a.ts": 'import { user } from "@prisma/client";\nuser.name + user.age;\n',
        "node_modules/@prisma/client/index.d.ts": 'export * from ".prisma/client";',
        generated: "export const user: { name: string };",
    }
    async with open_checkers(typescript_project(tmp_path, files)) as checkers:
        assert await errors_in(checkers, "a.ts") == ["age"]
        write_files(tmp_path, {generated: "export const user: { age: number };"})
        assert await errors_in(checkers, "a.ts") == ["name"]


async def test_a_project_on_typescript_5_keeps_its_global_types_and_assets(tmp_path):
    files = {
        "package.json": '{"devDependencies": {"typescript": "^5.4.0"}}',
        "a.ts": 'import "./look.css";\nprocess.pid + process.nope;\n',
    }
    async with open_checkers(typescript_project(tmp_path, files | NODE_TYPES)) as checkers:
        assert await errors_in(checkers, "a.ts") == ["nope"]


async def test_an_older_project_is_checked_by_its_own_typescript(tmp_path):
    await install(OLDER_TYPESCRIPT, no_progress)
    files = {"src/tax.ts": "export const rate = 1;", "src/a.ts": 'import { rate, x } from "tax";'}
    typescript_project(tmp_path, files, baseUrl="src", moduleResolution="node", target="ES5")
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/typescript").symlink_to(OLDER_TYPESCRIPT.modules / "typescript")
    assert server_in(tmp_path).is_projects_own
    async with open_checkers(tmp_path, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "src/a.ts") == ["x"]


def server_in(root):
    return typescript.server_for(root / "a.ts", ProjectFiles(root, Settings(), Programs()))


@pytest.mark.parametrize(
    ("options", "version", "is_older"),
    [
        ({"strict": True}, "^5.4.0", False),
        ({}, "^7.0.0", False),
        ({}, "^5.4.0", True),
        ({"strict": True}, "~4.9.5", True),
        ({"moduleResolution": "Node"}, "latest", True),
        ({"esModuleInterop": False}, "latest", True),
    ],
)
def test_the_choice_of_typescript_follows_inherited_options(tmp_path, options, version, is_older):
    files = {
        "package.json": json.dumps({"devDependencies": {"typescript": version}}),
        "tsconfig.json": '{"extends": ["@shop/base"]}',
        "node_modules/@shop/base/tsconfig.json": json.dumps({"compilerOptions": options}),
    }
    server = server_in(write_files(tmp_path, files))
    assert isinstance(server, typescript.OlderTypeScript) == is_older


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('{\n"compilerOptions": {', "at line 2"),
        ('{"extends": "./gone"}', "extends './gone'"),
        ('{"extends": "./tsconfig"}', "extends itself"),
        ('{"compilerOptions": {"strict": "yes"}}', "'strict' requires a value of type boolean"),
        ("[]", "one object"),
    ],
)
async def test_a_broken_tsconfig_is_named_until_it_is_mended(tmp_path, config, cause):
    write_files(tmp_path, {"tsconfig.json": config, "a.ts": "nope;"})
    async with open_checkers(tmp_path) as checkers:
        with pytest.raises(CheckerError, match=rf"tsconfig\.json is broken.*{cause}"):
            await errors_in(checkers, "a.ts")
        write_files(tmp_path, {"tsconfig.json": "{}"})
        assert await errors_in(checkers, "a.ts") == ["nope"]
