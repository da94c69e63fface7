"""Checks the fields' names in Django's queries, which are mere keywords to a checker."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from ai_lsp.domain.findings import Finding, Kind, Place, Severity
from ai_lsp.domain.positions import Lines
from ai_lsp.domain.slips import nearest
from ai_lsp.languages.python.parsing import nodes_of

CHECKER = "django"

_BY_KEYWORD = re.compile(r"filter|exclude|a?(get|create|update|(get|update)_or_create)")
_BY_STRING = re.compile(
    r"order_by|values(_list)?|only|defer|(select|prefetch)_related|distinct|a?(latest|earliest)"
)
_BY_EXPRESSION = re.compile(r"annotate|alias|a?aggregate")
_KEEPS_MODEL = re.compile(
    rf"{_BY_STRING.pattern}|all|filter|exclude|annotate|alias|reverse|using|select_for_update"
)
_SHORTCUT = re.compile(r"a?get_(object|list)_or_404")
_EXPRESSIONS = ("F", "Sum", "Avg", "Min", "Max", "Count")
_RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField")
_ALWAYS_KNOWN = re.compile(r"pk|id|(create_)?defaults|_\w*|\W*")
# What may follow a relation in the place of a field.
_OPERATOR = re.compile(r"i?exact|in|isnull|[lg]te?|range|count|sum|avg|min|max")
_QUERY = re.compile(r"\.objects\b|_or_404\(")
_MODELS = re.compile(r"model|manager|quer")
_MAX_DEPTH = 12  # Of imports and of bases, which may both go in a circle.
# Each finished change asks about every file with a query. No syntax tree is kept, for its size.
_REMEMBERED_FILES = 4_000


class _Lookup(NamedTuple):
    model: str  # As the query spells it.
    names: str  # Such as `order__paid`.
    line: int
    byte_column: int


class _Class(NamedTuple):
    path: Path
    name: str


class _Declaration(NamedTuple):
    bases: list[str]
    names: set[str]  # All that its body binds.
    relations: dict[str, str]  # Each with its model as it is spelt, with any quotes.


_Fields = Mapping[str, _Class | None]  # Each name in a class, with the model that it leads to.


@dataclass
class _Module:
    classes: set[str] = field(default_factory=set)
    imports: dict[str, str] = field(default_factory=dict)  # Each local name's dotted one.
    starred: list[str] = field(default_factory=list)
    lookups: list[_Lookup] = field(default_factory=list)


def unknown_fields(
    path: Path, text: Callable[[Path], str], sources: Callable[[], Sequence[Path]]
) -> list[Finding]:
    """Only a model whose every base is in the workspace, or is `Model`, is judged."""
    source = text(path)
    if not _QUERY.search(source) or not (lookups := _parsed(source).lookups):
        return []
    models, lines, findings = _Models(path, text, sources()), Lines(source), []
    for lookup in lookups:
        if unknown := models.first_unknown(lookup):
            model, name, meant = unknown
            row, column = lookup.line - 1, lookup.byte_column
            head = lines.content(row).encode()[:column].decode()
            start = source.find(name, lines.offset(row, len(head)))
            place = Place.at(path, lines, start, start + len(name))
            hint = meant and f". Did you mean `{meant}`?"
            message = f"The model `{model}` has no field `{name}`{hint}"
            raw = (place, Severity.ERROR, CHECKER, "unknown-field", message, Kind.MISSING_MEMBER)
            findings.append(Finding(*raw, name=name, owner=model, wanted=meant))
    return findings


class _Models:
    """The workspace's models, as one file's imports lead to them."""

    def __init__(self, path: Path, text: Callable[[Path], str], sources: Sequence[Path]) -> None:
        self._path, self._text, self._sources = path, text, {path, *sources}
        self._read = {path}
        self._class, self._fields = cache(self._find_class), cache(self._find_fields)

    def first_unknown(self, lookup: _Lookup) -> tuple[str, str, str] | None:
        """A model on the way, the name that it lacks, and the field that may be meant."""
        model = self._class(lookup.model, self._path)
        for index, name in enumerate(lookup.names.lstrip("-").split("__")):
            fields = model and self._fields(model)
            is_reserved = _ALWAYS_KNOWN.fullmatch(name) or (index and _OPERATOR.fullmatch(name))
            if not model or fields is None or is_reserved or not name.isidentifier():
                return None
            if name in fields:
                model = fields[name]
            elif name.removesuffix("_id") in fields or self._is_added(name, lookup.names):
                return None
            else:
                return model.name, name, nearest(name, sorted(fields))
        return None

    def _find_fields(self, model: _Class, depth: int = 0) -> _Fields | None:
        """None if they cannot be known."""
        declaration = _declarations(self._text(model.path))[model.name]
        if not declaration.bases or depth > _MAX_DEPTH:
            return None
        fields: dict[str, _Class | None] = {}
        for name in reversed(declaration.bases):
            if not re.fullmatch(r"django\..*\.Model", self._imported(name, model.path)):
                base = self._class(name, model.path)
                if (inherited := base and self._fields(base, depth + 1)) is None:
                    return None
                fields |= inherited
        fields |= dict.fromkeys(declaration.names)
        for name, target in declaration.relations.items():
            fields[name] = self._target(target, model.path)
        return fields

    def _target(self, target: str, path: Path) -> _Class | None:
        """A relation names its model by the class, by `"Order"` or by `"shop.Order"`."""
        if not target.startswith("'"):
            return self._class(target, path)
        app, _, name = target.strip("'").rpartition(".")
        return self._exported(f"{app}.models.{name}", path) if app else self._class(name, path)

    def _find_class(self, name: str, path: Path, depth: int = 0) -> _Class | None:
        """The class that a name, which may be dotted, stands for in a file."""
        self._read.add(path)
        module = _parsed(self._text(path))
        if name in module.classes:
            return _Class(path, name)
        imported = self._imported(name, path)
        origins = [imported] if imported else [f"{each}.{name}" for each in module.starred]
        found = (self._exported(each, path, depth + 1) for each in origins if depth < _MAX_DEPTH)
        return next(filter(None, found), None)

    def _imported(self, name: str, path: Path) -> str:
        first, dot, rest = name.partition(".")
        origin = _parsed(self._text(path)).imports.get(first, "")
        return origin and origin + dot + rest

    def _exported(self, dotted: str, importer: Path, depth: int = 0) -> _Class | None:
        *parts, name = dotted.lstrip(".").split(".")
        if level := len(dotted) - len(dotted.lstrip(".")):
            folders = list(importer.parents[level - 1 : level])
        else:
            folders = [each for folder in importer.parents for each in (folder, folder / "src")]
        for module in (folder.joinpath(*parts) for folder in folders):
            for path in (module / "__init__.py", Path(f"{module}.py")):
                if path in self._sources:
                    return self._class(name, path, depth)
        return None

    def _is_added(self, name: str, lookup: str) -> bool:
        """Whether another model's relation, an annotation or a manager may provide this name."""
        word = re.escape(name := name.removesuffix("_set").removesuffix("_ptr"))
        added = re.compile(
            rf"""(?i:class {word}\()|(name *=|to_class\(.*?|to_attr *=|\.pop\() *["']{word}["']"""
            rf"|(\.({_BY_EXPRESSION.pattern}|extra)|def ({_BY_KEYWORD.pattern}))"
            rf"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*?"
            rf"""(?<!\(["'])\b({word}|{re.escape(lookup.lstrip("-"))})\b"""
            rf"|\.values\([^)]*\b{word} *="
        )
        texts = [self._text(path) for path in {*self._read, *self._model_files}]
        is_templated = any("%(class)s" in text for text in texts)
        return is_templated or any(name in it.lower() and added.search(it) for it in texts)

    @cached_property
    def _model_files(self) -> list[Path]:
        modules = (path for path in self._sources if path.suffix == ".py")
        return [path for path in modules if _MODELS.search("/".join(path.parts[-2:]))]


