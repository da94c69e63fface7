"""A checker makes up a model's constructor from its fields. The real one may differ."""

import re

from ai_lsp.domain.findings import Finding, Place
from ai_lsp.languages.registry import syntax_for
from ai_lsp.lsp.trial import Trial

_MAX_CLASSES = 12
_CLASS = re.compile(
    r"^(?P<margin>[ \t]*)class \w+(?:\[.*?\])?(?:\((?P<bases>[^()]*)\))?.*"
    r"(?P<body>(?:\n(?:(?P=margin)[ \t].*)?$)*)",
    re.MULTILINE,
)
_BASE = re.compile(r"(?<![\w.=\[])[\w.]+(?![\w.=])")
_OPEN_INITIALISER = re.compile(r"def __init__\((?P<parameters>(?:(?!\):|\) ->)[\s\S])*)\*\*\w")
# Settings that are kept elsewhere may rename the fields too.
_OTHER_NAMES = re.compile(r"\balias_generator\b|\bmodel_config *= *[\w.]+\s*$", re.MULTILINE)
_ANY_NAME = re.compile(r"\bextra\W+(Extra\.)?allow\b")


async def takes_other_arguments(error: Finding, trial: Trial) -> bool:
    """Whether the class under the call, or a base, renames its fields or fills them itself."""
    path = error.place.path
    tree = syntax_for("python").parse(trial.peek(path))
    calls = [it for it in tree.path_to(error.place.start) if it.type == "call"] if tree else []
    if not tree or not calls:
        return False
    # An error about a whole call begins with it, and so do the calls that it is made on.
    call = next((it for it in reversed(calls) if tree.offset(it.end_byte) >= error.place.end), None)
    if not call or not (callee := call.child_by_field_name("function")):
        return False
    pending = await trial.definitions(path, tree.offset(callee.end_byte) - 1)
    is_open = is_made_up = False
    for _ in range(_MAX_CLASSES):
        if not pending:
            break
        place = pending.pop(0)
        if not (declared := _declaration(place, trial)):
            continue
        if "metaclass" in (declared["bases"] or "") and "ABCMeta" not in declared["bases"]:
            is_made_up = True
            continue
        initialiser = _OPEN_INITIALISER.search(declared["body"])
        is_open |= bool(_OTHER_NAMES.search(declared[0]))
        is_open |= bool(error.name and _ANY_NAME.search(declared[0]))
        if initialiser:
            words = re.findall(r"[`\"](\w+)[`\"]", error.message)
            is_its_own = any(re.search(rf"\b{it}\b", initialiser["parameters"]) for it in words)
            is_open |= bool(error.name) or not is_its_own  # It has `name` for an unknown keyword.
        for base in _BASE.finditer(declared.string, *declared.span("bases")):
            pending += await trial.definitions(place.path, base.end() - 1)
    return is_open and is_made_up


def _declaration(place: Place, trial: Trial) -> re.Match[str] | None:
    """The class at a place. For a call, a checker may name its `__init__` as well."""
    return _CLASS.match(trial.peek(place.path), place.start - place.column + 1)
