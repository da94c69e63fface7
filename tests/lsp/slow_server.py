"""A language server that calls every file clean until the file named by its argument exists.

It objects to the word `wrong`. With the option `announces`, it reports that it is loading. With
`parses`, it finds syntax errors meanwhile. With the setting `slow.word`, it objects to that too.
"""

import sys
import threading
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server, loaded, options = LanguageServer("slow", "1"), threading.Event(), {}
START = types.Position(0, 0)


def load():
    while not Path(sys.argv[1]).exists():
        time.sleep(0.02)
    loaded.set()
    server.work_done_progress.end("loading", types.WorkDoneProgressEnd())


@server.feature(types.INITIALIZE)
def initialize(params):
    options.update(params.initialization_options or {})


@server.feature(types.INITIALIZED)
def initialized(params):
    if options.get("announces"):
        server.work_done_progress.begin("loading", types.WorkDoneProgressBegin("Loading"))
    threading.Thread(target=load, daemon=True).start()


@server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC)
async def diagnose(params):
    text = server.workspace.get_text_document(params.text_document.uri).source
    asked = types.ConfigurationParams([types.ConfigurationItem(section="slow.word")])
    [word] = await server.workspace_configuration_async(asked)
    faults = ["{[("] if options.get("parses") else []
    if loaded.is_set():
        faults = ["{[(", "wrong", word or "wrong"]
    found = {fault for fault in faults if fault in text}
    folder = Path(server.workspace.root_path).name
    return types.RelatedFullDocumentDiagnosticReport(
        [types.Diagnostic(types.Range(START, START), f"{it} in {folder}") for it in found]
    )


server.start_io()
