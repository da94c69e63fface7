import asyncio

import pytest
import pytest_asyncio

from tests.support.projects import errors_in, open_checkers

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def checkers(tmp_path_factory):
    async with open_checkers(tmp_path_factory.mktemp("data"), checker_timeout=120) as checkers:
        yield checkers


@pytest.mark.parametrize(
    ("name", "text", "is_valid"),
    [
        ("a.json", '{"😀": [1, 2]}\r\n', True),
        ("a.json", '{"a": [1, 2}', False),
        ("a.json", '{"a": 1,}', False),
        ("a.json", '{"a": "open\n}', False),
        ("a.json", "{a: 1}", False),
        ("a.json", '{"a": 1} 2', False),
        ("B.JSON", "// why\n{}", False),
        ("tsconfig.base.json", '// why\n{"a": 1,}', True),
        (".vscode/settings.json", "/* why */ {}", True),
        ("a.jsonc", '// why\n{"a" 1}', False),
        ("a.yaml", "a: 1\n---\na: !Ref b\nc: !!python/name:x.y\nd: !If [e, f]\n", True),
        ("a.yaml", "a: &unused 1\n", True),
        ("a.yaml", "a: [1, 2\nb: 3\n", False),
        ("a.yaml", "a: 1\n---\nb: 1\n  c: 2\n", False),
        ("B.YML", "a: 1\na: 2\n", False),
    ],
)
async def test_syntax(checkers, name, text, is_valid):
    path = checkers.root / name
    async with checkers.trial({path: text}) as trial:
        findings = await trial.findings(path)
    assert {finding.is_syntax for finding in findings} == (set() if is_valid else {True})


@pytest.mark.parametrize(("name", "text"), [("o.json", '{"a": {"b": 1}}'), ("o.yml", "a:\n b: 1")])
async def test_outline(checkers, name, text):
    async with checkers.trial({checkers.root / name: text}) as trial:
        [outer] = await trial.symbols(checkers.root / name)
    assert (outer.name, [inner.name for inner in outer.children]) == ("a", ["b"])


async def test_no_schema_is_downloaded(checkers):
    visits = []

    def greet(_, writer):
        visits.append(writer)
        writer.close()

    async with await asyncio.start_server(greet, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/schema.json"
        for name, text in {
            "s.json": f'{{"$schema": "{url}"}}',
            "s.yaml": f"# yaml-language-server: $schema={url}\na: 1\n",
            "t.yaml": f"$schema: {url}?2\n",
        }.items():
            assert await errors_in(checkers, name, {name: text}) == []
    assert visits == []
