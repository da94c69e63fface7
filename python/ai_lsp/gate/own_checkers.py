"""Has the projects' own checkers judge a finished change, in the place of our servers."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding
from ai_lsp.languages.checking import checking_for
from ai_lsp.lsp.command import Command
from ai_lsp.lsp.trial import Trial

Findings = dict[Path, list[Finding]]
TOO_SLOW = "It takes longer than the agent's host waits."


@dataclass
class Ruling:
    """What one command says about both sides, or the `cause` for which it says nothing."""

    command: Command
    paths: set[Path]  # The files of its project that are in its scope.
    before: list[Finding] = field(default_factory=list)
    after: list[Finding] = field(default_factory=list)
    cause: str = ""
    is_changes_fault: bool = False


def commands_for(paths: Iterable[Path], trial: Trial) -> Mapping[Command, set[Path]]:
    """The command of each of these files' projects, with the files that it covers."""
    commands = defaultdict[Command, set[Path]](set)
    for path in paths:
        if checking := checking_for(path, trial.files.settings):
            try:
                found = trial.files.once(
                    checking.commands, checking.project_root(path, trial.files)
                )
            except CheckerError:  # Its server reports that.
                continue
            for command in found:
                if command.covers(path):
                    commands[command].add(path)
    return commands


async def rule(
    command: Command, paths: set[Path], old: Trial, new: Trial, deadline: float | None
) -> Ruling:
    """The old side is asked only if the new one has findings, or fails."""
    ruling = Ruling(command, paths)
    try:
        async with asyncio.timeout_at(deadline):
            try:
                ruling.after = await new.run(command)
            except CheckerError as error:
                ruling.cause = str(error)
            read = {*paths, *(finding.place.path for finding in ruling.after)}
            if (ruling.after or ruling.cause) and any(map(old.readable_text, read)):
                ruling.before = await old.run(command)
            ruling.is_changes_fault = bool(ruling.cause)
    except CheckerError as error:
        ruling.cause = ruling.cause or f"Before the change, {error}"
    except TimeoutError:
        ruling.cause = TOO_SLOW
    return ruling


def overruled(findings: Findings, rulings: Sequence[Ruling], trial: Trial) -> Findings:
    """Our servers' findings, less those about code that an own checker has read."""

    def stands(path: Path, finding: Finding) -> bool:
        text = trial.peek(finding.place.path)
        return all(it.command.skips(finding, text) for it in rulings if path in it.paths)

    return {path: [it for it in found if stands(path, it)] for path, found in findings.items()}
