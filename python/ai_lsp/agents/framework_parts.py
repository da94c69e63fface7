"""The workspace's fixtures, models, components and routes, where a framework expects one.

No import or type leads to most of them, so neither the model nor the checker can know them.
"""

import re

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.semantics import PrefixSemantics
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import syntax_for

_REACH = 300
_MOST_PARTS = 4


def framework_parts(
    context: CompletionContext, semantics: PrefixSemantics, index: WorkspaceIndex
) -> list[str]:
    """The signatures of the definitions that fit at the cursor, the nearest folders' first."""
    here = set(context.path.parents) if context.path else set()
    parts = [
        part
        for slot in syntax_for(context.language).slots
        if semantics.framework in slot.frameworks
        and (begun := re.search(slot.pattern + r"\Z", context.before[-_REACH:]))
        for role in slot.roles
        for part in index.with_role(role, begun[1])
    ]
    parts.sort(key=lambda part: (-len(here.intersection(part.path.parents)), part.name))
    return list(dict.fromkeys(part.signature for part in parts))[:_MOST_PARTS]
