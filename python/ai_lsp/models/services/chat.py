"""The task agent's model, behind a service. One deadline covers a question and all its retries."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from math import ceil
from typing import Any

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.chat import REPLY_TIMEOUTS, Message, Reply, Tool
from ai_lsp.models.services.client import Deadline, ServiceClient
from ai_lsp.models.services.dialects import adapted
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.models.services.faults import Fault, ServiceError
from ai_lsp.models.services.messages import assemble, conversation
from ai_lsp.models.services.protocols import COMPLETIONS, RESPONSES, exchange, protocol_of
from ai_lsp.models.services.replies import choice_of, reached_limit

_PAUSES = (0.5, 2.0, 4.0)
_SILENT_TIMEOUTS = 4


class ServiceChat:
    def __init__(
        self,
        endpoint: Endpoint,
        timeout: float,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._endpoint, self._timeout, self._sleep = endpoint, timeout, sleep
        self._client = ServiceClient(endpoint)
        self._protocol = protocol_of(endpoint)

    @property
    def description(self) -> str:
        return self._endpoint.description

    @property
    def is_remote(self) -> bool:
        return self._endpoint.is_remote

    async def ask(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
        body = adapted(self._endpoint, conversation(messages, tools))
        body |= {"model": self._endpoint.model} if self._endpoint.model else {}
        await self._client.connect()
        deadline = Deadline.after(self._timeout * REPLY_TIMEOUTS, self._timeout * _SILENT_TIMEOUTS)
        for pause in _PAUSES:
            try:
                return await self._ask_once(body, deadline)
            except ServiceError as error:
                asked = error.fault.retry_after
                if not error.fault.is_transient or pause >= deadline.remaining:
                    raise
                if asked >= deadline.remaining:
                    raise ModelError(f"{error} It asks for a pause of {ceil(asked)} s.") from None
            await self._sleep(max(pause, asked))
        return await self._ask_once(body, deadline)

    async def close(self) -> None:
        await self._client.close()

    async def _ask_once(self, body: dict[str, Any], deadline: Deadline) -> Reply:
        url = self._endpoint.url(self._protocol.path)
        try:
            async with aclosing(exchange(self._protocol, self._client, url, body, deadline)) as got:
                events = [event async for event in got]
        except ServiceError as error:
            # A gateway may have its own name for a model, so its refusal is all that tells.
            if self._protocol is not COMPLETIONS or "v1/responses" not in error.fault.quote:
                raise
            self._protocol = RESPONSES
            return await self._ask_once(body, deadline)
        try:
            reply = assemble(events, body)
        except (TypeError, ValueError, AttributeError):
            raise self._client.failure(Fault("sent a reply of an unknown shape")) from None
        if reply.message.text.strip() or reply.message.calls:
            return reply
        if any(map(reached_limit, events)):
            raise self._client.failure(Fault("reached its token limit before it wrote anything"))
        if any(choice_of(event).get("finish_reason") == "content_filter" for event in events):
            raise self._client.failure(Fault("withheld its reply because of a content filter"))
        raise self._client.failure(Fault("sent an empty reply", is_transient=True))
