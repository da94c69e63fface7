"""Fetches what the judgement of a suggestion needs, and words the verdict."""

from collections.abc import Sequence
from pathlib import Path

from ai_lsp.checkers import Checkers
from ai_lsp.domain.completion import CompletionContext, Suggestion
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding
from ai_lsp.domain.notebooks import is_notebook
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.gate.ghost.blame import Blame, blame
from ai_lsp.gate.ghost.continuations import continuations
from ai_lsp.gate.ghost.grammar import own_syntax_errors
from ai_lsp.gate.ghost.suppressions import Unsuppressed
from ai_lsp.gate.grading import Grade, Grader, missing_modules
from ai_lsp.languages.checking import is_data
from ai_lsp.languages.registry import syntax_for

_CHECKER_NAMES = {"ty": "ty", "pyright": "Pyright", "typescript": "TypeScript"}


async def check_suggestion(
    checkers: Checkers, context: CompletionContext, suggestion: Suggestion
) -> Verdict:
    """HOLD if the suggestion brings an error of its own, or its checker gives no answer.

    A HOLD's findings have offsets in `suggestion.applied_to(context)`, the earliest first.
    """
    path = context.path
    if path is None:
        raise ValueError("A suggestion is checked in a file.")
    # A data file's server knows only syntax, and takes longer over it than a keystroke may.
    if is_data(path) or is_notebook(path) or not checkers.covers(path):
        return _by_grammar(context, suggestion, path, checkers.why_unavailable(path))
    try:
        return await _by_checker(checkers, context, suggestion, path)
    except CheckerError as error:
        return Verdict(Status.HOLD, (str(error),))


async def _by_checker(
    checkers: Checkers, context: CompletionContext, suggestion: Suggestion, path: Path
) -> Verdict:
    """The PASS of any way in which the text may go on, else a HOLD, of one that parses if any."""
    holds = []
    for insertion in continuations(context, suggestion):
        verdict = await _judged(checkers, context, Unsuppressed.of(insertion, path), path)
        if not verdict.held:
            return verdict
        holds.append(verdict)
    return min(holds, key=lambda hold: any(error.is_syntax for error in hold.findings))


async def _judged(
    checkers: Checkers, context: CompletionContext, bare: Unsuppressed, path: Path
) -> Verdict:
    insertion = bare.insertion
    is_strict = checkers.settings.policy == "strict"
    async with (
        checkers.trial({path: insertion.text}, urgent=True) as trial,
        checkers.trial({path: context.text}, urgent=True, fresh=False) as old,
    ):
        findings = [finding for finding in await trial.findings(path) if not bare.excuses(finding)]
        project = await trial.project(path)
        blind_spot = trial.blind_spots.get(path) or trial.server(path).misses
        suspects = blame(findings, insertion)
        grader = Grader(trial, old, {path: context.text})
        graded = [
            await grader.grade(
                error, trusts_checker=is_strict, seeks_precedent=error in suspects.own
            )
            for error in suspects.own + suspects.if_new
        ]
        counted = {each.finding for each in graded if each.grade is Grade.COUNTS}
        written = [range(insertion.start, insertion.end)]
        is_sound = counted.isdisjoint(suspects.own) and not bare.lines
        slips = await grader.slips(path, written, findings) if is_sound else []
    suspects = Blame(
        [error for error in suspects.own if error in counted] + slips,
        [error for error in suspects.if_new if error in counted],
    )
    errors = suspects.own
    if suspects.if_new and not errors:
        async with checkers.trial({path: context.text}, urgent=True) as trial:
            errors = suspects.given(await trial.findings(path), insertion)

    checker = _CHECKER_NAMES.get(project.checker, f"the {project.checker} server")
    if errors:
        return _held(errors, checker)
    remedies = [each.remedy for each in graded if each.remedy]
    remedies += [blind_spot] if blind_spot else []
    return _passed(checker, remedies, missing_modules(findings))


def _by_grammar(
    context: CompletionContext, suggestion: Suggestion, path: Path, cause: str
) -> Verdict:
    language = context.language
    if syntax_for(language).grammar is None:
        return Verdict(Status.UNCHECKED, (f"Nothing checks suggestions in {language}.",))
    if errors := own_syntax_errors(context, suggestion, path):
        return _held(errors, f"the {language} grammar")
    reason = f"Only the syntax was checked: no language server judges suggestions in {language}."
    return Verdict(Status.UNCHECKED, (reason, cause) if cause else (reason,))


def _held(errors: Sequence[Finding], checker: str) -> Verdict:
    ordered = tuple(sorted(errors, key=lambda error: error.place.start))
    first = ordered[0]
    fault = first.message.partition("\n")[0].rstrip(".")
    kind = "Syntax error: " if first.is_syntax else ""
    return Verdict(Status.HOLD, (f"{kind}{fault} ({checker}, line {first.place.line}).",), ordered)


def _passed(checker: str, remedies: Sequence[str], missing: Sequence[str]) -> Verdict:
    if remedies:
        return Verdict(Status.PASS, (f"Only partly checked by {checker}.", remedies[0]))
    if missing:
        listed = ", ".join(f"`{name}`" for name in missing[:3])
        remedy = f"It cannot find {listed}. Install the project's packages where it looks for them."
        return Verdict(Status.PASS, (f"Only partly checked by {checker}.", remedy))
    return Verdict(Status.PASS, (f"Checked by {checker}.",))
