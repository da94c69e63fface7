"""Words texts, lists and results for the model and the user, within bounds."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.report import Report
from ai_lsp.task.sandbox.running import CommandResult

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
    if len(lines) > limit:
        lines[limit:] = [f"- and {len(lines) - limit} more"]
    return "\n".join(lines)


def printable(text: str) -> str:
    """The text with spaces for the characters that would steer a terminal."""
    return "".join(each if each.isprintable() or each in "\n\t" else " " for each in text)


def for_model(report: Report, root: Path) -> str:
    """The report as text, without the offer of an approval: in a task nobody is there to ask."""
    return describe(replace(report, change_id=""), root)


def describe_result(result: CommandResult, limit: int) -> str:
    ending = (
        "It ran out of time and was ended." if result.timed_out else f"Exit status {result.status}."
    )
    return f"{ending}\n{excerpt(result.output.strip(), limit)}".strip()
