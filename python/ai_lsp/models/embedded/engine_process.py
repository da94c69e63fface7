"""One life of the engine's process: its start, the requests to it, and why it ended."""

import asyncio
import contextlib
import json
import re
import secrets
from asyncio.subprocess import PIPE, Process
from collections import deque
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import Any

import httpx2

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.connections import cause_of, lines_of
from ai_lsp.models.embedded.trial import ENGINE_SERVER, require_engine
from ai_lsp.system import processes

_CONTEXT_TOKENS = 4096
_LOAD_SECONDS = 300
_EXIT_SECONDS = 1
_LOG_PREFIX = re.compile(r"\x1b\[[\d;]*m|^[\d.]+ [A-Z] ")
# Threads that spin at a barrier starve each other when they share cores with the editor.
_NO_SPINNING = {"OMP_WAIT_POLICY": "PASSIVE"}


class EngineLostError(ModelError):
    """The process is of no more use."""


class EngineProcess:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._errors: deque[str] = deque(maxlen=20)
        self._reading_errors = asyncio.create_task(self._read_errors())
        # The server drops a connection after a stream without saying so, so none is used twice.
        limits = httpx2.Limits(max_keepalive_connections=0)
        self._client = httpx2.AsyncClient(trust_env=False, timeout=None, limits=limits)
        self.context_tokens = 0

    @classmethod
    async def start(cls, model: Path, threads: int) -> "EngineProcess":
        environment = _NO_SPINNING | processes.child_environment()
        try:
            engine = cls(await processes.spawn(ENGINE_SERVER, env=environment, stderr=PIPE))
        except OSError as error:
            raise EngineLostError(f"The model's engine cannot start: {error.strerror}.") from error
        try:
            await engine._load(model, threads)
        except BaseException:
            await engine.end()
            raise
        return engine

    async def post(self, path: str, body: dict[str, Any]) -> Any:
        return await self._ask("POST", path, body)

    async def events(self, path: str, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any]]:
        """Streams a request's events. Closing the generator stops the engine's work."""
        try:
            async with self._client.stream("POST", path, json=body | {"stream": True}) as response:
                if not response.is_success:
                    _checked(json.loads(await response.aread()))
                async for line in lines_of(response):
                    if line.startswith("data: {"):
                        yield _checked(json.loads(line.removeprefix("data: ")))
        except httpx2.HTTPError as error:
            raise await self._lost(error) from error

    async def end(self) -> None:
        await processes.end(self._process)
        await self._reading_errors
        await self._client.aclose()

    async def _load(self, model: Path, threads: int) -> None:
        assert self._process.stdin and self._process.stdout
        key = secrets.token_urlsafe()
        options = {
            "path": str(model),
            "key": key,
            "threads": threads,
            "context_tokens": _CONTEXT_TOKENS,
        }
        self._process.stdin.write(json.dumps(options).encode() + b"\n")
        try:
            async with asyncio.timeout(_LOAD_SECONDS):
                address = (await self._process.stdout.readline()).decode().strip()
                if not address:
                    await self._reading_errors
                    await require_engine()  # The fault may not be the model's.
                    cause = self._errors[0] if self._errors else "the engine ended"
                    raise EngineLostError(f"The model {model} cannot be loaded: {cause}.")
                self._client.base_url = httpx2.URL(address)
                self._client.headers["Authorization"] = f"Bearer {key}"
                properties = await self._ask("GET", "/props")
        except TimeoutError:
            raise EngineLostError(f"The model {model} did not load in {_LOAD_SECONDS} s.") from None
        self.context_tokens = properties["default_generation_settings"]["n_ctx"]

    async def _ask(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            return _checked((await self._client.request(method, path, json=body)).json())
        except httpx2.HTTPError as error:
            raise await self._lost(error) from error

    async def _lost(self, error: httpx2.HTTPError) -> EngineLostError:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), _EXIT_SECONDS)
        status = self._process.returncode
        if status is None:
            return EngineLostError(f"The model's engine broke off: {cause_of(error)}.")
        how = f"signal {-status}" if status < 0 else f"exit status {status}"
        stderr_tail = f": {self._errors[-1]}" if self._errors else ""
        return EngineLostError(f"The model's engine died ({how}){stderr_tail}.")

    async def _read_errors(self) -> None:
        assert self._process.stderr
        while not self._process.stderr.at_eof():
            with contextlib.suppress(ValueError):  # An overlong line is dropped.
                line = (await self._process.stderr.readline()).decode(errors="replace")
                is_noise = line.startswith((" ", "Traceback"))
                if not is_noise and (text := _LOG_PREFIX.sub("", line).strip(" .\r\n")):
                    self._errors.append(text)


def _checked(reply: dict[str, Any]) -> dict[str, Any]:
    if "error" in reply:
        raise ModelError(f"The model's engine refused the request: {reply['error']['message']}")
    return reply
