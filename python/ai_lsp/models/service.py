"""Ghost text from a service that speaks OpenAI's protocol.

A request is never retried, has one overall deadline, and carries only the key that the user gave
to AI LSP. After a failure the service is left alone for a while.
"""

import asyncio
import importlib
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from http import HTTPStatus
from math import ceil
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx2

from ai_lsp.domain.errors import ModelError
from ai_lsp.models import replies
from ai_lsp.models.base import InfillRequest, Piece
from ai_lsp.models.connections import cause_of, is_loopback
from ai_lsp.models.service_prompts import chat_body, completion_body
from ai_lsp.models.window import Windows
from ai_lsp.settings.schema import Settings
from ai_lsp.system.backoff import Backoff

if TYPE_CHECKING:
    import openai

_KEY_VARIABLE = "AI_LSP_API_KEY"
_NO_SUCH_ENDPOINT = {
    HTTPStatus.NOT_FOUND,
    HTTPStatus.METHOD_NOT_ALLOWED,
    HTTPStatus.NOT_IMPLEMENTED,
}
_REFUSALS = {
    401: f"refused the key in {_KEY_VARIABLE}",
    402: "says that the account has no credit",
    403: "denied access",
    404: "knows no such model or address",
    429: "limits the rate of requests",
}
# The `openai` package adds headers from OPENAI_* variables, which are meant for another service.
_OUR_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}
# Long enough that a pause in typing does not cost a new handshake.
_KEEP_ALIVE_SECONDS = 120


class ServiceModel:
    def __init__(self, settings: Settings, backoff: Backoff | None = None) -> None:
        self._settings = settings
        self._backoff = backoff or Backoff()
        self._key = os.environ.get(_KEY_VARIABLE, "").strip()
        self._windows = Windows()
        self._client: openai.AsyncOpenAI | None = None
        self._is_chat_only = False

    @property
    def description(self) -> str:
        return f"{self._settings.model or 'The model'} at {self._host}"

    async def stream(self, request: InfillRequest) -> AsyncGenerator[Piece]:
        if pause := self._backoff.remaining:
            raise ModelError(f"{self._backoff.cause} The next try is in {ceil(pause)} s.")
        client = await self._connect()
        deadline = asyncio.get_running_loop().time() + self._settings.model_timeout
        async with aclosing(self._pieces(client, request)) as pieces:
            while piece := await self._next(pieces, deadline):
                yield piece

    async def warm(self, request: InfillRequest) -> None:
        """Sends nothing: the user has asked for no suggestion yet, and a request may cost money."""
        await self._connect()

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    @property
    def _host(self) -> str:
        return self._settings.base_url.split("://")[-1].split("/")[0].split("@")[-1] or "no address"

    async def _connect(self) -> "openai.AsyncOpenAI":
        if self._client is None:
            url = _api_root(self._settings.base_url)
            if not (self._key.isascii() and self._key.isprintable()):
                raise ModelError(f"{_KEY_VARIABLE} holds characters that no key can have.")
            # The import takes half a second, in which the editor must still be answered.
            await asyncio.to_thread(importlib.import_module, "openai")
            self._client = self._client or self._new_client(url)
        return self._client

    def _new_client(self, url: str) -> "openai.AsyncOpenAI":
        import openai

        connections = httpx2.AsyncClient(
            trust_env=not is_loopback(url),
            limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
            event_hooks={"request": [self._set_headers]},
        )
        return openai.AsyncOpenAI(
            base_url=url, api_key="unused", max_retries=0, timeout=None, http_client=connections
        )

    async def _set_headers(self, request: httpx2.Request) -> None:
        for name in set(request.headers) - _OUR_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    async def _next(self, pieces: AsyncGenerator[Piece], deadline: float) -> Piece | None:
        import openai

        try:
            async with asyncio.timeout_at(deadline):
                piece = await anext(pieces, None)
        except TimeoutError:
            fault = f"did not finish within {self._settings.model_timeout} s"
        except openai.APIStatusError as error:
            fault = f"{_REFUSALS.get(error.status_code, 'failed')} (HTTP {error.status_code})"
            if complaint := replies.complaint(error.body):
                fault += f": {complaint}"
        except openai.APIConnectionError as error:
            fault = f"cannot be reached: {cause_of(error)}"
        except httpx2.HTTPError as error:
            fault = f"broke off its reply: {cause_of(error)}"
        except replies.ReplyError as error:
            fault = str(error)
        else:
            self._backoff.succeeded()
            return piece
        if self._key:  # Some services quote the key that they refuse.
            fault = fault.replace(self._key, "***")
        self._backoff.failed(f"The model service at {self._host} {fault}.")
        raise ModelError(self._backoff.cause)

    async def _pieces(
        self, client: "openai.AsyncOpenAI", request: InfillRequest
    ) -> AsyncGenerator[Piece]:
        response = await self._send(client, request)
        async with aclosing(response), aclosing(replies.pieces(response)) as pieces:
            async for piece in pieces:
                yield piece

    async def _send(self, client: "openai.AsyncOpenAI", request: InfillRequest) -> httpx2.Response:
        import openai

        model, window = self._settings.model, self._windows.around(request)
        common = {"model": model, "max_tokens": request.max_tokens, "temperature": 0}
        if not self._is_chat_only:
            try:
                return await _post(client, "/completions", common | completion_body(model, window))
            except openai.APIStatusError as error:
                wants_chat = error.status_code == 400 and "chat" in replies.complaint(error.body)
                if error.status_code not in _NO_SUCH_ENDPOINT and not wants_chat:
                    raise
        body = common | chat_body(model, request, window)
        response = await _post(client, "/chat/completions", body)
        self._is_chat_only = True
        return response


async def _post(client: "openai.AsyncOpenAI", path: str, body: dict[str, Any]) -> httpx2.Response:
    """Leaves the reply unread: the package's own reader takes only well-formed event streams."""
    return await client.post(
        path, body=body | {"stream": True}, cast_to=httpx2.Response, stream=True
    )


def _api_root(address: str) -> str:
    """Accepts an address as people paste it: bare, with /v1, or with a whole endpoint."""
    root = address.strip().rstrip("/").removesuffix("/completions").removesuffix("/chat")
    try:
        parts = urlsplit(root)
        is_usable = parts.scheme in ("http", "https") and bool(httpx2.URL(root).host)
    except (ValueError, httpx2.InvalidURL):
        is_usable = False
    if not is_usable:
        raise ModelError(
            "The provider openai-compatible needs a base URL such as http://localhost:8080/v1."
        )
    return root if parts.path else f"{root}/v1"
