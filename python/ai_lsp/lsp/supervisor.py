"""Keeps one server running and current: starts it on first need, and again when it must."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.lsp.connection import Connection
from ai_lsp.lsp.disk import Change, Changes
from ai_lsp.lsp.install import Installer, NotInstalledError
from ai_lsp.lsp.lock import PriorityLock
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.session import Session
from ai_lsp.system.backoff import Backoff

_MAX_NEWS = 2_000  # Beyond this, starting afresh is quicker than catching up.


class Supervisor:
    """Its `lock` is held for each question. `wait_for_room` is awaited before each start."""

    def __init__(
        self,
        view: PathMapper,
        installer: Installer,
        timeout: float,
        wait_for_room: Callable[["Supervisor"], Awaitable[None]],
    ) -> None:
        self.view = view
        self.dependencies: set[Path] = set()
        self.backoff = Backoff()
        self.lock = PriorityLock()
        self._installer, self._timeout, self._wait_for_room = installer, timeout, wait_for_room
        self._servers: dict[Path, Server] = {}  # By the root of each project that it holds.
        self._running: Session | None = None
        self._starting: asyncio.Task[CheckerError | None] | None = None
        self._news: Changes = []
        self._is_outdated = False

    @property
    def is_idle(self) -> bool:
        return self.lock.is_free and not self._starting

    @property
    def has_failed(self) -> bool:
        return not self._starting and not self.connection

    @property
    def connection(self) -> Connection | None:
        """The connection to the server, while that runs."""
        if self._running and not self._running.connection.failure:
            return self._running.connection
        return None

    def add(self, server: Server) -> set[Path]:
        """Takes on a project, or its new description. Returns what must now be watched too."""
        known = self._servers.get(server.project.root)
        if known == server and not self._is_outdated:
            return set()
        self._is_outdated |= known not in (None, server)
        self._servers[server.project.root] = server
        added = set(server.depends_on()) - self.dependencies
        self.dependencies |= added
        return added

    def notice(self, changes: Changes) -> None:
        """Keeps news of the disk for the server's next question."""
        self._news += changes
        if any(self._is_setting(path) for path, _ in changes):
            self.backoff.succeeded()  # The cause may just have been mended.
            self._is_outdated = True
        if len(self._news) > _MAX_NEWS:
            self._news, self._is_outdated = [], True

    def expect(self, paths: Iterable[Path]) -> None:
        """A server that has known one of these files in another case mixes the two up."""
        if self._running and any(map(self._running.knows_in_other_case, paths)):
            self._is_outdated = True

    async def session(self, server: Server) -> Session:
        """The running server, told of everything that it was to notice."""
        while True:
            if self._running and self.connection and not self._starting:
                if self._catch_up(self._running, server):
                    return self._running
            elif not self._starting and (pause := self.backoff.remaining):
                raise CheckerError(f"{self.backoff.cause} Trying again in {math.ceil(pause)} s.")
            await self._started(server)

    async def close(self) -> None:
        """Ends the process. The next question starts another."""
        running, self._running = self._running, None
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        if running:
            await running.connection.close()

    def _is_setting(self, path: Path) -> bool:
        servers = self._servers.values()
        return path in self.dependencies or any(server.is_setting(path) for server in servers)

    def _catch_up(self, session: Session, server: Server) -> bool:
        """False if only a restart can make the server current."""
        disguised = (path for path, change in self._news if change is Change.DISGUISED)
        if self._is_outdated or any(map(server.reads, disguised)):
            return False
        if self._news:
            session.tell(self._news)
            self._news = []
        return True

    async def _started(self, server: Server) -> None:
        starting = self._starting = self._starting or asyncio.create_task(self._start(server))
        # A caller that is cancelled leaves the start, and any download, to go on for the next.
        await asyncio.wait([starting])
        if starting.cancelled():
            raise CheckerError(f"{server.title} was shut down.")
        if error := starting.result():
            raise error

    async def _start(self, server: Server) -> CheckerError | None:
        try:
            if self._running:
                await self._running.connection.close()
            self._news, self._is_outdated = [], False
            launch = await server.launch(self._installer, self.view)
            await self._wait_for_room(self)
            session = Session(server, launch, self.view, self._timeout)
            await session.start(self.backoff, self._installer.programs)
            self._running = session
            await session.initialize()
        except NotInstalledError as error:
            return error
        except (CheckerError, OSError) as error:
            cause = str(error)
            if isinstance(error, OSError):
                program = error.filename or server.title
                cause = f"Cannot start {program}: {error.strerror}. Run `ai-lsp doctor`."
            if not self.backoff.remaining:
                self.backoff.failed(cause)
            return error if isinstance(error, CheckerError) else CheckerError(cause)
        finally:
            self._starting = None
        return None
