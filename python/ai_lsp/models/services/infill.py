"""Ghost text from a service.

A suggestion has one deadline. A request that fails is not repeated, and the service is then left
alone for a while.
"""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from math import ceil

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.base import InfillRequest, Piece
from ai_lsp.models.services import healing
from ai_lsp.models.services.client import Deadline, ServiceClient
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.models.services.faults import Fault, ServiceError, error_message
from ai_lsp.models.services.protocols import exchange, protocol_of
from ai_lsp.models.services.replies import reached_limit, text_of
from ai_lsp.models.services.routes import (
    SEPARATOR,
    Route,
    RouteInput,
    as_text,
    lacks_route,
    routes_of,
)
from ai_lsp.models.window import Window, Windows
from ai_lsp.system.backoff import Backoff

_LONGEST_ASKED_PAUSE = 600
_COMPLETION_FIELDS = {"choices", "content", "response", "usage", "done"}


class ServiceModel:
    def __init__(self, endpoint: Endpoint, timeout: float, backoff: Backoff | None = None) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        self._client = ServiceClient(endpoint)
        self._backoff = backoff or Backoff()
        self._asked_to_wait_until = 0.0
        self._windows = Windows()
        self._routes = routes_of(endpoint)

    @property
    def description(self) -> str:
        return self._endpoint.description

    @property
    def is_remote(self) -> bool:
        return self._endpoint.is_remote

    async def stream(self, request: InfillRequest) -> AsyncGenerator[Piece]:
        if pause := max(self._backoff.remaining, self._asked_to_wait_until - time.monotonic()):
            raise ModelError(f"{self._backoff.cause} The next try is in {ceil(pause)} s.")
        await self._client.connect()
        try:
            async with aclosing(self._by_best_route(request)) as pieces:
                async for piece in pieces:
                    yield piece
        except ServiceError as error:
            self._backoff.failed(str(error))
            asked = min(error.fault.retry_after, _LONGEST_ASKED_PAUSE)
            self._asked_to_wait_until = time.monotonic() + asked
            raise

    async def warm(self, request: InfillRequest) -> None:
        """Sends nothing: the user has asked for no suggestion yet, and a request may cost money."""
        await self._client.connect()

    async def close(self) -> None:
        await self._client.close()

    async def _by_best_route(self, request: InfillRequest) -> AsyncGenerator[Piece]:
        window, deadline = self._windows.around(request), Deadline.after(self._timeout)
        routes = self._routes
        for route in routes:
            try:
                suits = None if route is routes[0] else route.suits  # The first has worked before.
                if suits and not await suits(self._endpoint, self._client, deadline):
                    continue
                async with aclosing(self._healed(route, request, window, deadline)) as pieces:
                    async for piece in pieces:
                        yield piece
            except ServiceError as error:
                if route is routes[-1] or not lacks_route(error.fault):
                    raise
            else:
                return

    async def _healed(
        self, route: Route, request: InfillRequest, window: Window, deadline: Deadline
    ) -> AsyncGenerator[Piece]:
        is_forced = route.healing == "forced"
        typed = healing.last_token(window.prefix, is_forced=is_forced)
        if typed and route.healing != "none":
            async with aclosing(self._pieces(route, request, window, typed, deadline)) as pieces:
                reply = await healing.beginning(pieces, typed)
                text = healing.continuation(reply.text, typed, window.prefix, window.suffix)
                if text is not None:
                    if text:
                        yield Piece(text)
                    if reply.cut_short:
                        yield Piece("", cut_short=True)
                    async for piece in pieces:
                        yield piece
                    return
        # Where the model has guessed another word, it must be shown the one that was begun.
        async with aclosing(self._pieces(route, request, window, "", deadline)) as pieces:
            async for piece in pieces:
                yield piece

    async def _pieces(
        self, route: Route, request: InfillRequest, window: Window, typed: str, deadline: Deadline
    ) -> AsyncGenerator[Piece]:
        model = self._endpoint.model
        prefix = as_text(window.prefix.removesuffix(typed), model)
        route_input = RouteInput(
            self._endpoint, request, prefix, as_text(window.suffix, model), typed
        )
        url, body = route.ask(route_input)
        body |= {"model": model} if model else {}
        protocol = protocol_of(self._endpoint)
        has_text = False
        async with aclosing(exchange(protocol, self._client, url, body, deadline)) as events:
            async for event in events:
                if _COMPLETION_FIELDS.isdisjoint(event):
                    fault = Fault("sent something other than a reply", error_message(event))
                    raise self._client.failure(fault)
                self._found_working(route)
                if text := text_of(event).replace(SEPARATOR, ""):
                    has_text = True
                    yield Piece(text)
                if reached_limit(event):
                    if not has_text:
                        fault = Fault("reached its token limit before it wrote anything")
                        raise self._client.failure(fault)
                    yield Piece("", cut_short=True)

    def _found_working(self, route: Route) -> None:
        self._backoff.succeeded()
        self._routes = (route, *(other for other in self._routes if other is not route))
