"""The Gate view, approvals, and connecting other agents."""

from dataclasses import asdict
from pathlib import Path

from lsprotocol import types

from ai_lsp.server.editor import Editor
from ai_lsp.server.routes.requests import Params, request, require_trust


def add(editor: Editor) -> None:
    @request(editor, "aiLsp/symbolRows")
    async def symbol(params: Params) -> object:
        from ai_lsp.server.gate_view import symbol_rows

        document = editor.documents.get(params["uri"])
        if not (document and document.is_file):
            return []
        path, offset = document.path, document.offset(types.Position(**params["position"]))
        rows = await symbol_rows(editor.workspaces.gate(path), path, offset, editor.addresses)
        return [asdict(row) for row in rows]

    @request(editor, "aiLsp/verdictRows")
    async def verdicts(_: Params) -> object:
        from ai_lsp.server.gate_view import verdict_rows

        return [asdict(row) for row in verdict_rows(editor.verdicts.recent(), editor.addresses)]

    @request(editor, "aiLsp/approve")
    async def approve(params: Params) -> None:
        editor.verdicts.approve(Path(params["root"]), params["id"])

    @request(editor, "aiLsp/agents")
    async def agents(_: Params) -> object:
        from ai_lsp.hosts.connect import TITLES

        return [{"host": host, "title": title} for host, title in TITLES.items()]

    @request(editor, "aiLsp/connect")
    async def connect(params: Params) -> str:
        from ai_lsp.hosts.connect import connect

        require_trust(editor, "connect an agent to it")
        return connect(params["host"], Path(params["folder"]).resolve(), params["remove"])
