"""The tool that runs a command. What it changes is judged as an edit would be."""

from ai_lsp.domain.errors import AiLspError, InputError
from ai_lsp.languages.toolchain import Command
from ai_lsp.task.commands import parse_command
from ai_lsp.task.session import EditSession, RefusedChangeError
from ai_lsp.task.tools.reading import locate
from ai_lsp.task.wording import MAX_RESULT_CHARACTERS, describe_result

# These look at files and run none of the project, so their success shows nothing about it.
_INSPECTORS = frozenset(
    {"cat", "cmp", "cp", "cut", "diff", "echo", "file", "find", "git", "grep", "head", "ls"}
    | {"mkdir", "mv", "pwd", "rg", "rm", "sed", "sort", "stat", "tail", "test", "touch", "tree"}
    | {"true", "uniq", "wc", "which"}
)


class FailedCommandError(AiLspError):
    """A command ran and failed. Its output is evidence all the same."""


async def run(session: EditSession, command: str, folder: str = ".") -> str:
    checkout, argv = session.checkout, tuple(parse_command(command))
    if not (place := locate(checkout, folder)).is_dir():
        raise InputError(f"There is no folder {folder}.")
    check = Command(argv, place.relative_to(checkout.root))
    result = await checkout.sandbox.within(check.folder).run(argv)
    text = describe_result(result, MAX_RESULT_CHARACTERS // 2)
    verdict = refusal = None
    try:
        verdict = await session.settle()
    except RefusedChangeError as error:
        refusal = error
    if verdict is not None:
        text += f"\n\nIt changed files, which counts as an edit. {verdict}"
    elif result.succeeded and argv[0] not in _INSPECTORS and check not in session.checks:
        session.checks.append(check)
    if refusal:
        raise RefusedChangeError(f"What this command changed is undone. {refusal}\n\n{text}")
    if not result.succeeded:
        raise FailedCommandError(text)
    return text
