"""Tells a suite that fails because of the sandbox from one that fails because of the code.

A need stops the task, so each takes evidence that the thing exists outside the sandbox.
"""

import contextlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

import psutil

from ai_lsp.languages.toolchain import any_of
from ai_lsp.task.sandbox.runner import Sandbox

_REFUSED = re.compile(
    r"refused|Connect call failed|Error 111|Errno (111|61)\b|connect EPERM|not permitted"
    r"|(could not|can't|cannot|failed to|unable to) connect",
    re.IGNORECASE,
)
_PORT = re.compile(r"""(?:(?:localhost|127\.0\.0\.1|::1\]?)['"]?[:,] ?|\bport[ =]|PGSQL\.)(\d+)""")
# PostgreSQL, MySQL, Redis, MongoDB, RabbitMQ, Kafka, Elasticsearch, Memcached, SQL Server.
_SERVICE_PORTS = frozenset({5432, 3306, 6379, 27017, 5672, 9092, 9200, 11211, 1433})
_COMPLAINT = re.compile(
    r"""
      (?: KeyError: | missing:? | variables?:? | env[ ]var:? | set(?:[ ]the)? | not[ ]found: )
      [ ]['"`$]? (?-i:([A-Z][A-Z0-9_]+)) \b
    | \b (?-i:([A-Z][A-Z0-9_]+)) ['"`]? (?:[ ]env\w*[ ]var\w*)? (?:[ ]is)?
      [ ] (?: not[ ](?:set|defined|found) | must[ ]be | required | missing | unset | undefined )
    | (\w+) \n E?[ ]+ Field[ ]required
    """,
    re.IGNORECASE | re.VERBOSE,
)
# How test runners quote code, whose messages may never have been raised.
_QUOTED_CODE = re.compile(r"^(?:>| +\d+ ?\|| {4,}(?:raise|assert|throw)\b).*", re.MULTILINE)
_NO_RUNNER = any_of(lambda each: each.missing_runner, flags=re.MULTILINE)


def unmet_need(output: str, dialled: Iterable[int], sandbox: Sandbox) -> str | None:
    if runner := _NO_RUNNER.search(output):
        return (
            f"The tests need {''.join(runner.groups(''))}, which is not installed. "
            "Install the project's dependencies, or set its `test_command`."
        )
    ports, variables = _ports(output, dialled, sandbox), _variables(output, sandbox)
    if not ports and not variables:
        return None
    needs = [f"local port {port}" for port in ports]
    needs += [f"the variable {name}" for name in variables]
    entry: dict[str, object] = {}
    if ports:
        entry["ports"] = sorted({*sandbox.permissions.ports, *ports})
    if variables:
        entry["variables"] = sorted({*sandbox.permissions.variables, *variables})
    unset = " A variable must also be set where AI LSP starts." if variables else ""
    return (
        f"The tests need {' and '.join(needs)}, which the sandbox withholds. To allow that, give "
        f"{sandbox.copy.original} the entry {json.dumps(entry)} in your user setting "
        f"`task_permissions`.{unset}"
    )


def _ports(output: str, dialled: Iterable[int], sandbox: Sandbox) -> list[int]:
    lines = [line for line in output.splitlines() if _REFUSED.search(line)]
    if not sandbox.isolation or not lines:
        return []
    named = {int(port) for line in lines for port in _PORT.findall(line)}
    ports = {*named, *dialled} - set(sandbox.permissions.ports)
    with contextlib.suppress(psutil.AccessDenied):  # macOS does not tell.
        sockets = psutil.net_connections("tcp")
        listening = {one.laddr.port for one in sockets if one.laddr and one.status == "LISTEN"}
        ports &= listening | _SERVICE_PORTS
    return sorted(ports)


def _variables(output: str, sandbox: Sandbox) -> list[str]:
    withheld = {*os.environ, *_dotenv_names(sandbox.copy.withheld)}
    withheld -= {*sandbox.variables(), "PATH", "PWD"}
    complaints = _COMPLAINT.findall(_QUOTED_CODE.sub("", output))
    return sorted(withheld.intersection("".join(groups).upper() for groups in complaints))


def _dotenv_names(files: Iterable[Path]) -> Iterable[str]:
    for path in files:
        if path.name.startswith(".env") and path.is_file():
            with contextlib.suppress(OSError):
                text = path.read_text(errors="replace")
                yield from re.findall(r"^(?:export +)?(\w+) *=", text, re.MULTILINE)
