"""A scripted model service that speaks OpenAI's protocol on a loopback port.

with ModelService(["total + 1"]) as service:
    model = create_model(service.settings())
"""

import json
import re
import select
import threading
from dataclasses import dataclass, field

from ai_lsp.settings.schema import Settings
from tests.support.loopback import LoopbackServer, begin_reply


@dataclass(frozen=True)
class Raw:
    """A reply that is sent exactly as it is."""

    body: str
    status: int = 200


@dataclass(frozen=True)
class Stall:
    """Streams its text, and then only keep-alives until the client leaves."""

    text: str = ""


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict
    abandoned: threading.Event = field(default_factory=threading.Event)

    @property
    def prompt(self):
        return (
            self.body["prompt"] if "prompt" in self.body else self.body["messages"][-1]["content"]
        )


class ModelService(LoopbackServer):
    """`replies` is a list, whose last entry repeats, or a function of the `Request`.

    A reply is the model's text, a `Raw` or a `Stall`.
    """

    def __init__(self, replies):
        self.replies = replies
        self.requests = []

    @property
    def url(self):
        return f"{self.address}/v1"

    def settings(self, **changes):
        chosen = {"provider": "openai-compatible", "base_url": self.url, "model": "scripted"}
        return Settings(**chosen | changes)

    def answer(self, handler):
        body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in handler.headers.items()}
        request = Request(handler.path, headers, body)
        self.requests.append(request)
        if callable(self.replies):
            reply = self.replies(request)
        else:
            reply = self.replies[min(len(self.requests), len(self.replies)) - 1]
        if isinstance(reply, Raw):
            begin_reply(handler, reply.status, Content_Type="application/json")
            handler.wfile.write(reply.body.encode())
        else:
            _stream(handler, request, reply)


def _stream(handler, request, reply):
    begin_reply(handler, Content_Type="text/event-stream")
    for word in re.findall(r" ?\w+|\W", reply.text if isinstance(reply, Stall) else reply):
        choice = {"delta": {"content": word}} if "chat" in request.path else {"text": word}
        handler.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
    if not isinstance(reply, Stall):
        handler.wfile.write(b"data: [DONE]\n\n")
        return
    try:
        while not select.select([handler.connection], [], [], 0.1)[0]:
            handler.wfile.write(b": keep-alive\n\n")
    finally:
        request.abandoned.set()
