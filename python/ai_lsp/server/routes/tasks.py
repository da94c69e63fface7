"""Tasks, edits of a selection, and applying their results."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types

from ai_lsp.server.editor import Editor
from ai_lsp.server.routes.requests import Params, request, require_trust

if TYPE_CHECKING:
    from ai_lsp.server.tasks import Tasks


def add(editor: Editor) -> None:
    @cache
    def tasks() -> "Tasks":
        from ai_lsp.server.tasks import Tasks

        return Tasks(editor)

    @request(editor, "aiLsp/hasChatModel")
    async def has_chat_model(_: Params) -> bool:
        return editor.workspaces.settings.task_provider != "none"

    @request(editor, "aiLsp/runTask")
    async def run(params: Params) -> object:
        require_trust(editor, "run a task in it")
        root = Path(params["folder"]).resolve()
        proposal = await tasks().run(root, params["goal"], params["mode"])
        return proposal.as_json(editor.addresses)

    @request(editor, "aiLsp/editSelection")
    async def edit_selection(params: Params) -> object:
        ends = (types.Position(**params["range"][end]) for end in ("start", "end"))
        selection, instruction = types.Range(*ends), params["instruction"]
        proposal = await tasks().edit_selection(params["uri"], selection, instruction)
        return proposal.as_json(editor.addresses)

    @request(editor, "aiLsp/applyProposal")
    async def apply(_: Params) -> None:
        await tasks().apply()
