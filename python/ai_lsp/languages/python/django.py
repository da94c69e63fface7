"""Checks the fields' names in Django's queries, which are mere keywords to a checker."""

import ast
import functools
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.findings import Finding, Kind, Place, Severity
from ai_lsp.domain.positions import Lines

CHECKER = "django"

_BY_KEYWORD = frozenset({"filter", "exclude", "get", "create", "update", "get_or_create"})
_BY_KEYWORD |= {"update_or_create"}
_BY_STRING = frozenset({"order_by", "values", "values_list", "only", "defer", "select_related"})
_BY_STRING |= {"prefetch_related", "distinct", "latest", "earliest"}
_KEEPS_MODEL = _BY_STRING | {"all", "filter", "exclude", "annotate", "alias", "reverse", "using"}
_KEEPS_MODEL |= {"select_for_update"}
_SHORTCUTS = ("get_object_or_404", "get_list_or_404")
_ALWAYS_KNOWN = ("pk", "id", "defaults", "create_defaults", "")
_QUERY = re.compile(r"\.objects\b|_or_404\(")
_MODELS = re.compile(r"model|manager|quer")


@dataclass(frozen=True)
class _Class:
    bases: tuple[str, ...]
    names: frozenset[str]


def unknown_fields(
    path: Path, text: Callable[[Path], str], sources: Callable[[], Sequence[Path]]
) -> list[Finding]:
    """Only a model whose every base is in the workspace, or is `Model`, is judged."""
    source = text(path)
    uses = _uses(source) if _QUERY.search(source) else ()
    if not uses:
        return []
    imported = set(re.findall(r"(\w+) +import\b", source))
    texts = [
        text(each)
        for each in {path, *sources()}
        if each.suffix == ".py" and "migrations" not in each.parts
        if each == path or each.stem in imported or _MODELS.search("/".join(each.parts[-2:]))
    ]
    findings, lines = [], Lines(source)
    for model, name, node in uses:
        known = _names_of(model, texts, frozenset())
        if known is None or not known.isdisjoint((name, name.removesuffix("_id"))):
            continue
        if not _is_added(name.removesuffix("_set").removesuffix("_ptr"), texts):
            head = lines.content(node.lineno - 1).encode()[: node.col_offset].decode()
            start = source.find(name, lines.offset(node.lineno - 1, len(head)))
            place = Place.at(path, lines, start, start + len(name))
            message = f"The model `{model}` has no field `{name}`"
            raw = (place, Severity.ERROR, CHECKER, "unknown-field", message, Kind.MISSING_MEMBER)
            findings.append(Finding(*raw, name=name, owner=model))
    return findings


def _names_of(model: str, texts: Sequence[str], seen: frozenset[str]) -> frozenset[str] | None:
    """None if they cannot be known."""
    declared = [it for text in texts if f"class {model}" in text for it in _classes(text, model)]
    if len(declared) != 1 or model in seen or not declared[0].bases:
        return None
    names = declared[0].names
    for base in declared[0].bases:
        inherited = frozenset() if base == "Model" else _names_of(base, texts, seen | {model})
        if inherited is None:
            return None
        names |= inherited
    return names


def _is_added(name: str, texts: Sequence[str]) -> bool:
    """Whether another model's relation, an annotation or a call may give a model this name."""
    word = re.escape(name)
    added = re.compile(
        rf"""(?i:class {word}\()|(related\w*_name *=|to_class\(.*?|to_attr *=) *["']{word}["']"""
        rf"""|\.(annotate|alias|extra)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*?\b{word}\b"""
    )
    is_templated = any("%(class)s" in text for text in texts)
    return is_templated or any(name in it.lower() and added.search(it) for it in texts)


@functools.lru_cache(maxsize=256)
def _classes(text: str, name: str) -> tuple[_Class, ...]:
    found = (it for it in _nodes(text) if isinstance(it, ast.ClassDef) and it.name == name)
    return tuple(
        _Class(
            tuple(ast.unparse(base).rpartition(".")[2] for base in node.bases),
            frozenset(filter(None, map(_bound_name, ast.walk(node)))),
        )
        for node in found
    )


def _bound_name(node: ast.AST) -> str:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return node.name if isinstance(node, ast.FunctionDef) else ""  # `create` takes a property.


@functools.lru_cache(maxsize=256)
def _uses(text: str) -> tuple[tuple[str, str, ast.expr | ast.keyword], ...]:
    """Each model, with the first name of a lookup on it."""
    calls = (node for node in _nodes(text) if isinstance(node, ast.Call))
    found = (
        (model, lookup.lstrip("-?").partition("__")[0], node)
        for call in calls
        for model, lookup, node in _lookups(call)
    )
    return tuple(use for use in found if use[1] not in _ALWAYS_KNOWN and use[1].isidentifier())


def _lookups(call: ast.Call) -> Iterator[tuple[str, str, ast.expr | ast.keyword]]:
    callee, first = call.func, call.args[0] if call.args else None
    if isinstance(callee, ast.Name) and callee.id in _SHORTCUTS and isinstance(first, ast.Name):
        model, method = first.id, "get"
    elif isinstance(callee, ast.Attribute):
        model, method = _model_of(callee.value), callee.attr
    else:
        return
    if model and method in _BY_KEYWORD:
        conditions = (it for each in call.args for it in ast.walk(each) if _is_condition(it))
        for each in (call, *conditions):
            assert isinstance(each, ast.Call)
            yield from ((model, keyword.arg, keyword) for keyword in each.keywords if keyword.arg)
    elif model and method in _BY_STRING:
        for argument in call.args:
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                yield model, argument.value, argument


def _is_condition(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "Q"


def _model_of(query: ast.expr) -> str:
    """`Order`, of `Order.objects.all()`. Empty for any other chain."""
    while isinstance(query, ast.Call) and isinstance(query.func, ast.Attribute):
        if query.func.attr not in _KEEPS_MODEL:
            return ""
        query = query.func.value
    if isinstance(query, ast.Attribute) and query.attr == "objects":
        return ast.unparse(query.value).rpartition(".")[2]
    return ""


def _nodes(text: str) -> Iterator[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(text))
    except (SyntaxError, ValueError, RecursionError):
        return iter(())
