"""Starting, settings and downloads."""

from typing import Any

from lsprotocol import types

from ai_lsp.server.editor import Editor


def add(editor: Editor) -> None:
    on = editor.server.feature

    async def refresh_launcher() -> None:
        from ai_lsp.hosts import launcher

        launcher.refresh()

    @on(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        editor.configure(params.initialization_options)

    @on(types.INITIALIZED)
    def initialized(_: Any) -> None:
        editor.prepare()
        editor.background.start(editor.verdicts.watch())
        # An update of the extension moves the program that connected agents call.
        editor.background.start(refresh_launcher())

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
