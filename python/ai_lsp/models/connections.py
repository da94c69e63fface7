"""What every HTTP conversation about models shares."""

import ipaddress
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urlsplit

import httpx2


def is_loopback(url: str) -> bool:
    """Whether the address is this machine's, so that no proxy may stand in between."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def network_options(url: str) -> dict[str, Any]:
    """A client's options: the environment's certificates, and its proxy unless `url` is local."""
    if not is_loopback(url):
        return {"trust_env": True}
    if urlsplit(url).scheme != "https":
        return {"trust_env": False}
    return {"trust_env": False, "verify": httpx2.create_ssl_context(trust_env=True)}


async def lines_of(response: httpx2.Response) -> AsyncIterator[str]:
    """Splits at LF only. `aiter_lines` also splits at U+2028, which JSON may hold unescaped."""
    rest = b""
    async for chunk in response.aiter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            yield line.decode("utf-8-sig", errors="replace")
    yield rest.decode("utf-8-sig", errors="replace")


def cause_of(error: BaseException) -> str:
    """The innermost message of a failure; the outer ones only say "connection error"."""
    message = ""
    link: BaseException | None = error
    while link:
        message = str(link) or message
        link = link.__cause__
    return (message or type(error).__name__).rstrip(".")
