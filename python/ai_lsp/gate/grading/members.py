"""The evidence that a member which a checker cannot find really does not exist."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from uuid import UUID

from ai_lsp.domain.findings import Finding
from ai_lsp.gate.grading.sources import Sources
from ai_lsp.gate.grading.static_types import is_built_in, is_static, is_union, outermost
from ai_lsp.gate.grading.tables import Reading


def is_invented(finding: Finding, reading: Reading, sources: Sources) -> bool:
    name, text = reading.name, sources.changed_text
    owner = _owner(reading.owner, text, finding.place.start)
    is_assigned = bool(_ASSIGNMENT.match(text, finding.place.end))
    if _OPEN_TYPE.search(owner) and "Did you mean" not in finding.message:
        return False
    if not is_union(owner) and _has_fixed_members(outermost(owner), name, is_assigned, sources):
        return True
    if is_assigned or _is_generated(name, owner, sources):
        return False
    return not sources.has(name)


_ASSIGNMENT = re.compile(r"\s*=(?![=>])")
# Types that stand for something richer, which only the running program knows.
_OPEN_TYPE = re.compile(
    r"Mixin|^(None|object|ModuleType|FunctionType|MethodType|def .*|\(.*\) [-=]> .*"
    r"|\{\}|Readonly<\{\}>.*|never|unknown|Object|Function|Error|typeof globalThis|Window.*"
    r"|Event|EventTarget.*|(Child|Parent)?Node|(HTML)?Element|Navigator)$"
)
_DEFINITION = r"(def|class) {}|^[ \t]*{}\s*[:=(]|\.{}\s*(:.*)?=(?!=)"
_GIVEN_FROM_OUTSIDE = r"""(?<!self)(?<!this)\.{}\s*=(?!=)|setattr\(.*["']{}|hasattr\(.*["']{}"""

_COLUMN_VALUE = "|".join(
    sorted({*dir(str), *dir(int), *dir(dict), *dir(list), *dir(Decimal), *dir(UUID)})
    + sorted({*dir(datetime), *dir(timedelta)})
)
_QUERY = (
    "all|filter|exclude|get|add|remove|clear|set|create|count|exists|first|last|values|values_list"
    "|order_by|select_related|prefetch_related|annotate|aggregate|distinct|get_or_create|through"
)
# A framework, the types that it adds members to, and those members.
_GENERATED = (
    (
        "django",
        "",
        r"objects|id|pk|_meta|_(default|base)_manager|DoesNotExist|MultipleObjectsReturned"
        r"|\w+_(set|id|ptr|count|sum|avg|min|max)|get_\w+_display|get_(next|previous)_by_\w+"
        r"|(base|declared)_fields|media",
    ),
    ("django", "Request", r"a?user|session|site|urlconf|LANGUAGE_CODE|current_app|_messages"),
    ("django", "Response", r"context|context_data|templates|json|data|url|redirect_chain"),
    # A field of a model stands for its value, and a relation for a model of any kind.
    ("django", r"Field\b", rf"{_COLUMN_VALUE}|{_QUERY}|url|path|size|file|open|save|delete|read"),
    ("django", r"ForeignKey|OneToOneField", r"\w+"),
    ("sqlalchemy", "", r"query|metadata|__table__|__mapper__"),
    ("sqlalchemy", r"Column\b", _COLUMN_VALUE),
    ("celery", "", r"delay|apply_async|s|si|retry"),
)


def _has_fixed_members(owner: str, name: str, is_assigned: bool, sources: Sources) -> bool:
    if not owner or not is_static(owner, sources):
        return False
    if is_built_in(owner, sources):
        is_extensible = owner.endswith(("Error", "Exception")) or not sources.is_python
        return not (is_extensible and (is_assigned or sources.has(name, _DEFINITION)))
    if is_assigned:
        return sources.is_python and not sources.has(name)
    if sources.has(name, _GIVEN_FROM_OUTSIDE):
        return False
    # The value may be of a subclass, and a standard class has those everywhere.
    is_own = sources.has(owner, "class {}")
    is_final = is_own and not sources.has(owner, r"class \w+(\(| extends )[^:{]*{}")
    return is_final or not sources.has(name, _DEFINITION if is_own else "{}")


def _is_generated(name: str, owner: str, sources: Sources) -> bool:
    return any(
        re.fullmatch(names, name)
        and re.search(owners, owner)
        and sources.has(framework, r"^\s*(from|import) (flask_)?{}")
        for framework, owners, names in _GENERATED
    )


def _owner(printed: str, text: str, offset: int) -> str:
    """ty prints the type of `self` by its method's name, so the class is looked up."""
    if not re.match(r"(type\[)?Self@|<super:", printed):
        return printed.removesuffix("*")
    limit = None
    for line in reversed(text[: offset + 1].splitlines()):
        indentation = len(line) - len(line.lstrip())
        if re.match(r"\s*[\w@]", line) and (limit is None or indentation < limit):
            if declared := re.match(r"\s*class (\w+)", line):
                return declared[1]
            limit = indentation
    return printed
