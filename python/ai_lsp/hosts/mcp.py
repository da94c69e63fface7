"""The gate as MCP tools. None of them approves anything: that takes a person."""

import asyncio
import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from ai_lsp import __version__
from ai_lsp.changes.baseline import changes_since_commit
from ai_lsp.changes.paths import inside
from ai_lsp.changes.replacement import with_line_ends_of
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError, InputError
from ai_lsp.domain.positions import Lines
from ai_lsp.gate.formats.json import as_json, probes_as_json
from ai_lsp.gate.formats.text import describe, describe_probes
from ai_lsp.gate.journal import Journal
from ai_lsp.gate.report import Report, Stage
from ai_lsp.gate.warm import WarmGate
from ai_lsp.hosts.edits import locate, preview
from ai_lsp.hosts.events import Edit
from ai_lsp.hosts.judge import Judge
from ai_lsp.hosts.safeguards import objections_to_changes
from ai_lsp.next_edit.finder import Finder
from ai_lsp.next_edit.report import describe_edits, edits_as_json
from ai_lsp.next_edit.suggestion import changes_of
from ai_lsp.settings.editor_choices import editor_choices
from ai_lsp.settings.sources import load_settings, settings_before
from ai_lsp.system.closing import closing
from ai_lsp.system.files import SourceFile, read_source, read_text, require_writable, save, saved
from ai_lsp.system.privacy import why_private
from ai_lsp.system.workspace import find_root
from ai_lsp.task.apply import apply_changes

_INSTRUCTIONS = (
    "A real language server checks edits to this workspace. Probe a symbol before you change it, "
    "write with apply_edit, let next mend the callers, and call verify before you say that the "
    "work is done."
)

_Path = Annotated[str, Field(description="The file, relative to the workspace or absolute.")]
_Content = Annotated[str | None, Field(description="The whole new file. Or give old and new.")]
_Old = Annotated[str | None, Field(description="Text that is exactly once in the file.")]
_New = Annotated[str | None, Field(description="What replaces old.")]
_Base = Annotated[str, Field(description="The commit to compare with.")]
_Number = Annotated[int | None, Field(description="Counted from 1.", ge=1)]


