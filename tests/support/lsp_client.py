"""A minimal editor that talks to the real `ai-lsp serve` over stdio."""

import asyncio
import itertools
import json
import os
import sys
from contextlib import asynccontextmanager

from pygls.uris import from_fs_path

from ai_lsp.domain.positions import Lines
from ai_lsp.languages.registry import language_id

AUTOMATIC, INVOKED = 2, 1
PATIENCE = 90
SERVE = (sys.executable, "-I", "-m", "ai_lsp", "serve")


class Client:
    def __init__(self, process, root, answers):
        self.process, self.root = process, root
        self.answers = answers  # Results for the server's requests, by method.
        self.received = []
        self.texts = {}
        self.status = None
        self._ids = itertools.count(1)
        self._pending = {}
        self._arrived = asyncio.Event()
        self.reading = asyncio.create_task(self._read())

    def notify(self, method, params=None):
        self._write({"method": method, "params": params})

    def send(self, method, params=None):
        """The request's id, and a future for its response, with the status at that moment."""
        request_id = next(self._ids)
        future = self._pending[request_id] = asyncio.get_running_loop().create_future()
        self._write({"id": request_id, "method": method, "params": params})
        return request_id, future

    async def request(self, method, params=None):
        response = await asyncio.wait_for(self.send(method, params)[1], PATIENCE)
        assert "error" not in response, response
        return response["result"]

    def next_version(self):
        return next(self._ids)

    def uri(self, name):
        return name if name.startswith("untitled:") else from_fs_path(str(self.root / name))

    def edit(self, name, marked, language=None):
        """Opens or rewrites a buffer, and returns the position of its `$0`."""
        uri, text = self.uri(name), marked.replace("$0", "")
        document = {"uri": uri, "version": self.next_version()}
        if name in self.texts:
            changes = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.notify("textDocument/didChange", changes)
        else:
            language = language or language_id(self.root / name)
            opened = {**document, "languageId": language, "text": text}
            self.notify("textDocument/didOpen", {"textDocument": opened})
        self.texts[name] = text
        return self.position(name, max(0, marked.find("$0")))

    def close(self, name):
        del self.texts[name]
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(name)}})

    def position(self, name, offset):
        line, character = Lines(self.texts[name]).utf16_position(offset)
        return {"line": line, "character": character}

    def completion_params(self, name, position, trigger=AUTOMATIC, **context):
        return {
            "textDocument": {"uri": self.uri(name)},
            "position": position,
            "context": {"triggerKind": trigger, **context},
        }

    async def items(self, name, position, trigger=AUTOMATIC, **context):
        params = self.completion_params(name, position, trigger, **context)
        return (await self.request("textDocument/inlineCompletion", params))["items"]

    async def complete(self, name, marked, language=None, trigger=AUTOMATIC):
        """The buffer after accepting the ghost text at `$0`, or None if there is none."""
        items = await self.items(name, self.edit(name, marked, language), trigger)
        return self.accepted(name, items[0]) if items else None

    def accepted(self, name, item):
        lines = Lines(self.texts[name])
        start, end = (
            lines.offset_from_utf16(item["range"][side]["line"], item["range"][side]["character"])
            for side in ("start", "end")
        )
        return lines.text[:start] + item["insertText"] + lines.text[end:]

    def sent(self, method):
        """The parameters of each such message that the server has sent."""
        return [message.get("params") for message in self.received if message["method"] == method]

    async def until(self, method, matches=lambda params: True):
        async with asyncio.timeout(PATIENCE):
            while not (found := [params for params in self.sent(method) if matches(params)]):
                self._arrived.clear()
                await self._arrived.wait()
        return found[-1]

    def _write(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    async def _read(self):
        stdout = self.process.stdout
        try:
            while True:
                headers = await stdout.readuntil(b"\r\n\r\n")
                length = int(headers.split(b"Content-Length:")[1].split()[0])
                self._handle(json.loads(await stdout.readexactly(length)))
        except asyncio.IncompleteReadError:
            for future in self._pending.values():
                if not future.done():
                    future.set_result({"error": "The server has ended."})

    def _handle(self, message):
        if "method" not in message:
            future = self._pending.pop(message["id"])
            if not future.done():
                future.set_result({**message, "status": self.status})
            return
        self.received.append(message)
        if message["method"] == "aiLsp/status":
            self.status = message["params"]
        self._arrived.set()
        if "id" in message:
            self._write({"id": message["id"], "result": self.answers.get(message["method"])})


@asynccontextmanager
async def editor(
    root, settings=None, *, env=None, answers=None, options=None, stderr=None, command=SERVE
):
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=stderr,
        env={**os.environ, **(env or {})},
    )
    client = Client(process, root, answers or {})
    try:
        client.initialized = await client.request(
            "initialize",
            {
                "processId": os.getpid(),
                "rootUri": from_fs_path(str(root)),
                "capabilities": {
                    "general": {"positionEncodings": ["utf-8", "utf-16"]},
                    "workspace": {"applyEdit": True},
                    "window": {"workDoneProgress": True},
                },
                "initializationOptions": {"settings": settings or {}, **(options or {})},
            },
        )
        client.notify("initialized", {})
        yield client
    finally:
        process.stdin.close()
        await asyncio.wait_for(process.wait(), PATIENCE)
        await client.reading
