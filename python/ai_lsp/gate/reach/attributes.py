"""The attributes that a method assigns to, each with the code that its type is inferred from."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ai_lsp.gate.reach.declarations import words_in

# A line, with those that a bracket at its end holds.
_STATEMENT = re.compile(r"^([ \t]*)(\S.*(?:(?<=[(\[{])\n(?:\1[ \t].*\n)*+\1[)\]}].*)?)", re.M)
_TARGETS = re.compile(
    r"(?:(?:async )?for|const|let|var) ([^=]*?)(?: in | of |=)|.* as ([\w., ()]+):"
    r"|([\w.,*()\[\] ]+?)(?::|[-+|]?=(?!=))"
)
_PARAMETER = re.compile(r"(\w+)\??\s*[:=].*?(?=,\s*\**\w+\??\s*[:=]|$)", re.MULTILINE)
_ATTRIBUTE = re.compile(r"\b(?:self|cls|this)\.(\w+)\s*(?![\w.\[(])")
_ASSIGNED = re.compile(r"\b(?:self|cls|this)\.(\w+)\s*=(?!=)")
_ANNOTATED = re.compile(r"self\.\w+\s*:(?!\s*(\w+\.)?Final\s*=)[^=]*")
_BRANCH = re.compile(r"(if|elif|while|case|except|return|assert)\b")


@lru_cache(maxsize=4096)  # An edit leaves most of a file's methods as they were.
def attributes_in(signature: str, body: str) -> tuple[tuple[str, str], ...]:
    return tuple(_attributes(signature, body))


def without_overruled(
    attributes: Sequence[tuple[str, str]], fields: set[str]
) -> Iterator[tuple[str, str]]:
    """An attribute that is annotated, here or among the class's `fields`, is inferred from none."""
    annotated = fields | {name for name, code in attributes if _ANNOTATED.fullmatch(code)}
    for name, code in attributes:
        if name not in annotated or _ANNOTATED.fullmatch(code):
            yield name, code


def _attributes(signature: str, body: str) -> Iterator[tuple[str, str]]:
    bindings, attributes = defaultdict[str, list[str]](list), list[tuple[str, str]]()
    for parameter in _PARAMETER.finditer(signature):
        bindings[parameter[1]].append(parameter[0])
    for _, statement in _STATEMENT.findall(body):
        names = _ASSIGNED.findall(statement)  # As in `if (a) { this.b = 1; }`.
        if not _BRANCH.match(statement) and (found := _TARGETS.match(statement)):
            targets = "".join(found.groups(""))
            names += _ATTRIBUTE.findall(targets)
            for word in words_in(targets) if "." not in targets else ():
                bindings[word].append(statement)
        attributes += [(name, statement) for name in dict.fromkeys(names)]
    # Any other line of the method may narrow a value, so any edit of it counts as a change.
    version = zlib.crc32(body.encode())
    for name, statement in attributes:
        if declared := _ANNOTATED.match(statement):
            yield name, declared[0]
        else:
            yield name, "\n".join([*_sources(statement, bindings), str(version)])


def _sources(statement: str, bindings: dict[str, list[str]]) -> list[str]:
    sources = [statement]
    for source in sources:  # It grows as it is read.
        for word in sorted(words_in(source) & bindings.keys()):
            sources += [binding for binding in bindings[word] if binding not in sources]
    return sources
