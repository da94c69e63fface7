"""Isolation on macOS. The profile denies everything, and a later rule overrides an earlier one."""

import contextlib
import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from ai_lsp.task.sandbox.confinement import Confined, Confinement

_PROGRAM = "/usr/bin/sandbox-exec"
_BASE = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (subpath "/dev"))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"""
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/opt", "/System", "/Library", "/Applications", "/nix/store"),
    *("/private/etc", "/private/var/db", "/private/var/select"),
)
_SYSTEM_SECRETS = ("/Library/Keychains", "/private/etc/ssh", "/System/Volumes/Data")
# A rule for one operation beats every rule for a wildcard, so each of these names file-read-data.
_RULES = {
    "read": "allow file-read* file-read-data file-map-executable",
    "hide": "deny file-read-data",
    "write": "allow file-read* file-read-data file-map-executable file-write*",
}


@dataclass(frozen=True)
class Seatbelt:
    name: ClassVar[str] = "Seatbelt"

    def self_test(self) -> list[str]:
        root = Path("/")
        return [_PROGRAM, "-p", profile(Confinement(root, (), (), (), root, ())), "/usr/bin/true"]

    @contextlib.asynccontextmanager
    async def confine(
        self, command: Sequence[str], confinement: Confinement
    ) -> AsyncIterator[Confined]:
        yield [_PROGRAM, "-p", profile(confinement), *command], ()


def profile(confinement: Confinement) -> str:
    readable = (*map(Path, _SYSTEM), *(path.resolve() for path in confinement.readable))
    wanted = {
        **dict.fromkeys(readable, "read"),
        **dict.fromkeys((*map(Path, _SYSTEM_SECRETS), *confinement.hidden), "hide"),
        **dict.fromkeys(confinement.writable, "write"),
    }
    rules = [f"{_RULES[access]} {_below(path)}" for path, access in sorted(wanted.items())]
    rules += (f"allow network-bind network-outbound {_below(p)}" for p in confinement.writable)
    rules.append("allow system-socket (socket-domain AF_UNIX)")
    # There is one loopback for all, so even a test's own server needs its port named.
    for port in confinement.ports:
        rules.append(f'allow network-outbound (remote ip "localhost:{port:d}")')
        rules.append(f'allow network-bind network-inbound (local ip "localhost:{port:d}")')
    return _BASE + "".join(f"({rule})\n" for rule in rules)


def _below(path: Path) -> str:
    return f"(subpath {json.dumps(str(path), ensure_ascii=False)})"
