import asyncio
import shutil
import subprocess

import psutil
import pytest

from ai_lsp.index.results import Continuation
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.settings.schema import Settings


@pytest.fixture
async def indexed(tmp_path):
    opened = []

    async def build(files, exclude=(), **limits):
        write(tmp_path, files)
        opened.append(WorkspaceIndex(tmp_path, Settings(exclude=exclude), **limits))
        await opened[-1].ready()
        return opened[-1]

    yield build
    for index in opened:
        await index.close()


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def places(index, name):
    return sorted(each.path.name for each in index.definitions(name))


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def readers():
    return [each for each in psutil.Process().children() if "ai_lsp.index.reader" in each.cmdline()]


async def test_lines_are_counted_by_beginning_previous_line_and_language(indexed, tmp_path):
    index = await indexed(
        {
            "a.py": "if x:\n\n    log.info(x)\nlog.info(x)\nlog.debug(x)\n",
            "b.py": "\ufeffif x:\r\n\tlog.info(x)\r\n",
            "c.ts": "log.warn(x)\n",
        }
    )
    assert index.continuations("  log.", "python", "if x:") == [
        Continuation("log.info(x)", 3, 2),
        Continuation("log.debug(x)", 1, 0),
    ]
    assert index.continuations("log.", "python", excluding=tmp_path / "a.py") == [
        Continuation("log.info(x)", 1, 0)
    ]
    assert index.continuations("log.", "javascript") == [Continuation("log.warn(x)", 1, 0)]
    assert index.continuations("log.", "markdown") == []
    assert index.continuations("log.info(x)", "python") == []
    assert index.continuations("\ud83d'\0", "python") == []


async def test_a_very_common_beginning_is_narrowed_by_the_previous_line(indexed):
    many = "".join(f"self.a{number} = 1\n" for number in range(1000))
    index = await indexed({"a.py": many + "reset()\nself.z = 0\n" + "return None\n" * 1000})
    assert index.continuations("self.", "python", "reset()") == [Continuation("self.z = 0", 1, 1)]
    assert [each.line for each in index.continuations("retu", "python")] == ["return None"]


async def test_similar_code_is_found_by_its_rare_words(indexed, tmp_path):
    files = {f"f{number}.py": "value = self.total\n" for number in range(20)}
    index = await indexed(files | {"tax.py": "value = vat_rate * größe\n", "tax.js": "vat_rate\n"})
    query = 'value = self.vat_rate("NEAR" OR *'
    assert index.similar(query, "python")[0].text == "value = vat_rate * größe"
    assert index.similar("größe", "python")[0].path == tmp_path / "tax.py"
    assert index.similar("vat_rate", "python", excluding=tmp_path / "tax.py") == []
    assert index.similar("unheard_of", "python") == index.similar("", "python") == []


async def test_imports_are_written_for_the_file_that_needs_them(indexed, tmp_path):
    index = await indexed(
        {
            "src/shop/__init__.py": "",
            "src/shop/cart.py": "import numpy as np\nclass Cart: ...\ndef lone(): ...\ntwin = 1\n",
            "src/shop/a.py": "from .cart import (\n  Cart,\n)\ntwin = 2\n",
            "src/shop/b.py": "from .cart import Cart\n",
            "tests/c.py": "from shop.cart import Cart\n",
            "web/ui/index.tsx": "export default function Page() {}\nexport type Id = 1\nlet own\n",
            "web/a.ts": "import React, { useId as id } from 'react'\nimport * as x from './x.js';",
            "web/b.js": "const { join, sep: slash } = require('path');\n",
        }
    )

    def texts(name, into):
        return index.imports_of(name, tmp_path / into)

    assert texts("Cart", "src/shop/deep/x.py") == ["from ..cart import Cart"]
    assert texts("lone", "x.py") == ["from shop.cart import lone"]
    assert texts("Cart", "tests/x.py") == ["from shop.cart import Cart"]
    assert texts("np", "x.py") == ["import numpy as np"]
    assert texts("Cart", "src/shop/cart.py") == texts("Cart", "x.ts") == texts("twin", "x.py") == []
    assert texts("Page", "web/x.ts") == ['import Page from "./ui";']
    assert texts("Id", "web/other/x.ts") == ['import type { Id } from "../ui";']
    assert texts("own", "web/x.ts") == []
    assert texts("id", "x.ts") == ["import { useId as id } from 'react'"]
    assert texts("React", "x.ts") == ["import React from 'react'"]
    assert texts("x", "web/ui/y.ts") == ["import * as x from '../x.js';"]
    assert texts("slash", "x.js") == ["const { sep: slash } = require('path');"]


