"""Ghost text, and the reports about it."""

from typing import Any

from lsprotocol import types

from ai_lsp.server.editor import Editor
from ai_lsp.server.protocol import ACCEPTED


def add(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
    async def inline_completion(params: types.InlineCompletionParams) -> types.InlineCompletionList:
        return types.InlineCompletionList(await editor.ghost_text.complete(params))

    @editor.server.command(ACCEPTED)
    async def accepted(uri: str, missing_import: str) -> None:
        await editor.ghost_text.accepted(uri, missing_import)

    @on("aiLsp/statistics")
    def statistics(_: Any) -> dict[str, str]:
        return {"report": editor.ghost_text.statistics.report()}

    @on("aiLsp/lastHeld")
    def last_held(_: Any) -> dict[str, str] | None:
        report = editor.ghost_text.last_held
        return {"report": report} if report else None
