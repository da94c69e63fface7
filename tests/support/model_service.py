"""A scripted model service that speaks OpenAI's protocol on a loopback port.

with ModelService(["total + 1"]) as service:
    model = create_model(service.settings())

with ModelService([Call("read_file", path="a.py"), "All done."]) as service:
    chat = create_chat_model(service.settings())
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
    headers: dict = field(default_factory=dict)


class Call:
    """A tool call. `Call("edit", "{oops")` sends its arguments as they are."""

    def __init__(self, name, verbatim=None, /, **arguments):
        self.name = name
        self.arguments = json.dumps(arguments) if verbatim is None else verbatim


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

    A reply is the model's text, a `Call`, a tuple of texts and calls, a `Raw` or a `Stall`.
    """

    def __init__(self, replies):
        self.replies = replies
        self.requests = []

    @property
    def url(self):
        return f"{self.address}/v1"

    def settings(self, **changes):
        chosen = {"provider": "openai-compatible", "base_url": self.url, "model": "scripted"}
        chosen |= {f"task_{name}": value for name, value in chosen.items()}
        return Settings(**chosen | changes)

    @property
    def flags(self):
        return ("--provider", "openai-compatible", "--base-url", self.url, "--model", "scripted")

    def answer(self, handler):
        body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"] or 0)) or "{}")
        headers = {name.lower(): value for name, value in handler.headers.items()}
        request = Request(handler.path, headers, body)
        self.requests.append(request)
        if callable(self.replies):
            reply = self.replies(request)
        else:
            reply = self.replies[min(len(self.requests), len(self.replies)) - 1]
        if isinstance(reply, Raw):
            begin_reply(handler, reply.status, Content_Type="application/json", **reply.headers)
            handler.wfile.write(reply.body.encode())
        else:
            _stream(handler, request, reply, len(self.requests))


def _choices(request, reply, number):
    content = reply.text if isinstance(reply, Stall) else reply
    parts = content if isinstance(content, tuple) else (content,)
    for text in (part for part in parts if isinstance(part, str)):
        for word in re.findall(r" ?\w+|\W", text):
            yield {"delta": {"content": word}} if "chat" in request.path else {"text": word}
    for index, call in enumerate(part for part in parts if isinstance(part, Call)):
        half = len(call.arguments) // 2
        opening = {"name": call.name, "arguments": call.arguments[:half]}
        for part in (
            {"id": f"call_{number}_{index}", "type": "function", "function": opening},
            {"function": {"arguments": call.arguments[half:]}},
        ):
            yield {"delta": {"tool_calls": [{"index": index, **part}]}}
    if not isinstance(reply, Stall):
        yield {"finish_reason": "stop"}


def _stream(handler, request, reply, number):
    begin_reply(handler, Content_Type="text/event-stream")
    for choice in _choices(request, reply, number):
        handler.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
    if not isinstance(reply, Stall):
        handler.wfile.write(b"data: [DONE]\n\n")
        return
    try:
        while not select.select([handler.connection], [], [], 0.1)[0]:
            handler.wfile.write(b": keep-alive\n\n")
    finally:
        request.abandoned.set()
