"""A merge answers only for what neither of its parents had."""

from collections.abc import Sequence

from ai_lsp.domain.findings import Finding
from ai_lsp.gate.assess import Assessment, Scope
from ai_lsp.gate.change_set import ChangeSet
from ai_lsp.gate.guards import objections


async def added_to_both(
    other: ChangeSet, scope: Scope, assessment: Assessment, objected: Sequence[Finding]
) -> list[Finding]:
    """Narrows `assessment` to what is also new since the other parent, and returns such objections.

    An error counts if it does from either side: one parent's new call is the other's broken code.
    """
    if assessment.new:
        theirs = await other.assess(scope)
        also_new = set(theirs.new)
        assessment.new = [finding for finding in assessment.new if finding in also_new]
        assessment.grades |= {error: theirs.grades[error] for error in theirs.counted(theirs.new)}
        assessment.failures |= theirs.failures
        assessment.unreached |= theirs.unreached
    also_objected = set(objections(other.files, other.root))
    return [objection for objection in objected if objection in also_objected]
