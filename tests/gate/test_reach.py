"""The search for dependents must miss none, and is worth nothing if it finds every file."""

import pytest

from ai_lsp.gate.reach import Reach
from tests.support.gate import changes_to
from tests.support.projects import open_checkers, write_files

CART = """\
class Cart:
    def __init__(self) -> None:
        self.size = 0
        self.name: str = 'a'

    def clear(self) -> None:
        self.name = 'b'

    def total(self) -> int:
        return 1

    def guess(self):
        return 2


def make() -> Cart:
    return Cart()
"""
TILL = """\
from cart import make


class Till:
    def __init__(self) -> None:
        current = make()
        self.due = current.total()
        self.label = ""
"""
FILES = {
    "cart.py": CART,
    "till.py": TILL,
    "by_size.py": "import cart\ncart.make().size\n",
    "by_name.py": "import cart\ncart.make().name\n",
    "by_guess.py": "from cart import (  # (sic)\n    make as new,\n)\nnew().guess()\n",
    "by_due.py": "from till import Till\nTill().due\n",
    "by_label.py": "from till import Till\nTill().label\n",
    "payable.py": "class P(Protocol):\n    def total(self) -> int: ...\ndef pay(it: P): ...\n",
    "by_protocol.py": "from payable import pay\nfrom cart import make\npay(make())\n",
}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("return 1", "return 3  # Why."), ""),
        (("return Cart()", "return Cart()  # No global state"), ""),
        (("return 2", "return ''"), "by_guess"),
        (("size = 0", "size = ''"), "by_size"),
        (("name = 'b'", "name = 'c'"), ""),
        (("total(self) -> int", "total(self) -> str"), "by_due by_protocol payable till"),
        (("def make", "def build"), "by_due by_guess by_name by_protocol by_size till"),
    ],
)
async def test_python(tmp_path, edit, expected):
    changes = changes_to(write_files(tmp_path, FILES), {"cart.py": edit})
    async with (
        open_checkers(tmp_path) as checkers,
        checkers.trial({change.path: change.after for change in changes}) as trial,
    ):
        found = await Reach(tmp_path).dependents(changes, trial)
    assert [path.stem for path in found] == expected.split()


TOOLS = """\
export interface Box<in out T> { item: T }
export const wrap: {
  (item: string): Box<string>
  <T>(item: T): Box<T>
} = (item: any) => ({ item })
export const size = 1
export const mode: string | number = 2
export const usual = { mode }
"""
SCRIPTS = {
    "tools.ts": TOOLS,
    "by_size.ts": 'import * as tools from "./tools"\nexport const half = 1/tools.size/2\n',
    "by_half.ts": 'import * as sizes from "./by_size"\nsizes.half\n',
    "by_wrap.ts": 'import * as tools from "./tools.js"\n// Of all tools.\ntools.wrap(1)\n',
    "by_usual.ts": 'import { usual } from "./tools"\nusual.mode.toFixed()\n',
    "whole.ts": 'import * as tools from "./tools"\nconsole.log(tools)\n',
    "example.ts": '/**\n * import { size } from "./tools"\n */\nexport {}\n',
}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("({ item })", "({ item: 1 })"), ""),
        (("size = 1", "size = ''"), "by_half by_size whole"),
        (("<T>(item: T)", "<T>(item: T[])"), "by_wrap whole"),
        (("number = 2", "number = ''"), "by_usual whole"),
        (("in out T", "out T"), "by_wrap whole"),
    ],
)
async def test_typescript(tmp_path, edit, expected):
    changes = changes_to(write_files(tmp_path, SCRIPTS), {"tools.ts": edit})
    async with open_checkers(tmp_path) as checkers, checkers.trial({}) as trial:
        found = await Reach(tmp_path).dependents(changes, trial)
    assert [path.stem for path in found] == expected.split()


MONOREPO = {
    "a/package.json": '{"name": "@shop/a"}',
    "a/entry.ts": "export default 1;\n",
    "a/rates.json": "{}",
    "b/package.json": '{"name": "@shop/b"}',
    "b/index.ts": "export default 1;\n",
    "app/package.json": '{"dependencies": {"@shop/a": "^1.0.0", "c": "^1.0.0"}}',
    "app/a.ts": 'import a from "@shop/a";\n',
    "app/b.ts": 'import b from "@shop/b";\n',
    "app/c.ts": 'import c from "c";\n',
}


async def test_a_package_of_the_workspace_reaches_only_its_own_users(tmp_path):
    reach = Reach(write_files(tmp_path, MONOREPO))
    async with open_checkers(tmp_path) as checkers:

        async def found(edits):
            async with checkers.trial({}) as trial:
                paths = await reach.dependents(changes_to(tmp_path, edits), trial)
            return [path.stem for path in paths]

        assert await found({"a/entry.ts": ("1", "2")}) == ["a"]
        assert await found({"b/index.ts": None}) == ["b"]
        assert await found({"a/rates.json": "[]"}) == []
        write_files(tmp_path, {"a/package.json": '{"name": "c"}'})
        assert await found({"a/entry.ts": ("1", "2")}) == ["c"]
