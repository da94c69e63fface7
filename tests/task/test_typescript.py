"""A repair and a feature in TypeScript, compiled by the real tsc and tested by node."""

import json
import shutil

import pytest

from ai_lsp.domain.progress import no_progress
from ai_lsp.languages.typescript.servers import TYPESCRIPT
from ai_lsp.lsp.install import install
from tests.support.copies import repository
from tests.support.model_service import Call
from tests.support.tasks import COMPLETE, run_task

SOURCE = "export function add(a: number, b: number): number {\n  return a + b;\n}\n"
RUN_TESTS = Call("run", command="npm test")


def _test_of(name, assertion):
    return (
        'import assert from "node:assert";\nimport { test } from "node:test";\n'
        f'import {{ {name} }} from "./calc.js";\n\ntest("{name}", () => {{\n  {assertion};\n}});\n'
    )


@pytest.fixture
async def project(tmp_path):
    await install(TYPESCRIPT, no_progress)
    shutil.copytree(TYPESCRIPT.modules, tmp_path / "node_modules")
    script = "node node_modules/typescript/bin/tsc && node --test dist/*.test.js"
    options = {"strict": True, "module": "nodenext", "rootDir": "src", "outDir": "dist"}
    options |= {"lib": ["es2020"], "skipLibCheck": True}  # Or most of each build goes to the DOM.
    files = {
        ".gitignore": "node_modules\ndist\n",
        "package.json": json.dumps({"type": "module", "scripts": {"test": script}}),
        "tsconfig.json": json.dumps({"compilerOptions": options}),
        "src/node.d.ts": 'declare module "node:test";\ndeclare module "node:assert";\n',
        "src/calc.ts": SOURCE,
        "src/add.test.ts": _test_of("add", "assert.equal(add(2, 3), 5)"),
    }
    return repository(tmp_path, files)


def test_a_repair(project):
    (project / "src/calc.ts").write_text(SOURCE.replace("a + b", "a - b"))
    edits = [Call("edit", path="src/calc.ts", old="a - b", new=new) for new in ("a.b", "a + b")]

    ending = run_task(project, [*edits, RUN_TESTS, COMPLETE], "--apply")

    assert "Property 'b' does not exist" in ending.answers[0]
    assert ending.status == "done", ending.evidence
    assert (project / "src/calc.ts").read_text() == SOURCE


def test_a_feature(project):
    double = "\nexport const double = (a: number): number => add(a, a);\n"
    test = _test_of("double", "assert.equal(double(4), 8)")
    replies = [
        Call("write_file", path="src/calc.ts", content=SOURCE + double),
        Call("write_file", path="src/double.test.ts", content=test),
        RUN_TESTS,
        COMPLETE,
    ]

    ending = run_task(project, replies, "--mode", "feature", goal="Add double()")

    assert ending.status == "done", ending.evidence
    assert ending.files == ["src/calc.ts", "src/double.test.ts"]