@lru_cache(maxsize=_REMEMBERED_FILES)
def _parsed(text: str) -> _Module:
    module, variables = _Module(), set()
    for node in nodes_of(text):
        match node:
            case ast.ClassDef(name):
                if name in module.classes:
                    variables.add(name)
                module.classes.add(name)
            case ast.Name(name, ast.Store()) | ast.arg(name):
                variables.add(name)
            case ast.Import(names):
                for each in names:
                    top = each.name.partition(".")[0]
                    module.imports[each.asname or top] = each.name if each.asname else top
            case ast.ImportFrom(origin, names, level):
                prefix = "." * level + (f"{origin}." if origin else "")
                module.imports |= {each.asname or each.name: prefix + each.name for each in names}
                if module.imports.pop("*", None) and origin:
                    module.starred.append(prefix.removesuffix("."))
            case ast.Call():
                module.lookups += _lookups(node)
    # A name that is bound twice may be either, like a migration's model of an earlier time.
    module.lookups = [each for each in module.lookups if each.model not in variables]
    return module


@lru_cache(maxsize=_REMEMBERED_FILES)
def _declarations(text: str) -> dict[str, _Declaration]:
    return {it.name: _declaration(it) for it in nodes_of(text) if isinstance(it, ast.ClassDef)}


def _declaration(node: ast.ClassDef) -> _Declaration:
    relations = {}
    for statement in node.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(kind, [target, *_])):
                if _last_name(kind) in _RELATIONS:
                    relations[name] = ast.unparse(target)
    names = set(filter(None, map(_bound_name, ast.walk(node))))
    return _Declaration([ast.unparse(base) for base in node.bases], names, relations)


