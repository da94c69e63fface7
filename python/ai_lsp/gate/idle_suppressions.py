"""A suppression needs a person only if it hides an error that would count."""

from collections.abc import Sequence
from dataclasses import replace

from ai_lsp.changes.difference import Difference
from ai_lsp.checkers import Checkers
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.gate.assess import Assessment, Scope, assess
from ai_lsp.gate.change_set import ChangeSet
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.suppressions import Suppression, added_suppressions, without


async def idle_suppressions(
    checkers: Checkers, case: ChangeSet, seen: Assessment, scope: Scope, trusts_checker: bool
) -> set[Place]:
    """Checks the change again without the suppressions that it adds. `seen` is with them."""
    if not (added := added_suppressions(case.treated(FileKind.CHECKED))):
        return set()
    bare = [_bare(difference, added) for difference in case.shown]
    scope = Scope(
        seconds=scope.seconds, by_own_checkers=scope.by_own_checkers, grades_old_errors=True
    )
    result = await assess(checkers, bare, scope, others=case.others, trusts_checker=trusts_checker)
    idle = set()
    for path in {each.place.path for each in added} & (
        result.after.keys() - result.failures.keys()
    ):
        own = [each for each in added if each.place.path == path]
        known = set(map(_identity, seen.after.get(path, ())))
        hidden = [it for it in result.counted(result.after[path]) if _identity(it) not in known]
        hiding = {suppression for error in hidden for suppression in _blamed(error, own)}
        idle |= {each.place for each in own if each not in hiding}
    return idle


def _bare(difference: Difference, added: Sequence[Suppression]) -> Difference:
    change = difference.change
    own = [each for each in added if each.place.path == change.path]
    return (
        Difference(replace(change, after=without(own, change.after or ""))) if own else difference
    )


def _blamed(error: Finding, suppressions: Sequence[Suppression]) -> Sequence[Suppression]:
    """Those on the error's lines or just above, or else any."""
    lines = range(error.place.line - 1, error.place.end_line + 1)
    return [each for each in suppressions if each.place.line in lines] or suppressions


def _identity(error: Finding) -> tuple[int, str]:
    return error.place.start, error.message
