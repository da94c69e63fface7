"""A daemon that answers with its process id: `echo_daemon.py TRANSPORT IDLE_SECONDS BUILD ROOT`."""

import asyncio
import os
import sys
from pathlib import Path

import ai_lsp

transport, idle_seconds, version, root = sys.argv[1:]
ai_lsp.__version__ += version  # Stands for another release, so it comes before the other imports.

from ai_lsp.daemon.server import Daemon  # noqa: E402
from ai_lsp.domain.errors import InputError  # noqa: E402


async def answer(request):
    await asyncio.sleep(request.get("sleep", 0))
    if "refuse" in request:
        raise InputError(request["refuse"])
    return {"pid": os.getpid(), "share": 1 / request.get("among", 1), **request}


with Path(root, "starts").open("a") as starts:
    print(os.getpid(), file=starts)
options = {"idle_seconds": float(idle_seconds), "has_unix_sockets": transport == "unix"}
asyncio.run(Daemon(Path(root), answer, **options).serve())