def _lookups(call: ast.Call) -> Iterator[_Lookup]:
    method = _last_name(call.func)
    if _SHORTCUT.fullmatch(method) and call.args:
        first = call.args[0]
        model, method = first.id if isinstance(first, ast.Name) else _model_of(first), "get"
    else:
        model = _model_of(call.func.value) if isinstance(call.func, ast.Attribute) else ""
    if not model:
        return
    if _BY_KEYWORD.fullmatch(method):
        yield from (_lookup(model, each.arg, each) for each in call.keywords if each.arg)
    for argument in (*call.args, *(each.value for each in call.keywords)):
        match argument:
            case ast.Constant(str(names)) if _BY_STRING.fullmatch(method) and argument in call.args:
                yield _lookup(model, names, argument)
            case _ if any(it.fullmatch(method) for it in (_BY_KEYWORD, _BY_STRING, _BY_EXPRESSION)):
                yield from _in_expression(model, argument)


def _in_expression(model: str, node: ast.expr) -> Iterator[_Lookup]:
    """It does not enter other calls, since a subquery is about another model."""
    match node:
        case ast.BinOp(left, _, right):
            yield from _in_expression(model, left)
            yield from _in_expression(model, right)
        case ast.UnaryOp(_, operand):
            yield from _in_expression(model, operand)
        case ast.Call(callee, arguments, keywords) if _last_name(callee) == "Q":
            yield from (_lookup(model, each.arg, each) for each in keywords if each.arg)
            for argument in arguments:
                yield from _in_expression(model, argument)
        case ast.Call(callee, [ast.Constant(str(names)), *_]) if _last_name(callee) in _EXPRESSIONS:
            yield _lookup(model, names, node)


def _lookup(model: str, names: str, node: ast.expr | ast.keyword) -> _Lookup:
    return _Lookup(model, names, node.lineno, node.col_offset)


def _model_of(query: ast.expr) -> str:
    """`Order`, of `Order.objects.all()`. Empty for a chain whose names cannot be known."""
    while isinstance(query, ast.Call) and isinstance(query.func, ast.Attribute):
        method = query.func.attr
        adds_any_name = method != "filter" and any(each.arg is None for each in query.keywords)
        if adds_any_name or not _KEEPS_MODEL.fullmatch(method):
            return ""
        query = query.func.value
    if isinstance(query, ast.Attribute) and query.attr == "objects":
        return ast.unparse(query.value)
    return ""


def _bound_name(node: ast.AST) -> str:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return node.name if isinstance(node, ast.FunctionDef) else ""  # `create` takes a property.


def _last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""
