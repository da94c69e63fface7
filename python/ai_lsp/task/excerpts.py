"""Bounds what is shown of long texts and lists."""

from collections.abc import Iterable

MAX_RESULT_CHARACTERS = 12_000


def excerpt(text: str, limit: int = MAX_RESULT_CHARACTERS) -> str:
    """The beginning, and more of the end, where a program sums up."""
    if len(text) <= limit:
        return text
    head = limit // 3
    return f"{text[:head]}\n[{len(text) - limit} characters left out]\n{text[head - limit :]}"


def one_line(text: str, limit: int = 160) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def bullets(items: Iterable[str], limit: int = 20) -> str:
    lines = [f"- {item}" for item in items]
    rest = [f"- and {len(lines) - limit} more"] * (len(lines) > limit)
    return "\n".join(lines[:limit] + rest)


def printable(text: str) -> str:
    """Without what would steer a terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else " " for each in text)
