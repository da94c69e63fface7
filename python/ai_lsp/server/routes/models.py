"""Keys, and choosing a model."""

from dataclasses import replace

from ai_lsp.server import model_choice
from ai_lsp.server.editor import Editor
from ai_lsp.server.progress import editor_progress
from ai_lsp.server.routes.requests import Params, request


def add(editor: Editor) -> None:
    workspaces = editor.workspaces

    @editor.server.feature("aiLsp/keys")
    def keys_changed(keys: dict[str, str]) -> None:
        editor.retire(workspaces.use_keys(keys))

    @request(editor, "aiLsp/services")
    async def services(_: Params) -> object:
        return await model_choice.services(workspaces.settings)

    @request(editor, "aiLsp/keySlot")
    async def key_slot(params: Params) -> object:
        return model_choice.key_need(params["provider"], params["baseUrl"])

    @request(editor, "aiLsp/listModels")
    async def list_models(params: Params) -> object:
        role, provider, base_url = params["role"], params["provider"], params["baseUrl"]
        return await model_choice.model_names(role, provider, base_url, workspaces.keys)

    @request(editor, "aiLsp/tryModel")
    async def try_model(params: Params) -> str:
        chosen = replace(
            workspaces.settings,
            provider=params["provider"],
            base_url=params["baseUrl"],
            model=params["model"],
        )
        async with editor_progress(editor.server, "AI LSP") as progress:
            return await model_choice.trial(params["role"], chosen, workspaces.keys, progress)