async def test_private_ignored_and_machine_written_files_stay_out(indexed, tmp_path):
    code = "mark = 1\n"
    left_out = {
        "ignored/a.py": code,
        "node_modules/a.py": code,
        "env/a.py": code,
        "private/a.py": code,
        ".secrets/a.py": code,
        "key.py": f"-----BEGIN PRIVATE KEY-----\n{'A' * 40}\n{code}",
        "a_pb2.py": code,
        "made.py": f"# Generated by a tool. DO NOT EDIT.\n{code}",
        "minified.py": code + "x=1;" * 1000,
        "binary.py": code + "\0",
        "huge.py": code * 100_000,
    }
    write(tmp_path, left_out | {"env/pyvenv.cfg": "", ".gitignore": "ignored/\n"})
    (tmp_path / "link.py").symlink_to(tmp_path / "private/a.py")
    latin = b"# coding: latin-1\nmark = '\xe9'\n"
    index = await indexed({"kept.py": latin}, exclude=("private/",))
    assert places(index, "mark") == ["kept.py"]

    unsaved = dict.fromkeys(["link.py", "ignored/new.py", "../outside.py", "new.py"], code)
    for name, text in (left_out | unsaved).items():
        path = (tmp_path / name).resolve() if ".." in name else tmp_path / name
        index.update(path, text)
        index.update(path, text + "typed = 1\n")
    await index.ready()
    assert places(index, "mark") == ["kept.py", "new.py"]
    assert [each.path.name for each in index.recent_edits()] == ["new.py"]


async def test_a_buffer_wins_over_the_disk_and_removed_text_goes_at_once(indexed, tmp_path):
    path = tmp_path / "a.py"
    index = await indexed({"a.py": "import answer_module\nanswer = 42\n"})

    def traces():
        return [
            *index.definitions("answer"),
            *index.imports_of("answer_module", tmp_path / "x.py"),
            *index.continuations("answer", "python"),
            *index.similar("answer", "python"),
        ]

    assert len(traces()) == 4
    index.update(path, "question = 1\n")
    assert traces() == []
    write(tmp_path, {"a.py": "answer = 43\n"})
    await index.ready()
    assert (traces(), places(index, "question"), index.recent_edits()) == ([], ["a.py"], [])

    index.update(path, "question = 1\nlater = 2\n")
    assert [each.text for each in index.recent_edits()] == ["later = 2"]
    await until(lambda: places(index, "later"))
    index.forget(path)
    assert index.definitions("question") == index.recent_edits() == []
    await until(lambda: places(index, "answer"))


async def test_text_removed_while_it_is_being_stored_never_appears(indexed, tmp_path):
    index, path = await indexed({}), tmp_path / "a.py"
    for turns in (0, 0.01, 0.05, 0.1, 0.2):
        index.update(path, "answer = 1\n" * 3000)
        storing = asyncio.create_task(index.ready())
        await asyncio.sleep(turns)
        index.update(path, "other = 1\n")
        await storing
        assert index.definitions("answer") == []


async def test_the_disk_is_followed_without_being_asked(indexed, tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True)

    async def expect(*names):
        await until(lambda: places(index, "mark") == list(names))

    index = await indexed({"a.py": "mark = 1\n"})
    for command in ("init -qb first", "add .", "commit -qm one", "switch -qc second"):
        git(*command.split())
    write(tmp_path, {"new/deep/b.py": "mark = 2\n", "a.py": "gone = 1\n"})
    await expect("b.py")
    (tmp_path / "new/deep/b.py").rename(tmp_path / "new/deep/c.py")
    await expect("c.py")
    shutil.rmtree(tmp_path / "new")
    write(tmp_path, {"new/deep/d.py": "mark = 3\n"})
    await expect("d.py")
    write(tmp_path, {"new/deep/e.py": "mark = 4\n"})
    await expect("d.py", "e.py")
    write(tmp_path, {"new/.gitignore": "e.py\n"})
    await expect("d.py")
    for command in ("add .", "commit -qm two", "switch -q first"):
        git(*command.split())
    await until(lambda: "a.py" in places(index, "mark") and "d.py" not in places(index, "mark"))


async def test_the_cap_keeps_the_shallowest_files(indexed, tmp_path):
    index = await indexed({"z.py": "mark = 1\n" * 10, "a/deep.py": "mark = 1\n"}, max_lines=10)
    assert set(places(index, "mark")) == {"z.py"}
    (tmp_path / "z.py").unlink()
    await index.ready()
    assert places(index, "mark") == ["deep.py"]


async def test_a_killed_reader_is_replaced_and_closing_leaves_none(indexed, tmp_path):
    index = await indexed({"a.py": "mark = 1\n"})
    index.update(tmp_path / "unsaved.py", "mark = 2\n")
    for _ in range(4):
        (reader,) = readers()
        reader.kill()
        await index.ready()
    assert places(index, "mark") == ["a.py", "unsaved.py"]
    await index.close()
    await index.ready()
    assert readers() == index.definitions("mark") == []


async def test_closing_in_the_middle_of_a_build(tmp_path):
    write(tmp_path, {f"f{number}.py": "mark = 1\n" * 3000 for number in range(40)})
    index = WorkspaceIndex(tmp_path, Settings())
    waiting = asyncio.create_task(index.ready())
    await until(lambda: index.definitions("mark"))
    await index.close()
    await waiting
    assert readers() == []
