"""Runs one command within limits of time and output."""

import asyncio
import contextlib
import re
from asyncio.subprocess import PIPE, STDOUT, Process
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from ai_lsp.languages.toolchain import script_command
from ai_lsp.system import platforms
from ai_lsp.system.processes import kill_tree

HEAD_BYTES, TAIL_BYTES = 8_000, 24_000
FLOOD_BYTES = 64 * 1024**2
_GRACE_SECONDS = 15
_POLL_SECONDS = 0.5
_CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True)
class CommandResult:
    """How a command ended. `output` has both streams. One that was stopped never has status 0."""

    status: int
    output: str
    timed_out: bool = False

    @property
    def succeeded(self) -> bool:
        return self.status == 0


async def run_command(
    command: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    timeout: float,
    descriptors: Sequence[int] = (),
) -> CommandResult:
    # Not `spawn`: the reaper has to outlive us, if only by a moment.
    process = await asyncio.create_subprocess_exec(
        *script_command(Path(__file__).with_name("reaper.py")),
        Path(psutil.__file__).parent.parent,
        *command,
        cwd=folder,
        env=env,
        stdin=PIPE,
        stdout=PIPE,
        stderr=STDOUT,
        pass_fds=descriptors,
        **platforms.group_options(dies_with_us=False),
    )
    platforms.start_group(process.pid)
    output, timed_out = _Output(), False
    try:
        async with asyncio.timeout(timeout):
            await _follow(process, output)
    except TimeoutError:
        timed_out = True
    finally:
        await asyncio.shield(_stop(process, output))

    text, status = output.text(), process.returncode
    if timed_out or output.size > FLOOD_BYTES:
        limit = f"{timeout:g} s" if timed_out else f"{FLOOD_BYTES >> 20} MB of output"
        text, status = f"{text}\n[Stopped after {limit}.]", status or 1
    return CommandResult(1 if status is None else status, text, timed_out)


class _Output:
    """Keeps the beginning and the end, where runners put their summary."""

    def __init__(self) -> None:
        self.size = 0
        self._kept = bytearray()

    @property
    def left_out(self) -> int:
        return self.size - len(self._kept)

    async def read(self, process: Process, limit: float) -> None:
        assert process.stdout
        while self.size <= limit and (chunk := await process.stdout.read(1 << 18)):
            self.size += len(chunk)
            self._kept += chunk
            del self._kept[HEAD_BYTES:-TAIL_BYTES]

    def text(self) -> str:
        gap = f"\n[{self.left_out:,} bytes left out]\n".encode() if self.left_out else b""
        content = self._kept[:HEAD_BYTES] + gap + self._kept[HEAD_BYTES:]
        return _CONTROL.sub("", content.decode(errors="replace"))


async def _follow(process: Process, output: _Output) -> None:
    """Reads until the command ends or floods. An orphan may keep the output open for longer."""
    while process.returncode is None and output.size <= FLOOD_BYTES:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                await output.read(process, FLOOD_BYTES)
                if output.size <= FLOOD_BYTES:
                    await process.wait()


async def _stop(process: Process, output: _Output) -> None:
    assert process.stdin
    process.stdin.close()
    if process.returncode is not None:
        platforms.kill_group(process.pid)  # Only on Linux does the reaper see every orphan.
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_GRACE_SECONDS):
            await output.read(process, float("inf"))
            await process.wait()
    if process.returncode is None:
        kill_tree(process.pid)
    platforms.kill_group(process.pid)
