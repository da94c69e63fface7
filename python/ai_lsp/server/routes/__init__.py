"""Every message that the server takes, by subject. Routes only unpack and pass on."""

from ai_lsp.server.editor import Editor
from ai_lsp.server.routes import documents, gate, ghost_text, lifecycle, models, tasks


def add_routes(editor: Editor) -> None:
    for subject in (lifecycle, documents, ghost_text, gate, models, tasks):
        subject.add(editor)
