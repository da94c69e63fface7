"""A block inside brackets that the editor has closed, from the request to typing through it."""

from ai_lsp.languages.installation import install_checkers
from tests.support.projects import python_project, typescript_project
from tests.support.scripted_model import token, typist

HEAD = "declare function it(name: string, body: () => void): void;\nconst all: number[] = [];\n"


async def test_a_block_is_checked_and_can_be_typed_through(tmp_path):
    await install_checkers()
    block = "() => {\n  all.push(1);\n}"
    replies = [f"{block});\nit('", "() => {\n  all.push(1);\n  all.invented();\n})", "\n  no(;"]
    async with typist(typescript_project(tmp_path), replies) as user:

        async def sees(line):
            return await user.sees(f"{HEAD}{line}\n", name="a.ts")

        assert await sees("it('adds', $0);") == [block]
        assert not user.model.requests[0].single_line
        assert await sees("it('adds', ($0));") == [") => {\n  all.push(1);\n}"]
        assert await sees("it('adds', () => {$0});") == ["\n  all.push(1);\n"]
        assert len(user.model.requests) == 1

        assert await sees("it('is cut', $0);") == [block]
        assert await sees("it('breaks', () => {$0});") == []
        assert "do not fit" in user.answer.reason


async def test_improbable_lines_are_left_out_and_other_places_get_one_line(tmp_path):
    reply = [token("\n    'a': 1,\n"), token("    'b': 2,\n", 0.3), token("}\n")]
    async with typist(python_project(tmp_path), [reply, "1"]) as user:
        assert await user.sees("LIMITS = {$0}\n") == ["\n    'a': 1,\n"]
        assert await user.sees("x = abs($0) + 1\n") == ["1"]
        assert user.model.requests[1].single_line
