"""Keeps one server running: starts it on first need, and again after a failure and a pause."""

import asyncio
import math

from ai_lsp.checkers.install import Installer, NotInstalledError
from ai_lsp.checkers.servers.base import Server
from ai_lsp.checkers.session import Session
from ai_lsp.domain.errors import CheckerError
from ai_lsp.system.backoff import Backoff


class Supervisor:
    def __init__(self, server: Server, installer: Installer, timeout: float) -> None:
        self.server = server
        self.backoff = Backoff()
        self.running: Session | None = None
        self._installer, self._timeout = installer, timeout
        self._starting: asyncio.Task[Session | CheckerError] | None = None

    async def session(self) -> Session:
        if self.running and not self.running.connection.failure:
            return self.running
        if self._starting is None:
            if pause := self.backoff.remaining:
                raise CheckerError(f"{self.backoff.cause} Trying again in {math.ceil(pause)} s.")
            self._starting = asyncio.create_task(self._start())
        # A caller that is cancelled leaves the start, and any download, to go on for the next.
        starting = self._starting
        await asyncio.wait([starting])
        if starting.cancelled():
            raise CheckerError(f"{self.server.title} was shut down.")
        if isinstance(outcome := starting.result(), CheckerError):
            raise outcome
        return outcome

    async def close(self) -> None:
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        if self.running:
            await self.running.connection.close()

    async def _start(self) -> Session | CheckerError:
        try:
            if self.running:
                await self.running.connection.close()
            session = Session(self.server, await self.server.launch(self._installer), self._timeout)
            await session.start(self.backoff.failed)
            self.running = session
            return session
        except CheckerError as error:
            if not isinstance(error, NotInstalledError) and not self.backoff.remaining:
                self.backoff.failed(str(error))
            return error
        finally:
            self._starting = None
