"""The one undoable edit that applies the changes which the user has said yes to."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.changes.difference import common_prefix_length
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.positions import Lines, with_lf
from ai_lsp.server.addresses import Addresses
from ai_lsp.server.documents import Document, Documents
from ai_lsp.system.files import read_text
from ai_lsp.system.platforms import only_changes_case

_Step = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


async def apply_in_editor(
    server: LanguageServer,
    changes: Sequence[FileChange],
    documents: Documents,
    addresses: Addresses,
) -> None:
    edit = workspace_edit(changes, documents, addresses)
    result = await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "AI LSP"))
    if not result.applied:
        raise AiLspError(f"The editor refused the edit. {result.failure_reason or ''}")


def workspace_edit(
    changes: Sequence[FileChange], documents: Documents, addresses: Addresses
) -> types.WorkspaceEdit:
    """The edit that applies the changes. Raises if a file has changed since they began."""
    for change in changes:
        _require_untouched(change, documents.at(change.old_path))
    steps = [step for change in changes for step in _steps(change, addresses)]
    return types.WorkspaceEdit(document_changes=steps)


def _steps(change: FileChange, addresses: Addresses) -> Iterator[_Step]:
    old_uri, uri = addresses.uri_of(change.old_path), addresses.uri_of(change.path)
    if change.after is None:
        yield types.DeleteFile(old_uri)
        return
    if change.moved_from:
        yield types.RenameFile(old_uri, uri)
    elif change.before is None:
        yield types.CreateFile(uri)
    edit = _smallest_edit(with_lf(change.before or ""), with_lf(change.after))
    yield types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri), [edit])


def _require_untouched(change: FileChange, opened: Document | None) -> None:
    if change.unreadable:
        raise AiLspError(f"Nothing was applied: {change.path.name} is not text. Use the patch.")
    # The editor evens out line ends, and keeps the file's own when it applies an edit.
    now = opened.text if opened else _on_disk(change.old_path)
    is_same = (now and with_lf(now)) == (change.before and with_lf(change.before))
    is_taken = change.path.exists() and not only_changes_case(change.moved_from, change.path)
    if not is_same or (change.moved_from and is_taken):
        raise AiLspError(f"Nothing was applied: {change.path.name} has changed meanwhile.")


def _on_disk(path: Path) -> str | None:
    return read_text(path) if path.exists() else None


def _smallest_edit(before: str, after: str) -> types.TextEdit:
    """Leaves both ends of the file alone, and with them most cursors, folds and breakpoints."""
    start = common_prefix_length(before, after)
    kept = common_prefix_length(before[start:][::-1], after[start:][::-1])
    lines = Lines(before)
    ends = (types.Position(*lines.utf16_position(end)) for end in (start, len(before) - kept))
    return types.TextEdit(types.Range(*ends), after[start : len(after) - kept])
