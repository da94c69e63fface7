"""How a script uses an `import * as tools`: one name, as `tools.tidy`, or whole, as `tools.*`.

A module that is used whole, as a value or a type, depends on names that the script never mentions.
"""

import re
from collections.abc import Collection

_IMPORT = re.compile(r"\bimport\s+(?:type\s+)?(?:[\w$]+\s*,\s*)?\*\s*as\s+([\w$]+)")
_EXPORT = re.compile(r"\bexport\s+(?:type\s+)?\*\s*as\s+([\w$]+)")
# Not a member, nor the start of a string or a part of a path.
_USE = re.compile(
    r"""(?<![\w$"'])(?<![\w)]\.)(?<![\w.]/(?=[\w$]+(?:\.js)?["'/]))([\w$]+)(?:\.([\w$]+))?"""
)


def modules_in(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names of the modules that code without comments imports so, and its uses of them."""
    modules = frozenset(_IMPORT.findall(code)).difference(_EXPORT.findall(code))
    return modules, frozenset(uses_of(modules, _IMPORT.sub("", code)))


def uses_of(modules: Collection[str], code: str) -> set[str]:
    found = set(_USE.findall(code)) if modules else ()
    return {f"{module}.{name or '*'}" for module, name in found if module in modules}


def uses_touching(module: str, names: Collection[str]) -> set[str]:
    """The uses that a change to these names of the module can break."""
    return {f"{module}.{name}" for name in (*names, "*")}
