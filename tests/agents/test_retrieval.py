"""What reaches the model from beyond its window, and what never does."""

from ai_lsp.agents.retrieval import RetrievalAgent
from ai_lsp.completion.cursor import analyze_cursor
from ai_lsp.languages.registry import language_id
from tests.support.cursors import context_at
from tests.support.projects import python_project
from tests.support.scripted_model import token, typist

FILES = {
    "money.py": "def convert(amount: float, currency: str) -> float: ...\n",
    "cart.py": "class Cart:\n    def total(self): ...\n    def clear_items(self): ...\n",
    "report.py": "import shop\nordered = shop.sort_invoices(shop.invoices, newest_first=True)\n",
}
CALL = "from money import convert\nconvert($0)\n"
MEMBER = "from cart import Cart\ncart = Cart()\ncart.$0\n"
SIMILAR = "import shop\nlatest = shop.sort_invoices(shop.inv$0\n"
LINE = FILES["report.py"].splitlines()[1]


async def notes_at(user, source, seconds=60, name="a.py"):
    path = user.root / name
    cursor = analyze_cursor(
        context_at(source, language_id(path), path), user.root, user.checkers.settings
    )
    agent = RetrievalAgent(user.checkers, user.index, seconds)
    return await agent.retrieve(cursor.context, cursor.intent, cursor.constraints)


async def test_the_intent_says_what_is_fetched(tmp_path):
    async with typist(python_project(tmp_path, FILES), ["\n"], indexed=True) as user:
        assert "convert(amount: float, currency: str) -> float" in await notes_at(user, CALL)
        assert await notes_at(user, SIMILAR) == (LINE,)
        assert "cart.{clear_items, total}" in await notes_at(user, MEMBER)
        assert await notes_at(user, "weather = $0\n") == ()
        assert await notes_at(user, SIMILAR.replace("latest", "# latest")) == ()
        assert await notes_at(user, f'x = """\n{SIMILAR}"""\n') == ()


async def test_it_keeps_to_its_deadline_and_its_budget(tmp_path):
    parameters = ", ".join(f"option_{number}: int" for number in range(30))
    root = python_project(tmp_path, FILES | {"wide.py": f"def convert({parameters}): ...\n"})
    async with typist(root, []) as user:
        assert await notes_at(user, CALL, seconds=0) == ()
        assert await notes_at(user, CALL.replace("money", "wide")) == ()
        assert await notes_at(user, CALL)


async def test_nothing_comes_from_a_private_file(tmp_path):
    root = python_project(tmp_path, FILES)
    async with typist(root, ["\n"], indexed=True, exclude=tuple(FILES)) as user:
        assert await notes_at(user, CALL) == ()
        assert await notes_at(user, MEMBER) == ()
        assert await notes_at(user, SIMILAR) == ()


async def test_an_excluded_signature_stays_out_under_another_name(tmp_path):
    files = {
        "vault.py": "def unlock(pin='7391'): ...\n"
        "class Safe:\n    def __init__(self, pin='7391'): ...\n",
        "door.py": "import vault\nenter = vault.unlock\n"
        "class Box(vault.Safe): ...\ndef knock(n): ...\n",
    }
    async with typist(python_project(tmp_path, files), [], exclude=("vault.py",)) as user:
        assert await notes_at(user, "import door\ndoor.enter($0)\n") == ()
        assert await notes_at(user, "import door\ndoor.Box($0)\n") == ()
        assert "knock(n)" in "".join(await notes_at(user, "import door\ndoor.knock($0)\n"))


async def test_a_framework_gets_its_parts_where_it_expects_one(tmp_path):
    fixture = "@pytest.fixture\ndef {}(): ...\n".format
    files = {
        "conftest.py": "import pytest\n" + fixture("paid_order") + fixture("visitor"),
        "models.py": "from django.db import models\nclass Invoice(models.Model): ...\n",
        "Badge.jsx": "export function Badge({ label }) { return <b>{label}</b>; }\n",
        "api.js": 'import express from "express";\napp.get("/orders/open", list);\n',
    }
    async with typist(python_project(tmp_path, files), [], indexed=True) as user:

        async def notes(name, source):
            return "\n".join(await notes_at(user, source, seconds=0, name=name))

        begun = await notes("test_a.py", "def test_it(tmp_path, p$0):\n")
        assert "paid_order" in begun
        assert "visitor" not in begun
        assert not await notes("a.py", "def test_it(tmp_path, p$0):\n")
        assert "class Invoice" in await notes("a.py", "import django\nlast = I$0\n")
        assert "Badge({ label })" in await notes("a.jsx", "const row = <B$0\n")
        assert "/orders/open" in await notes("a.jsx", 'fetch("/o$0");\n')


async def test_a_note_that_the_model_repeats_is_never_shown(tmp_path):
    root = python_project(tmp_path, FILES | {"shop.py": "def __getattr__(name): ...\n"})
    async with typist(root, [f"oices)  # {LINE}\n"], indexed=True) as user:
        assert await user.sees(SIMILAR) == ["oices)"]
        assert user.model.requests[0].notes == (LINE,)


async def test_the_embedded_model_gets_notes_only_when_it_is_unsure(tmp_path):
    def model(request):
        return [
            token("oices, 1)\n" if request.notes else "oice)\n", 0.9 if request.notes else 0.01)
        ]

    root = python_project(tmp_path, FILES | {"shop.py": "def __getattr__(name): ...\n"})
    async with typist(root, model, indexed=True, provider="embedded") as user:
        assert await user.sees(SIMILAR) == ["oices, 1)"]
        assert [request.notes for request in user.model.requests[:2]] == [(), (LINE,)]
