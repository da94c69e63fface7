"""What ty, Pyright, TypeScript 7 and the older TypeScript must all do alike."""

import asyncio
import os
from dataclasses import dataclass

import pytest
import pytest_asyncio

from tests.support.projects import (
    errors_in,
    open_checkers,
    python_project,
    typescript_project,
    write_files,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


@dataclass
class Dialect:
    extension: str
    function: str
    importing: str
    valid_lines: str

    def file(self, module):
        return f"{module}{self.extension}"

    def define(self, name):
        return self.function.replace("NAME", name)

    def use(self, module, name):
        module = module.replace("/", ".") if self.extension == ".py" else module
        return self.importing.replace("MODULE", module).replace("NAME", name)


PYTHON = Dialect(
    ".py",
    "def NAME(count: int) -> str:\n    return str(count)\n",
    "from MODULE import NAME\n\nNAME(1).upper()\n",
    "# 😀 漢字\r\nprint('😀漢', ",
)
TYPESCRIPT = Dialect(
    ".ts",
    "export function NAME(count: number): string {\n  return String(count);\n}\n",
    'import { NAME } from "./MODULE";\n\nNAME(1).toUpperCase();\n',
    "// 😀 漢字\r\nconsole.log('😀漢', ",
)
SETUPS = {
    "ty": (PYTHON, python_project),
    "pyright": (PYTHON, lambda root: python_project(root, {"pyrightconfig.json": "{}"})),
    "typescript": (TYPESCRIPT, typescript_project),
    "older": (TYPESCRIPT, lambda root: typescript_project(root, moduleResolution="node")),
}


class Shop:
    def __init__(self, checkers, dialect, buffers):
        self.checkers, self.dialect, self.buffers = checkers, dialect, buffers
        self.define, self.use = dialect.define, dialect.use

    def path(self, module):
        return self.checkers.root / self.dialect.file(module)

    def write(self, **texts):
        write_files(self.checkers.root, {self.dialect.file(m): t for m, t in texts.items()})

    async def errors(self, module, overlay=None):
        overlay = {self.dialect.file(name): text for name, text in (overlay or {}).items()}
        return await errors_in(self.checkers, self.dialect.file(module), overlay)


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=SETUPS)
async def shop(request, tmp_path_factory):
    dialect, make = SETUPS[request.param]
    root, buffers = make(tmp_path_factory.mktemp("my shop é")), {}
    async with open_checkers(root, buffers=lambda: buffers, checker_timeout=120) as checkers:
        shop = Shop(checkers, dialect, buffers)
        shop.write(prices=shop.define("price"), cart=shop.use("prices", "price"), notes="")
        shop.write(stock=shop.define("stock"), shelf=shop.use("stock", "stock"))
        yield shop


async def test_an_overlay_breaks_an_unopened_caller_and_is_gone_afterwards(shop):
    assert await shop.errors("cart", {"prices": shop.define("cost")}) == ["price"]
    assert await shop.errors("cart") == []


async def test_places_are_string_offsets_after_emoji_and_crlf(shop):
    assert await shop.errors("notes", {"notes": shop.dialect.valid_lines + "nope)\r\n"}) == ["nope"]


async def test_only_syntax_errors_are_marked_so(shop):
    async def marks(text):
        async with shop.checkers.trial({shop.path("notes"): text}) as trial:
            findings = await trial.findings(shop.path("notes"))
        return {finding.is_syntax for finding in findings if finding.severity == "error"}

    assert await marks("(1))\n") == {True}
    assert await marks(shop.use("prices", "nope")) == {False}


async def test_probes(shop):
    prices, cart = shop.path("prices"), shop.path("cart")
    async with shop.checkers.trial({}) as trial:
        text = trial.text(cart)
        call = text.index("price(1")
        [symbol] = await trial.symbols(prices)
        assert (symbol.name, symbol.kind) == ("price", "function")
        assert trial.text(prices)[symbol.place.start : symbol.place.end] == "price"
        assert "count" in await trial.hover(prices, symbol.place.start)
        callers = await trial.references(prices, symbol.place.start)
        assert (cart, call, 3, 1) in [(p.path, p.start, p.line, p.column) for p in callers]
        assert await trial.definitions(cart, call) == [symbol.place]
        assert "count" in await trial.signature(cart, text.index("1)"))
        assert {"upper", "toUpperCase"} & set(await trial.members(cart, text.index(").") + 2))


async def test_a_buffer_counts_until_it_is_closed_and_lies_under_the_overlay(shop):
    shop.buffers[shop.path("prices")] = shop.define("cost")
    assert await shop.errors("cart") == ["price"]
    assert await shop.errors("cart", {"prices": shop.define("price")}) == []
    shop.buffers.clear()
    assert await shop.errors("cart") == []


async def test_overlapping_trials_never_see_each_other(shop):
    names = ["price", "cost"] * 3
    trials = (shop.errors("cart", {"prices": shop.define(name)}) for name in names)
    assert await asyncio.gather(*trials) == [[], ["price"]] * 3


async def test_a_cancelled_trial_leaves_nothing_behind(shop):
    for steps in range(12):
        trial = asyncio.create_task(shop.errors("cart", {"prices": shop.define("cost")}))
        for _ in range(steps):
            await asyncio.sleep(0)
        trial.cancel()
        await asyncio.wait([trial])
        assert await shop.errors("cart") == []


async def test_new_deleted_and_renamed_files_are_judged_without_being_written(shop):
    before = sorted(shop.checkers.root.rglob("*"))
    new = {"deep/er/tax": shop.define("tax")}
    assert await shop.errors("cart", new | {"cart": shop.use("deep/er/tax", "tax")}) == []
    assert await shop.errors("cart", new | {"cart": shop.use("deep/er/tax", "nope")}) == ["nope"]
    assert "tax" in "".join(await shop.errors("cart", {"cart": shop.use("deep/er/tax", "x")}))

    [unresolved] = await shop.errors("cart", {"prices": None})
    assert "prices" in unresolved
    index = "prices/__init__" if shop.dialect is PYTHON else "prices/index"
    assert await shop.errors("cart", {"prices": None, index: shop.define("price")}) == []
    assert await shop.errors("cart") == []
    assert sorted(shop.checkers.root.rglob("*")) == before


@pytest.mark.parametrize("name", ["untitled{}", "new folder/a{}", "LOUD{upper}", "dist/.x/a{}"])
async def test_a_file_that_exists_only_as_an_overlay_is_checked(shop, name):
    name = name.format(shop.dialect.extension, upper=shop.dialect.extension.upper())
    assert await errors_in(shop.checkers, name, {name: "nope(1)\n"}) == ["nope"]


async def test_the_disk_is_followed(shop):
    assert await shop.errors("shelf") == []
    shop.write(stock=shop.define("other"))
    assert await shop.errors("shelf") == ["stock"]

    stock = shop.path("stock")
    stamp = stock.stat()
    shop.write(stock=shop.define("stock"))
    os.utime(stock, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert await shop.errors("shelf") == [], "the same size and time"

    stock.unlink()
    assert await shop.errors("shelf") != []
    shop.write(**{"a/b/stock": shop.define("stock"), "shelf": shop.use("a/b/stock", "stock")})
    assert await shop.errors("shelf") == []