async def serve(start: Path) -> None:
    """Serves the workspace around the folder in which the agent was started."""
    root = find_root(start)
    server: MCPServer[None] = MCPServer(
        "ai-lsp", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    async with closing(WarmGate(root)) as warm:
        tools = _Tools(root, start.resolve(), warm)
        for tool in (tools.probe, tools.check_edit, tools.apply_edit, tools.next, tools.verify):
            writes = tool in (tools.apply_edit, tools.next)
            hints = ToolAnnotations(read_only_hint=not writes, open_world_hint=False)
            server.add_tool(tool, annotations=hints)
        await server.run_stdio_async()


class _Tools:
    """The docstrings are what the model reads."""

    def __init__(self, root: Path, start: Path, warm: WarmGate) -> None:
        self._root, self._warm, self._judge = root, warm, Judge(root, warm)
        self._editor_choices = functools.partial(editor_choices, root, start)
        self._writing = asyncio.Lock()

    async def probe(
        self, path: _Path, line: _Number = None, column: _Number = None
    ) -> CallToolResult:
        """A file's outline. With a line and a column, also that symbol's signature and callers."""
        with _explained():
            file = self._file(path)
            offset = None if line is None else _offset(read_text(file), line, column)
            settings = load_settings(self._root, editor=self._editor_choices())
            async with self._warm.under(settings) as gate:
                probes = await gate.probe(file, offset)
        return _result(describe_probes(probes, self._root), probes_as_json(probes, self._root))

    async def check_edit(
        self,
        ctx: Context,
        path: _Path,
        content: _Content = None,
        old: _Old = None,
        new: _New = None,
    ) -> CallToolResult:
        """Judges an edit without writing it: PASS, HOLD with the errors, or UNCHECKED."""
        with _explained():
            changes = preview([self._edit(path, content, old, new)], self._root)
            return self._verdict(await self._step(changes, spends_approval=False), changes, ctx)

    async def apply_edit(
        self,
        ctx: Context,
        path: _Path,
        content: _Content = None,
        old: _Old = None,
        new: _New = None,
    ) -> CallToolResult:
        """Writes an edit unless the verdict is HOLD. Errors that it causes elsewhere are debts."""
        with _explained():
            async with self._writing:
                file, edits = self._file(path), [self._edit(path, content, old, new)]
                require_writable(file)
                source = read_source(file) if file.exists() else SourceFile("")
                changes = preview(edits, self._root)
                report = await self._step(changes, spends_approval=True)
                if report.verdict.held or not changes:
                    return self._verdict(report, changes, ctx, written=False)
                if preview(edits, self._root) != changes:
                    raise InputError(f"{path} changed during the check. Read it and try again.")
                save(file, source.encode(changes[0].after or ""))
                return self._verdict(report, changes, ctx, written=True)

    async def next(
        self,
        base: _Base = "HEAD",
        apply: Annotated[bool, Field(description="Write the edits that mend an error.")] = False,
    ) -> CallToolResult:
        """The checked edits that should follow the uncommitted work, in all files.

        Call it after a rename, a move or a change of parameters, instead of editing each caller.
        For a new parameter, mend one caller first.
        """
        with _explained():
            async with self._writing:
                changes = await asyncio.to_thread(changes_since_commit, self._root, base)
                settings = settings_before(self._root, changes, self._editor_choices())
                async with self._warm.under(settings) as gate:
                    found = await Finder(gate.checkers).all_for(changes)
                if apply and found.repairs:
                    apply_changes(changes_of(found.repairs), self._root)
        text = describe_edits(found, self._root, is_applied=apply)
        return _result(text, edits_as_json(found, self._root))

    async def verify(self, ctx: Context, base: _Base = "HEAD") -> CallToolResult:
        """Checks all uncommitted work and its dependents. The work is done only if this passes."""
        with _explained():
            changes = await asyncio.to_thread(changes_since_commit, self._root, base)
            settings = settings_before(self._root, changes, self._editor_choices())
            report = await self._judge.judge(changes, Stage.FINISHED, settings)
            return self._verdict(report, changes, ctx)

    def _file(self, path: str) -> Path:
        inside(file := locate(path, self._root), self._root)
        return file

    def _edit(self, path: str, content: str | None, old: str | None, new: str | None) -> Edit:
        if content is not None and old is None and new is None:
            text = saved(self._file(path))
            return Edit("write", path, with_line_ends_of(text, content) if text else content)
        if content is not None or old is None or new is None:
            raise InputError("Give either content, or both old and new.")
        # Whether `old` is found would spell out a private file, one guess at a time.
        editor = self._editor_choices()
        exclude = load_settings(self._root, editor=editor, on_problem=lambda problem: None).exclude
        if reason := why_private(self._file(path), self._root, exclude):
            raise InputError(f"Text cannot be replaced in {path}. {reason}")
        return Edit("replace", path, new, old)

    async def _step(self, changes: list[FileChange], *, spends_approval: bool) -> Report:
        objections = list(objections_to_changes(changes, self._root))
        settings = settings_before(self._root, changes, self._editor_choices())
        return await self._judge.judge(
            changes, Stage.STEP, settings, objections, spends_approval=spends_approval
        )

    def _verdict(
        self, report: Report, changes: list[FileChange], ctx: Context, written: bool | None = None
    ) -> CallToolResult:
        client = ctx.session.client_params
        caller = f"{client.client_info.name[:40]} (MCP)" if client else "MCP"
        exclude = settings_before(self._root, changes, self._editor_choices()).exclude
        Journal(self._root).record(report, caller, changes, exclude)
        text, fields = describe(report, self._root), as_json(report, self._root)
        if written is not None:
            text += "\n\nThe edit was written." if written else "\n\nNothing was written."
            fields = {**fields, "written": written}
        return _result(text, fields)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """The SDK hides the message of any error but its own."""
    try:
        yield
    except (AiLspError, OSError, UnicodeError) as error:
        raise ToolError(str(error)) from error


def _offset(text: str, line: int, column: int | None) -> int:
    lines = Lines(text)
    if column is None:
        raise InputError("Give the symbol's column too.")
    if line > len(lines) or column > len(lines.content(line - 1)) + 1:
        raise InputError(f"The file has no line {line} with a column {column}.")
    return lines.offset(line - 1, column - 1)


def _result(text: str, fields: dict[str, object]) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=fields)
