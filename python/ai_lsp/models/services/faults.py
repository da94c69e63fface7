"""Turns a service's refusal into plain words, and says whether asking again may help."""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from ai_lsp.domain.errors import ModelError


class ServiceError(ModelError):
    def __init__(self, message: str, fault: "Fault") -> None:
        super().__init__(message)
        self.fault = fault


@dataclass(frozen=True)
class Fault:
    """Why a request failed. `what` follows the service's name; `quote` is its own message."""

    what: str
    quote: str = ""
    status: int | None = None
    is_transient: bool = False
    retry_after: float = 0.0


WRONG_KEY = "refused the key"
UNKNOWN_MODEL = "does not know this model"
# How the advice begins in every message about a wrong or missing key.
KEY_ADVICE = 'Give one in "Choose a model"'
_RATE_LIMIT = "limits the rate of requests"
_WEB_PAGE = "a web page"
# Services disagree about statuses, so their words go first: no credit may come as 429.
_BY_WORDS = {
    r"insufficient[_ ](quota|balance|credits?)|credit balance": "says that there is no credit",
    r"api.?key (is )?(not valid|invalid|expired)|(invalid|incorrect|valid) api.?key": WRONG_KEY,
    r"context.(size|length|window)|prompt.{0,40}too (long|large)|token count.*exceeds": (
        "finds the prompt too long for the model"
    ),
    r"model.{0,80}(not.found|not exist)|(invalid|unknown|no such|not a valid).model": UNKNOWN_MODEL,
    r"not_found_error.{0,20}model: ": UNKNOWN_MODEL,
}
_BY_STATUS = {
    401: WRONG_KEY,
    402: "says that there is no credit",
    403: "denied access",
    404: "knows no such model or address",
    413: "finds the prompt too long for the model",
    429: _RATE_LIMIT,
    503: "is busy or still starting",
    529: "is overloaded",
    **dict.fromkeys((301, 302, 303, 307, 308), "redirects, which a key must not follow"),
}


def refusal(status: int, body: object, headers: Mapping[str, str]) -> Fault:
    is_transient = status in (408, 429) or (status >= 500 and status != 501)
    what, quote = _BY_STATUS.get(status, "failed"), error_message(body)
    if quote != _WEB_PAGE and (named := _named(body)):
        what, is_transient = named, False
    pause = _retry_after(headers) or _retry_delay(body)
    return Fault(f"{what} (HTTP {status})", quote, status, is_transient, pause)


def reported(event: Mapping[str, object]) -> Fault:
    """An error that came inside a reply with the status 200."""
    error = event.get("error")
    code = error.get("code") if isinstance(error, dict) else None
    fault = refusal(code if isinstance(code, int) else 500, event, {})
    what = _named(event) or _BY_STATUS.get(fault.status or 0, "reported an error")
    return Fault(what, fault.quote, is_transient=fault.is_transient, retry_after=fault.retry_after)


def error_message(error: object) -> str:
    """The message inside an error's body, on one line."""
    if isinstance(error, list) and error:
        return error_message(error[0])
    if isinstance(error, dict):
        for field in ("error", "message", "detail", "msg"):
            if error.get(field):
                return error_message(error[field])
    text = " ".join(str(error or "").split())
    return _WEB_PAGE if text.startswith("<") else text


def _named(body: object) -> str | None:
    text = str(body)[:2000]
    return next((what for words, what in _BY_WORDS.items() if re.search(words, text, re.I)), None)


def _retry_delay(body: object) -> float:
    """The pause that Gemini asks for in the error's details, where others use a header."""
    found = re.search(r"""retryDelay['"]: ['"](\d+(\.\d+)?)s""", str(body))
    return float(found[1]) if found else 0.0


def _retry_after(headers: Mapping[str, str]) -> float:
    """The pause that the header asks for, in seconds or as a date."""
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return 0.0
    return max(0.0, seconds) if math.isfinite(seconds) else 0.0
