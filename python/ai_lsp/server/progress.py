"""Long work as the editor's own progress display."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.domain.progress import Progress, no_progress


@asynccontextmanager
async def editor_progress(server: LanguageServer, title: str) -> AsyncIterator[Progress]:
    """Shows progress until the block ends. The display's Cancel button cancels the task."""
    window = server.client_capabilities.window
    if not (window and window.work_done_progress):
        yield no_progress
        return
    display, token = server.work_done_progress, str(uuid.uuid4())
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    last = types.WorkDoneProgressReport()

    def report(message: str, share: float | None) -> None:
        nonlocal last
        # VS Code drops reports without a percentage once it has been given one.
        percentage = (last.percentage or 0) if share is None else int(share * 100)
        if share is not None and share < 1:
            message += f" {percentage}%"  # The status bar draws only the message.
        update = types.WorkDoneProgressReport(message=message, percentage=percentage)
        if update != last:
            last = update
            loop.call_soon_threadsafe(display.report, token, update)

    await display.create_async(token)
    display.begin(token, types.WorkDoneProgressBegin(title, cancellable=True, percentage=0))
    display.tokens[token].add_done_callback(lambda _: task and task.cancel())
    try:
        yield report
    finally:
        display.end(token, types.WorkDoneProgressEnd())
