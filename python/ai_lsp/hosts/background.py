"""The daemon that hooks start: `python -m ai_lsp.hosts.background ROOT`."""

import asyncio
import contextlib
import functools
import shutil
import sys
import time
from pathlib import Path

from ai_lsp.daemon.address import Message, folder_for
from ai_lsp.daemon.server import Daemon
from ai_lsp.gate.warm import WarmGate
from ai_lsp.hosts.events import HookCall
from ai_lsp.hosts.handler import HookHandler
from ai_lsp.system.closing import closing

_ABANDONED_SECONDS = 30 * 24 * 60 * 60


async def serve(root: Path) -> None:
    folder = folder_for(root)
    async with closing(WarmGate(root)) as warm:
        # Made at the first request, when the daemon before this one has saved its last session.
        handler = functools.cache(lambda: HookHandler(root, folder, warm))

        async def answer(request: Message) -> Message:
            return (await handler().answer(HookCall.from_json(request["event"])))._asdict()

        await Daemon(root, answer).serve()
    _delete_abandoned(folder.parent)


def _delete_abandoned(folders: Path) -> None:
    """Deletes the folders of daemons that have not run for long, which hold copies of code."""
    for folder in folders.glob("*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder)


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1])))
