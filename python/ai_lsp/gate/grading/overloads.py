"""The evidence that a Python call matches no overload for a reason other than its types."""

import ast
import re

from ai_lsp.domain.findings import Finding
from ai_lsp.lsp.trial import Trial

_SIGNATURE_STARTS = ("def ", "bound method ", "(function)", "(method)")
_DOCUMENTATION = re.compile(r"^---", re.MULTILINE)


async def has_unknown_keyword(error: Finding, trial: Trial) -> bool:
    """Whether the call under `error` passes a keyword that none of the overloads takes."""
    path, start = error.place.path, error.place.start
    source = (trial.text(path) or "")[start : error.place.end]
    try:
        call = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError):
        return False
    if not isinstance(call, ast.Call) or not call.keywords:
        return False
    callee = ast.get_source_segment(source, call.func) or ""
    signatures = _DOCUMENTATION.split(await trial.hover(path, start + len(callee) - 1))[0]
    if not signatures.startswith(_SIGNATURE_STARTS) or "**" in signatures:
        return False
    words = set(re.findall(r"\w+", signatures))
    return any(keyword.arg and keyword.arg not in words for keyword in call.keywords)
