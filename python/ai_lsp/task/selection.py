"""Rewrites one range of a file by an instruction. Nothing outside that range can change."""

import re
import textwrap
from pathlib import Path

from ai_lsp.completion.fitting.lines import margin_of
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError, ModelError
from ai_lsp.domain.positions import line_ending, with_lf
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Forward, Report, Stage
from ai_lsp.languages.registry import language_id
from ai_lsp.models.chat import ChatModel, Message
from ai_lsp.system.privacy import why_private
from ai_lsp.system.workspace import display_path
from ai_lsp.task.wording import for_model

MAX_SELECTION_CHARACTERS = 24_000

_TRIES = 3
_CONTEXT_CHARACTERS = 6_000
_SYSTEM = """\
You rewrite one selected range of a file, as the user instructs. Answer with one fenced code block \
that holds the text that takes the selection's place, with its full indentation, and nothing else. \
Do not repeat the text before or after the selection: you cannot change it. A language server \
checks your answer, and comments that silence it are refused."""
_NO_BLOCK = "That answer has no complete code block. Give the replacement in one fenced block."
_BLOCK = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(.*?)^[ \t]*(?P=fence)[ \t]*$", re.M | re.S
)


async def rewrite_selection(
    model: ChatModel, gate: Gate, path: Path, text: str, start: int, end: int, instruction: str
) -> tuple[str, Report]:
    """The text for `text[start:end]`, and the gate's report on it, which may still be HOLD.

    It counts as one edit of a series: errors that it causes elsewhere are the report's debts.
    """
    if reason := why_private(path, gate.root, gate.settings.exclude, text):
        raise InputError(f"{path.name} cannot be edited by a model. {reason}")
    if not instruction.strip():
        raise InputError("Say how the selection should change.")
    if end - start > MAX_SELECTION_CHARACTERS:
        raise InputError(f"Select at most {MAX_SELECTION_CHARACTERS:,} characters.")
    before, selected, after = map(with_lf, (text[:start], text[start:end], text[end:]))
    request = _request(display_path(path, gate.root), before, selected, after, instruction)
    messages = [Message("system", _SYSTEM), Message("user", request)]
    judged: tuple[str, Report] | None = None
    for _ in range(_TRIES):
        reply, feedback = (await model.ask(messages)).message, _NO_BLOCK
        if block := _BLOCK.search(with_lf(reply.text)):
            replacement = _fitted(block[2], before, selected).replace("\n", line_ending(text))
            change = FileChange(path, text, text[:start] + replacement + text[end:])
            report = await gate.judge(
                [change], Stage.STEP, spends_approval=False, forward=Forward.NEVER
            )
            judged = replacement, report
            if not report.verdict.held or not report.verdict.findings:
                break
            feedback = f"{for_model(report, gate.root)}\n\nGive the whole replacement again."
        messages += [reply, Message("user", feedback)]
    if judged is None:
        raise ModelError(f"{model.description} answered {_TRIES} times without any code.")
    return judged


def _request(name: str, before: str, selected: str, after: str, instruction: str) -> str:
    parts = {
        "Before the selection": before[-_CONTEXT_CHARACTERS:],
        "The selection": selected,
        "After the selection": after[:_CONTEXT_CHARACTERS],
    }
    ticks = re.findall(r"`+", "".join(parts.values()))
    fence = "`" * (max([2, *map(len, ticks)]) + 1)
    blocks = (
        f"{title}:\n{fence}{language_id(Path(name))}\n{part.removesuffix(chr(10))}\n{fence}"
        for title, part in parts.items()
    )
    return "\n\n".join([f"File: {name}", *blocks, f"Instruction: {instruction}"])


def _fitted(code: str, before: str, selected: str) -> str:
    """Gives the model's code the selection's margin and last line end."""
    if not (code := code.strip("\n").rstrip()):
        return ""
    line_start = before.rpartition("\n")[2]
    opening = selected[: len(selected) - len(selected.lstrip())]
    ending = selected[len(selected.rstrip()) :] if selected.strip() else ""
    margin = margin_of((line_start + selected).lstrip("\n"))
    if not line_start.strip() and margin and not margin_of(code):
        first, newline, rest = code.partition("\n")
        # Shown a selection that begins after its margin, a model may answer in the same shape.
        is_in_place = bool(line_start) and all(
            line.startswith(margin) for line in rest.splitlines() if line.strip()
        )
        if not is_in_place or (
            first.endswith((":", "{")) and margin_of(rest.lstrip("\n")) == margin
        ):
            code = first + newline + textwrap.indent(rest, margin)
    return opening + code.lstrip() + ending
