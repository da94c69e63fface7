"""Isolation on Linux. The file system starts empty, so what is not listed does not exist."""

import contextlib
import os
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from ai_lsp.languages.toolchain import gathered
from ai_lsp.task.sandbox.confinement import Confined, Confinement
from ai_lsp.task.sandbox.ports import forwarding

_OPTIONS = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/snap"),
    *("/nix/store", "/gnu/store", "/run/current-system", "/home/linuxbrew/.linuxbrew"),
)
# In a container the user is often root, who could read these.
_SYSTEM_SECRETS = gathered(
    lambda each: each.secret_files,
    *("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh"),
    *("/etc/ssl/private", "/etc/environment"),
)


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    name: ClassVar[str] = "bubblewrap"

    def self_test(self) -> list[str]:
        mounts = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
        return [self.program, *_OPTIONS, *mounts, "/bin/sh", "-c", ":"]

    @contextlib.asynccontextmanager
    async def confine(
        self, command: Sequence[str], confinement: Confinement
    ) -> AsyncIterator[Confined]:
        options = [
            *(*_OPTIONS, "--dev", "/dev", "--proc", "/proc"),
            # The path of a Unix socket has to be short.
            *("--bind", str(confinement.temporary), "/tmp", "--setenv", "TMPDIR", "/tmp"),
            *_mounts(confinement),
            *("--remount-ro", "/", "--chdir", str(confinement.folder)),
        ]
        async with forwarding(confinement.ports) as (prefix, descriptors):
            yield [self.program, *options, "--", *prefix, *command], descriptors


def _mounts(confinement: Confinement) -> Iterator[str]:
    listed = (*map(Path, _SYSTEM), *confinement.readable)
    real = {path: path.resolve() for path in listed if path.exists()}
    hidden = (*confinement.hidden, *map(Path, _SYSTEM_SECRETS), *_sockets())
    wanted = {
        **{path: "link" for path in real if path != real[path]},
        **dict.fromkeys(real.values(), "read"),
        **{path.resolve(): "hide" for path in hidden if os.access(path, os.F_OK)},
        **dict.fromkeys(confinement.writable, "write"),
    }
    made: dict[Path, str] = {}
    for path, access in sorted(wanted.items()):
        around = next((made[folder] for folder in path.parents if folder in made), "hide")
        if access == "write":
            yield from ("--bind", str(path), str(path))
        elif len(path.parts) == 1 or (around == "hide") == (access == "hide"):
            continue
        elif access == "hide":
            yield from ("--tmpfs",) if path.is_dir() else ("--ro-bind", os.devnull)
            yield str(path)
        else:
            yield from ("--symlink" if access == "link" else "--ro-bind", str(real.get(path, path)))
            yield str(path)
        made[path] = access


def _sockets() -> list[Path]:
    """The machine's Unix sockets: a read-only mount does not keep anyone from connecting."""
    with contextlib.suppress(OSError):
        rows = (line.split(None, 7) for line in Path("/proc/net/unix").read_bytes().splitlines())
        return [Path(os.fsdecode(row[7])) for row in rows if row[7:] and row[7].startswith(b"/")]
    return []
