"""What every HTTP conversation about models shares."""

import ipaddress
from urllib.parse import urlsplit


def is_loopback(url: str) -> bool:
    """Whether the address is this machine's, so that no proxy may stand in between."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def cause_of(error: BaseException) -> str:
    """The innermost message of a failure; the outer ones only say "connection error"."""
    message = ""
    link: BaseException | None = error
    while link:
        message = str(link) or message
        link = link.__cause__
    return (message or type(error).__name__).rstrip(".")
