"""The workspace's fixtures, models, components and routes, where a framework expects one.

No import or type leads to most of them, so neither the model nor the checker can know them.
"""

import re
from typing import NamedTuple

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.semantics import PrefixSemantics
from ai_lsp.index.workspace import WorkspaceIndex


class _Need(NamedTuple):
    """`place` ends at the cursor, and its group is as much of the name as has been typed."""

    frameworks: tuple[str, ...]
    place: str
    roles: tuple[str, ...]


_NEEDS = (
    _Need(("pytest",), r"\bdef test\w*\((?:[^()]*,)?\s*(\w*)", ("pytest fixture",)),
    _Need(
        ("pytest", "Django", "FastAPI", "Flask"),
        r"(?<![\w.])([A-Z]\w*)",
        ("Django model", "FastAPI model", "Flask model"),
    ),
    _Need(("React",), r"(?<!\w)<([A-Z]\w*)", ("React component",)),
    _Need(("React",), r"\b(use\w*)", ("React hook",)),
    _Need(
        ("React", "Express"),
        r"""\b(?:fetch|get|post|put|patch|delete)\(["'`](/[^"'`]*)""",
        ("Express route",),
    ),
)
_REACH = 300
_MOST_PARTS = 4


def framework_parts(
    context: CompletionContext, semantics: PrefixSemantics, index: WorkspaceIndex
) -> list[str]:
    """Their signatures, those in the nearest folders first."""
    here = set(context.path.parents) if context.path else set()
    parts = [
        part
        for need in _NEEDS
        if semantics.framework in need.frameworks
        and (begun := re.search(need.place + r"\Z", context.before[-_REACH:]))
        for role in need.roles
        for part in index.with_role(role, begun[1])
    ]
    parts.sort(key=lambda part: (-len(here.intersection(part.path.parents)), part.name))
    return list(dict.fromkeys(part.signature for part in parts))[:_MOST_PARTS]
