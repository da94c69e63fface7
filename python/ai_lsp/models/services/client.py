"""The one place where a request leaves for a service.

A request carries this endpoint's key and no other, follows no redirect, is not repeated here, and
ends at its deadline. Every failure is a `ServiceError`, with no key in its message.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

import httpx2

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.connections import cause_of, network_options
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.models.services.faults import UNKNOWN_MODEL, WRONG_KEY, Fault, ServiceError, refusal
from ai_lsp.models.services.replies import Event, ReplyError, events_of

if TYPE_CHECKING:
    import openai

# The `openai` package adds headers from OPENAI_* variables, which are meant for another service.
_OUR_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}
# Long enough that a pause in typing does not cost a new handshake.
_KEEP_ALIVE_SECONDS = 120
_CONNECT_SECONDS = 10
_LONGEST_QUOTE = 240
# Anything shorter is a stand-in for a server that takes any key, and may be a part of any word.
_SHORTEST_KEY = 4


@dataclass(frozen=True)
class Deadline:
    """A request's time limit. `at` is on the loop's clock; `silence` limits each event's wait."""

    seconds: float
    at: float
    silence: float

    @classmethod
    def after(cls, seconds: float, silence: float | None = None) -> "Deadline":
        return cls(seconds, asyncio.get_running_loop().time() + seconds, silence or seconds)

    @property
    def remaining(self) -> float:
        return self.at - asyncio.get_running_loop().time()


class ServiceClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client: openai.AsyncOpenAI | None = None

    async def connect(self) -> "openai.AsyncOpenAI":
        """Creates the client, in a thread because its import takes half a second. Sends nothing."""
        if self._client is None:
            client = await asyncio.to_thread(self._new_client, self._endpoint.origin)
            self._client = self._client or client
        return self._client

    async def events(
        self, url: str, body: dict[str, Any] | None, deadline: Deadline
    ) -> AsyncGenerator[Event]:
        """Posts the body, or gets the address. Closing the generator closes the connection."""
        self._endpoint.key()  # Its faults are plainer here than from inside the request.
        has_begun = False
        async with aclosing(_exchange(await self.connect(), url, body)) as events:
            while (event := await self._next(events, deadline, has_begun=has_begun)) is not None:
                has_begun = True
                yield event

    def failure(self, fault: Fault) -> ServiceError:
        quote = fault.quote
        for key in self._endpoint.every_key():  # Some services quote the key that they refuse.
            quote = quote.replace(key, "***") if len(key) >= _SHORTEST_KEY else quote
        quote = "".join(filter(str.isprintable, quote[:_LONGEST_QUOTE])).rstrip(".")
        what, model = fault.what, self._endpoint.model
        if what.startswith(WRONG_KEY) and not self._endpoint.key():
            what = what.replace(WRONG_KEY, "needs a key, and none is set")
        message = f"The model service at {self._endpoint.host} {what}"
        message += f": {quote}." if quote else "."
        if fault.what.startswith(WRONG_KEY):
            message += f" {self._endpoint.key_advice}."
        elif model and (what.startswith(UNKNOWN_MODEL) or fault.status == HTTPStatus.NOT_FOUND):
            message += f" It was asked for the model `{model}`."
        return ServiceError(message, fault)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def _next(
        self, events: AsyncGenerator[Event], deadline: Deadline, *, has_begun: bool
    ) -> Event | None:
        import openai

        remaining = deadline.remaining
        try:
            if remaining <= 0:  # A service that floods us never makes the timer wait.
                raise TimeoutError
            async with asyncio.timeout(min(remaining, deadline.silence)):
                return await anext(events, None)
        except TimeoutError:
            limit = deadline.silence if deadline.silence < remaining else deadline.seconds
            what = "did not finish" if has_begun else "gave no answer"
            fault = Fault(f"{what} within {limit:g} s")
        except openai.APIStatusError as error:
            fault = refusal(error.status_code, error.body, error.response.headers)
        except openai.APIConnectionError as error:
            fault = Fault("cannot be reached", cause_of(error), is_transient=True)
        except httpx2.HTTPError as error:
            fault = Fault("broke off its reply", cause_of(error), is_transient=True)
        except ReplyError as error:
            fault = error.fault
        raise self.failure(fault)

    def _new_client(self, origin: str) -> "openai.AsyncOpenAI":
        import openai

        try:
            connections = httpx2.AsyncClient(
                **network_options(origin),
                follow_redirects=False,
                limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
                event_hooks={"request": [self._set_headers]},
            )
        except (ImportError, ValueError, OSError, httpx2.InvalidURL):
            # The cause is left out because it may quote a proxy's password.
            raise ModelError(
                "The proxy or the certificates that the environment names cannot be used."
            ) from None
        return openai.AsyncOpenAI(
            base_url=origin,
            api_key="unused",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=connections,
        )

    async def _set_headers(self, request: httpx2.Request) -> None:
        for name in set(request.headers) - _OUR_HEADERS:
            del request.headers[name]
        request.headers.update(self._endpoint.headers())


async def _exchange(
    client: "openai.AsyncOpenAI", url: str, body: dict[str, Any] | None
) -> AsyncGenerator[Event]:
    """Sends a request and reads the reply here: `openai` takes only well-formed event streams."""
    send: Any = client.get if body is None else partial(client.post, body=body | {"stream": True})
    response: httpx2.Response = await send(url, cast_to=httpx2.Response, stream=True)
    async with aclosing(response), aclosing(events_of(response)) as events:
        async for event in events:
            yield event
