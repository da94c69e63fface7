"""A scripted model service for coding agents, in the four wire formats that they speak."""

import json

from tests.support.loopback import LoopbackServer, begin_reply


class AgentService(LoopbackServer):
    """Answers each request of an agent's main loop with the next step of the script.

    A step is `[tool, arguments]`, or a text with which the model tries to stop. `turns` gets each
    such request, with whatever `observe()` saw at that moment.
    """

    def __init__(self, script, observe):
        self.turns = []
        self._script, self._observe = list(script), observe

    def answer(self, handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length") or 0)).decode()
        path = handler.path.partition("?")[0]
        speak = next((speak for end, speak in _FORMATS.items() if path.endswith(end)), None)
        if speak is None:
            begin_reply(handler, 404)
            return
        step = "Done."
        if json.loads(body).get("tools"):  # Titles and the like are asked for without tools.
            self.turns.append({"request": body, "files": self._observe()})
            step = self._script.pop(0) if self._script else step
        begin_reply(handler, Content_Type="text/event-stream")
        for event in speak(step, f"call_{len(self.turns)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            handler.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if speak is _chat:
            handler.wfile.write(b"data: [DONE]\n\n")


def _messages(step, call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": call, "type": "message", "role": "assistant", "model": "scripted"}
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": call, "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    ending = "end_turn" if isinstance(step, str) else "tool_use"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, call):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step[1], str):
        item = {"type": "custom_tool_call", "call_id": call, "name": step[0], "input": step[1]}
    else:
        arguments = json.dumps(step[1])
        item = {"type": "function_call", "call_id": call, "name": step[0], "arguments": arguments}
    yield {"type": "response.created", "response": {"id": call}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": call}}


def _generate_content(step, call):
    if isinstance(step, str):
        part = {"text": step}
    else:
        part = {"functionCall": {"id": call, "name": step[0], "args": step[1]}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def _chat(step, call):
    if isinstance(step, str):
        delta, ending = {"content": step}, "stop"
    else:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        tool_call = {"index": 0, "id": call, "type": "function", "function": function}
        delta, ending = {"tool_calls": [tool_call]}, "tool_calls"
    chunk = {"id": call, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": ending}]}


_FORMATS = {
    "/messages": _messages,
    "/responses": _responses,
    ":streamGenerateContent": _generate_content,
    "/chat/completions": _chat,
}
