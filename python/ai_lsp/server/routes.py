"""Every message that the server takes, by subject. Routes only unpack and pass on.

Only this module reaches into `Editor` for its parts. Each part is handed what it needs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ai_lsp.domain.errors import AiLspError
from ai_lsp.server import model_choice
from ai_lsp.server.editor import Editor
from ai_lsp.server.progress import editor_progress
from ai_lsp.server.protocol import ACCEPTED, KEY_PROBLEM, Params, request
from ai_lsp.settings.sources import PROJECT_FILE


def add_routes(editor: Editor) -> None:
    _add_lifecycle(editor)
    _add_documents(editor)
    _add_notebooks(editor)
    _add_ghost_text(editor)
    _add_next_edits(editor)
    _add_gate(editor)
    _add_models(editor)
    _add_tasks(editor)


def _add_lifecycle(editor: Editor) -> None:
    on = editor.server.feature

    async def install_launcher() -> None:
        from ai_lsp.hosts import launcher

        launcher.install()

    @on(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        editor.configure(params.initialization_options)

    @on(types.INITIALIZED)
    def initialized(_: Any) -> None:
        editor.prepare()
        editor.background.start(editor.verdicts.watch())
        editor.next_edits.watch_files()
        # A team's hooks look for it, and an update of the extension moves what it starts.
        editor.background.start(install_launcher())

    @on(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: types.DidChangeConfigurationParams) -> None:
        editor.configure(params.settings)
        editor.prepare()

    @on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: Any) -> None:
        editor.configure()

    @on("aiLsp/setup")
    def setup(_: Any) -> None:
        editor.prepare(download_requested=True)


def _add_documents(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        editor.open(params.text_document)

    @on(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        editor.change(params)
        editor.ghost_text.auto_import.documents_changed()

    @on(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        if PurePosixPath(params.text_document.uri).name == PROJECT_FILE:
            editor.configure()
        editor.next_edits.look_again()

    @on(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        editor.close_document(params.text_document.uri)

    @on("aiLsp/activeDocument")
    def activated(params: dict[str, Any]) -> None:
        editor.choose_active(params["uri"], types.Position(**params["position"]))

    @on("aiLsp/cursorMoved")
    def cursor_moved(_: Any) -> None:
        editor.cursor_moved()

    @on("aiLsp/cursorCount")
    def cursor_count(params: dict[str, int]) -> None:
        editor.count_cursors(params["count"])


def _add_notebooks(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.NOTEBOOK_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenNotebookDocumentParams) -> None:
        editor.notebooks.open(params, editor.untitled_folder)

    @on(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeNotebookDocumentParams) -> None:
        editor.notebooks.change(params)
        editor.leave_suggestion()
        editor.ghost_text.auto_import.documents_changed()

    @on(types.NOTEBOOK_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseNotebookDocumentParams) -> None:
        editor.notebooks.close(params)


def _add_ghost_text(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
    async def inline_completion(params: types.InlineCompletionParams) -> types.InlineCompletionList:
        return types.InlineCompletionList(await editor.ghost_text.complete(params))

    @editor.server.command(ACCEPTED)
    def accepted() -> None:
        editor.ghost_text.statistics.accepted()

    @on("aiLsp/statistics")
    def statistics(_: Any) -> dict[str, str]:
        parts = editor.ghost_text.statistics, editor.next_edits.offers
        return {"report": "\n\n".join(part.report() for part in parts)}

    @on("aiLsp/lastHeld")
    def last_held(_: Any) -> dict[str, str] | None:
        report = editor.ghost_text.last_held
        return {"report": report} if report else None


def _add_next_edits(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        editor.next_edits.files_changed(params.changes)

    @on(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        return editor.next_edits.quick_fixes(params)

    @on("aiLsp/dismissEdit")
    def dismiss(params: Params) -> None:
        editor.next_edits.dismiss(params["id"])

    @on("aiLsp/offerEdits")
    def offer(params: Params) -> None:
        editor.next_edits.offer(is_wanted=params["isWanted"])

    @request(editor.server, "aiLsp/reviewRepairs")
    async def review(_: Params) -> object:
        return (await editor.next_edits.review()).as_json(editor.addresses)

    @request(editor.server, "aiLsp/applyRepairs")
    async def apply(_: Params) -> None:
        await editor.next_edits.apply_reviewed()


def _add_gate(editor: Editor) -> None:
    @request(editor.server, "aiLsp/symbolRows")
    async def symbol(params: Params) -> object:
        from ai_lsp.server.gate_view import symbol_rows

        document = editor.documents.get(params["uri"])
        if not (document and document.is_file):
            return []
        path, offset = document.path, document.offset(types.Position(**params["position"]))
        rows = await symbol_rows(editor.workspaces.gate(path), path, offset, editor.addresses)
        return [row.as_json() for row in rows]

    @request(editor.server, "aiLsp/verdictRows")
    async def verdicts(_: Params) -> object:
        from ai_lsp.server.gate_view import verdict_rows

        rows = editor.next_edits.problems.rows()
        rows += verdict_rows(editor.verdicts.recent(), editor.addresses)
        return [row.as_json() for row in rows]

    @request(editor.server, "aiLsp/heldEdit")
    async def held_edit(params: Params) -> object:
        return editor.verdicts.review(Path(params["root"]), params["id"]).as_json(editor.addresses)

    @request(editor.server, "aiLsp/approve")
    async def approve(params: Params) -> None:
        editor.verdicts.approve(Path(params["root"]), params["id"])

    @request(editor.server, "aiLsp/agents")
    async def agents(_: Params) -> object:
        from ai_lsp.hosts.connect import TITLES

        return [{"host": host, "title": title} for host, title in TITLES.items()]

    @request(editor.server, "aiLsp/connect")
    async def connect(params: Params) -> str:
        from ai_lsp.hosts.connect import connect

        _require_trust(editor, "connect an agent to it")
        return connect(params["host"], Path(params["folder"]).resolve(), params["remove"])


def _add_models(editor: Editor) -> None:
    workspaces = editor.workspaces

    @editor.server.feature("aiLsp/keys")
    def keys_changed(keys: dict[str, str]) -> None:
        editor.close_in_background(workspaces.use_keys(keys))

    @request(editor.server, "aiLsp/services")
    async def services(_: Params) -> object:
        return await model_choice.services(workspaces.settings)

    @request(editor.server, "aiLsp/keySlot")
    async def key_slot(params: Params) -> object:
        return model_choice.key_need(params["provider"], params["baseUrl"])

    @request(editor.server, "aiLsp/listModels")
    async def list_models(params: Params) -> object:
        role, provider, base_url = params["role"], params["provider"], params["baseUrl"]
        with _key_problems():
            return await model_choice.model_names(role, provider, base_url, workspaces.keys)

    @request(editor.server, "aiLsp/tryModel")
    async def try_model(params: Params) -> str:
        chosen = replace(
            workspaces.settings,
            provider=params["provider"],
            base_url=params["baseUrl"],
            model=params["model"],
        )
        async with editor_progress(editor.server, "AI LSP") as progress:
            with _key_problems():
                return await model_choice.try_model(
                    params["role"], chosen, workspaces.keys, progress
                )


def _add_tasks(editor: Editor) -> None:
    @request(editor.server, "aiLsp/hasChatModel")
    async def has_chat_model(_: Params) -> bool:
        return editor.workspaces.settings.task_provider != "none"

    @request(editor.server, "aiLsp/runTask")
    async def run(params: Params) -> object:
        _require_trust(editor, "run a task in it")
        root = Path(params["folder"]).resolve()
        proposal = await editor.tasks.run(root, params["goal"], params["mode"])
        return proposal.as_json(editor.addresses)

    @request(editor.server, "aiLsp/editSelection")
    async def edit_selection(params: Params) -> object:
        ends = (types.Position(**params["range"][end]) for end in ("start", "end"))
        selection, instruction = types.Range(*ends), params["instruction"]
        proposal = await editor.tasks.edit_selection(params["uri"], selection, instruction)
        return proposal.as_json(editor.addresses)

    @request(editor.server, "aiLsp/applyProposal")
    async def apply(_: Params) -> None:
        await editor.tasks.apply()


@contextmanager
def _key_problems() -> Iterator[None]:
    try:
        yield
    except AiLspError as error:
        if problem := model_choice.key_problem(str(error)):
            raise JsonRpcException(problem, KEY_PROBLEM) from error
        raise


def _require_trust(editor: Editor, action: str) -> None:
    if not editor.workspaces.options.trusted:
        raise AiLspError(f"Trust this workspace before you {action}.")
