"""What the gate and the sandbox said, in words for the model."""

from dataclasses import replace
from pathlib import Path

from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.report import Report
from ai_lsp.task.excerpts import excerpt
from ai_lsp.task.sandbox.running import CommandResult


def for_model(report: Report, root: Path) -> str:
    """Without the offer of an approval: nobody is asked for one in the middle of a task."""
    return describe(replace(report, change_id=""), root)


def has_succeeded(result: CommandResult) -> bool:
    return result.status == 0 and not result.timed_out


def describe_result(result: CommandResult, limit: int) -> str:
    ending = (
        "It ran out of time and was ended." if result.timed_out else f"Exit status {result.status}."
    )
    return f"{ending}\n{excerpt(result.output.strip(), limit)}".strip()
