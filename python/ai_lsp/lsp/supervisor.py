"""Keeps one server running and current: starts it on first need, and again when it must."""

import asyncio
import math
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.lsp.disk import Change, Changes
from ai_lsp.lsp.install import Installer, NotInstalledError
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.session import Session
from ai_lsp.system.backoff import Backoff

_MAX_NEWS = 2_000  # Beyond this, starting afresh is quicker than catching up.


class Supervisor:
    def __init__(
        self, server: Server, view: PathMapper, installer: Installer, timeout: float
    ) -> None:
        self.server, self.view = server, view
        self.dependencies = frozenset(server.depends_on())
        self.backoff = Backoff()
        self._installer, self._timeout = installer, timeout
        self._running: Session | None = None
        self._starting: asyncio.Task[CheckerError | None] | None = None
        self._news: Changes = []
        self._is_outdated = False

    @property
    def is_starting(self) -> bool:
        return self._starting is not None

    def notice(self, changes: Changes) -> None:
        """Keeps news of the disk for the server's next question."""
        self._news += changes
        if any(self._is_setting(path) for path, _ in changes):
            self.backoff.succeeded()  # The cause may just have been mended.
            self._is_outdated = True
        if len(self._news) > _MAX_NEWS:
            self._news, self._is_outdated = [], True

    async def session(self) -> Session:
        """The running server, told of everything that it was to notice."""
        while True:
            session = self._running
            if session and not session.connection.failure and not self._starting:
                if self._catch_up(session):
                    return session
            elif not self._starting and (pause := self.backoff.remaining):
                raise CheckerError(f"{self.backoff.cause} Trying again in {math.ceil(pause)} s.")
            await self._started()

    async def close(self) -> None:
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        if self._running:
            await self._running.connection.close()

    def _is_setting(self, path: Path) -> bool:
        if path in self.dependencies:
            return True
        is_named_so = path.suffix in (".json", ".toml") and any(
            map(path.match, self.server.settings_files)
        )
        return is_named_so and self.server.project.root.is_relative_to(path.parent)

    def _catch_up(self, session: Session) -> bool:
        """False if only a restart can make the server current."""
        disguised = (path for path, change in self._news if change is Change.DISGUISED)
        if self._is_outdated or any(map(self.server.reads, disguised)):
            return False
        if self._news:
            session.tell(self._news)
            self._news = []
        return True

    async def _started(self) -> None:
        starting = self._starting = self._starting or asyncio.create_task(self._start())
        # A caller that is cancelled leaves the start, and any download, to go on for the next.
        await asyncio.wait([starting])
        if starting.cancelled():
            raise CheckerError(f"{self.server.title} was shut down.")
        if error := starting.result():
            raise error

    async def _start(self) -> CheckerError | None:
        try:
            if self._running:
                await self._running.connection.close()
            self._news, self._is_outdated = [], False
            launch = await self.server.launch(self._installer, self.view)
            session = Session(self.server, launch, self.view, self._timeout)
            await session.start(self.backoff, self._installer.programs)
            self._running = session
        except NotInstalledError as error:
            return error
        except (CheckerError, OSError) as error:
            cause = str(error)
            if isinstance(error, OSError):
                program = error.filename or self.server.title
                cause = f"Cannot start {program}: {error.strerror}. Run `ai-lsp doctor`."
            if not self.backoff.remaining:
                self.backoff.failed(cause)
            return error if isinstance(error, CheckerError) else CheckerError(cause)
        finally:
            self._starting = None
        return None
