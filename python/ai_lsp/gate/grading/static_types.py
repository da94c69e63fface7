"""Whether a type, as a checker prints it, has no members beyond those that the checker sees."""

import builtins
import re
import sys

from ai_lsp.gate.grading.sources import Sources


def is_static(type_text: str, sources: Sources) -> bool:
    """Every name in it is built in, from the standard library, or a plain class of the user's."""
    names = re.findall(r"(?<![\w.@])(?:\w+\.)*([^\W\d]\w*)", _LITERAL.sub("", type_text))
    return all(_is_static_name(name, sources, frozenset()) for name in names)


def is_built_in(name: str, sources: Sources) -> bool:
    return name in (_PYTHON_TYPES if sources.is_python else _SCRIPT_TYPES)


def outermost(type_text: str) -> str:
    """The class whose members a value has: `list` of `list[Cart]`, `Cart` of `type[Cart]`."""
    bare = re.sub(r"^(type\[|<class '|typeof |readonly )", "", type_text)
    if bare.endswith("[]"):
        return "Array"
    found = re.match(r"(?:\w+\.)*(\w+)", bare)
    return found[1] if found else "string" if bare.startswith('"') else ""


def is_union(type_text: str) -> bool:
    """Also an intersection. Either comes of narrowing, where checkers and authors often differ."""
    flat = _LITERAL.sub("", type_text)
    while (flatter := re.sub(r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}", "", flat)) != flat:
        flat = flatter
    return " | " in flat or " & " in flat or flat.endswith("*")


_LITERAL = re.compile(r"""b?"(?:[^"\\]|\\.)*"|(?<!class )b?'[^'>]*'|<class '|'>""")
_PYTHON_TYPES = frozenset(
    {name for name, value in vars(builtins).items() if isinstance(value, type)}
    - {"object", "type", "super", "property", "classmethod", "staticmethod"}
    | {"Literal", "LiteralString", "True", "False", "None", "Pattern", "Match", "Path"}
    | {"Iterable", "Iterator", "Sequence", "Mapping", "Sized", "SupportsIndex", "PathLike"}
    | {"SupportsFloat", "SupportsInt", "Buffer", "TextIOWrapper", "datetime", "date", "timedelta"}
    | {"dict_keys", "dict_values", "dict_items", "defaultdict", "deque", "Counter", "CoroutineType"}
)
_SCRIPT_TYPES = frozenset(
    {"string", "number", "boolean", "bigint", "Array", "Map", "Set", "WeakMap", "Promise", "Date"}
    | {"RegExp", "Math", "JSON", "Console", "URL", "URLSearchParams", "Response", "Storage"}
    | {f"{name}Constructor" for name in ("Object", "Array", "String", "Number", "Promise", "Date")}
)
_DYNAMIC = ("object", "type", "Any", "Unknown", "Callable", "ModuleType", "SimpleNamespace")
_DECLARATION = (
    r"(?P<decorators>(?:^[ \t]*@.*\n)*)^(?P<margin>[ \t]*)(?:export |default )*class {}"
    r"(?:\[.*?\])?(?:\((?P<bases>[^()]*)\)| extends (?P<base>[^{\n]+))?"
    r".*(?P<body>(?:\n(?:(?P=margin)[ \t].*)?$)*)"
)
_PLAIN_DECORATOR = re.compile(r"@(\w+\.)*(dataclass|final|total_ordering|unique|runtime_checkable)")
_ADDS_MEMBERS = re.compile(r"setattr|__dict__|vars\(self|Object\.(assign|defineProp)|this\[")
_NEUTRAL_BASES = frozenset(
    {"object", "ABC", "ABCMeta", "Generic", "Protocol", "NamedTuple", "Enum"}
)


def _is_static_name(name: str, sources: Sources, seen: frozenset[str]) -> bool:
    if name in _DYNAMIC:
        return False
    if is_built_in(name, sources) or name in seen:
        return True
    if declarations := list(sources.search(name, _DECLARATION)):
        return all(_is_plain(found, sources, seen | {name}) for found in declarations)
    if not sources.is_python:
        return False
    origins = [
        found[1] or found[2]
        for found in sources.search(name, r"^from (\w+).* import .*{}|(\w+)\.{}")
    ]
    return bool(origins) and all(origin in sys.stdlib_module_names for origin in origins)


def _is_plain(declaration: re.Match[str], sources: Sources, seen: frozenset[str]) -> bool:
    decorators = declaration["decorators"].splitlines()
    if _ADDS_MEMBERS.search(declaration["body"]) or not all(
        map(_PLAIN_DECORATOR.search, decorators)
    ):
        return False
    listed = re.sub(r"\[.*?\]+|\w+=", "", declaration["bases"] or declaration["base"] or "")
    bases = {outermost(base.strip()) for base in listed.split(",") if base.strip()}
    return all(_is_static_name(base, sources, seen) for base in bases - _NEUTRAL_BASES)
