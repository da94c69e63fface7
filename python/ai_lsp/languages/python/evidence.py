"""The evidence for and against errors in Python."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

from ai_lsp.domain.findings import Confidence, Finding, Kind
from ai_lsp.domain.positions import LINE_END
from ai_lsp.languages.evidence import DynamicEvidence, is_union, not_installed
from ai_lsp.languages.python import django
from ai_lsp.languages.python.constructors import takes_other_arguments
from ai_lsp.languages.python.distributions import absent_distribution
from ai_lsp.languages.python.modules import is_compiled, makes_at_run_time, module_files
from ai_lsp.languages.python.slips import is_in_library, misspelt_members

_OPTIONAL_IMPORT = re.compile(r"try:|suppress\(.*(Import|NotFound)Error|\bfind_spec\(")
# What running the code would raise.
_RAISED = {
    Kind.UNDEFINED_NAME: "NameError",
    Kind.MISSING_MEMBER: "AttributeError|ImportError",
    Kind.BAD_ARGUMENT: "TypeError|ValidationError",
    Kind.MISMATCH: "TypeError|ValidationError",
}
_NEW_BUILT_IN = r"""builtins(\.{} *=(?!=)|.*["']{}["'])"""
_TRANSLATES = re.compile(r"_|n?p?gettext")
_INSTALLS_GETTEXT = r"{}[\s\S]*\.install\("
_OPEN_IMPORT = re.compile(r"^[ \t]*from +([\w.]+) +import *(\([^)]*|[^\n;]*)\Z", re.MULTILINE)
# What it imports is installed only on another Python or another system.
_ELSEWHERE = re.compile(r"if .*\b(version_info|sys\.platform|os\.name|platform\.system)\b")
_CLASS_NAME = re.compile(r"([A-Z][a-z]+){2,}")
_ADDS_TO_PATH = re.compile(r"\b(sys\.path|sys import .*path|addsitedir|syspath_prepend)\b")
_FIELD_OF_CLASS = re.compile(r"\b([A-Z]\w*)\.[a-z]\w*\.\w+\Z")
_MOCK_MEMBER = re.compile(
    r"assert_(called|awaited|any|has|not)\w*|(call|await)_(args|count)\w*|called|\w+_calls"
    r"|return_value|side_effect|\w+_mock"
)
# The author has answered another checker already.
_EXCUSED = re.compile(r"# *(type|pyright|ty): *ignore")
# A quoted annotation, whose name the author has told a linter is undefined on purpose.
_UNEVALUATED = re.compile(r"""(:|->) *["'].*# *noqa: *F821""")
_SEALED = re.compile(r"\b(__slots__|(slots|frozen) *= *True|NamedTuple)\b")
_UNPACKED = re.compile(r"(^|[(,])\s*\*+\w?$")
_MEMBER_CALL = re.compile(r"[\w.]+\.(\w+)\(")
_OPERAND = re.compile(r"[^\W\d][\w.]*")
_IMPORT = re.compile(r"^[ \t]*(?:from|import) +(\w+)", re.MULTILINE)
_STAR_IMPORT = re.compile(r"^from ([\w.]+) import \*", re.MULTILINE)
_SIGNATURE_STARTS = ("def ", "bound method ", "(function)", "(method)")
_DOCUMENTATION = re.compile(r"^---", re.MULTILINE)
_BUILT_IN_TYPES = frozenset(
    {name for name, value in vars(builtins).items() if isinstance(value, type)}
    - {"object", "type", "super", "property", "classmethod", "staticmethod"}
    | {"Literal", "LiteralString", "True", "False", "None", "Pattern", "Match", "Path"}
    | {"Iterable", "Iterator", "Sequence", "Mapping", "Sized", "SupportsIndex", "PathLike"}
    | {"SupportsFloat", "SupportsInt", "Buffer", "TextIOWrapper", "datetime", "date", "timedelta"}
    | {"dict_keys", "dict_values", "dict_items", "defaultdict", "deque", "Counter", "CoroutineType"}
)
_DYNAMIC_TYPES = ("object", "type", "Any", "Unknown", "Callable", "ModuleType", "SimpleNamespace")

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


class PythonEvidence(DynamicEvidence):
    built_in_types = _BUILT_IN_TYPES
    open_types = re.compile(
        r"Mixin|^(None|object|ModuleType|FunctionType|MethodType|def .*|\(.*\) -> .*)$"
    )
    member_definition = r"(def|class) {}|^[ \t]*{}\s*[:=(]|\.{}\s*(:.*)?=(?!=)"
    member_given_from_outside = r"""(?<!self)\.{}\s*=(?!=)|(set|has)attr\(.*["']{}"""
    subclass_declaration = r"class \w+\([^:]*{}"
    class_declaration = (
        r"(?P<decorators>(?:^[ \t]*@.*\n)*)^(?P<margin>[ \t]*)class {}"
        r"(?:\[.*?\])?(?:\((?P<bases>[^()]*)\))?.*(?P<body>(?:\n(?:(?P=margin)[ \t].*)?$)*)"
    )
    adds_members = re.compile(r"setattr|__dict__|vars\(self")
    plain_decorators = ("dataclass", "final", "total_ordering", "unique", "runtime_checkable")
    neutral_bases = frozenset(
        {"object", "ABC", "ABCMeta", "Generic", "Protocol", "NamedTuple", "Enum"}
    )

    def missing_dependency(self, error: Finding) -> str:
        modules = [error.name] if error.kind is Kind.MISSING_IMPORT else []
        removed = (path for path in self.before if self.trial.text(path) is None)
        if modules and _is_among(error.name, removed):
            return ""
        if error.kind is Kind.UNDEFINED_NAME:
            modules = _STAR_IMPORT.findall(self.text)
        elif error.kind is Kind.MISSING_TYPES:
            modules = _IMPORT.findall(self.text)
        elif owner := self._owning_module(error):  # A namespace, such as `google.cloud`.
            modules = [f"{owner}.{error.name}".replace(".", "_")]
        asked = (self.project, self.path, self.trial.files.root, self.trial.peek)
        for module in modules:
            if name := absent_distribution(module, *asked, self.trial.unsaved):
                return not_installed(name)
        return "" if self.project.checker == "mypy" else self._unseen_module(error)

    def may_be_written_later(self, error: Finding) -> bool:
        if error.checker == django.CHECKER:
            return not error.wanted
        module = error.name if error.kind is Kind.MISSING_IMPORT else self._owning_module(error)
        if not module:
            return super().may_be_written_later(error)
        top = module.partition(".")[0]
        if not top or self.text[: error.place.start].endswith("."):
            return True
        # A test is named after the module that it awaits. Any other unknown one is a package.
        is_named = re.fullmatch(rf"(test_)?{re.escape(top)}s?(_\w+)?", self.path.stem)
        return bool(is_named and self.is_test) or self._is_in_workspace(top)

    def owner_of(self, error: Finding) -> str:
        return _owner(error.owner, self.text, error.place.start)

    def is_importable(self, name: str) -> bool:
        return name in sys.stdlib_module_names or super().is_importable(name)

    def confirms(self, error: Finding) -> bool:
        match error.kind:
            case Kind.MISSING_MEMBER:
                return not self._is_stand_in(error) and self.is_invented(
                    error, self.owner_of(error)
                )
            case Kind.MISMATCH:
                return self._is_mismatch(error)
            case Kind.UNDEFINED_NAME:
                is_quoted = _UNEVALUATED.search(error.place.source_line)
                return not is_quoted and not self._is_made_built_in(error.name)
            case Kind.MISSING_IMPORT:
                return not self._is_optional_import(error)
        return True

    async def refutes(self, error: Finding) -> bool:
        if self._is_expected(error):
            return True
        if error.kind is Kind.BAD_ARGUMENT and error.confidence is Confidence.CERTAIN:
            return await takes_other_arguments(error, self.trial)
        if error.kind is Kind.BAD_ARGUMENT:  # It matches no overload.
            return not await self._has_unknown_keyword(error)
        operand = _OPERAND.match(self.text, error.place.start)
        if error.kind is Kind.MISMATCH and not error.wanted and operand:
            # Of a union that cannot be called or indexed, checkers name only the member at fault.
            return " | " in await self.trial.hover(self.path, operand.end() - 1)
        return False

    async def unreported_slips(self, written: Sequence[range]) -> list[Finding]:
        return await misspelt_members(self, written)

    def is_generated(self, name: str, owner: str) -> bool:
        # A library that adds a class to its subclasses has that class's name as a string.
        if _CLASS_NAME.fullmatch(name) and is_in_library(f'"{name}"', self.project.interpreter):
            return True
        return any(
            re.fullmatch(names, name)
            and re.search(owners, owner)
            and self.has(framework, r"^\s*(from|import) (flask_)?{}")
            for framework, owners, names in _GENERATED
        )

    def is_static_elsewhere(self, name: str) -> bool:
        if name in _DYNAMIC_TYPES:
            return False
        imports = self.search(name, r"^from (\w+).* import .*{}|(\w+)\.{}")
        origins = {found[1] or found[2] for found in imports}
        return bool(origins) and origins <= sys.stdlib_module_names

    def is_extensible(self, built_in_type: str) -> bool:
        return built_in_type.endswith(("Error", "Exception"))

    def is_sealed(self, owner: str) -> bool:
        declarations = self.search(owner, self.class_declaration)
        return any(_SEALED.search(found[0]) for found in declarations)

    def may_gain(self, name: str) -> bool:
        return self.has(name)

    def _owning_module(self, error: Finding) -> str:
        """The module that lacks a member; empty if a class lacks it. A dot is a relative one."""
        if error.kind is not Kind.MISSING_MEMBER:
            return ""
        if imported := _OPEN_IMPORT.search(
            self.text[: error.place.start], error.place.start - 2000
        ):
            return imported[1]
        is_of_module = re.search(r"^Module |<module |of module", error.message)
        return error.owner if is_of_module else ""

    def _is_in_workspace(self, top: str) -> bool:
        if top in sys.stdlib_module_names or module_files(top, self.project, in_project=False):
            return False
        root = self.trial.files.root
        paths = (path for path in self.nearest_files if path.is_relative_to(root))
        return any(top in path.relative_to(root).with_suffix("").parts for path in paths)

    def _unseen_module(self, error: Finding) -> str:
        """Why Python will find a module, or its member, that the checker does not."""
        owner = self._owning_module(error)
        module = (
            error.name if error.kind is Kind.MISSING_IMPORT else owner and f"{owner}.{error.name}"
        )
        if not module:
            return ""
        if is_compiled(module, self.project, self.path) or is_compiled(
            owner, self.project, self.path
        ):
            return f"`{module}` is compiled, and has no stubs."
        if owner and makes_at_run_time(owner, error.name, self.project):
            return f"`{owner}` makes its members when it runs."
        may_be_added = error.kind is Kind.MISSING_IMPORT and self._extends_path()
        if may_be_added and _is_among(module, self.nearest_files):
            return f"`{module}` is on a path that the code adds when it runs."
        return ""

    def _extends_path(self) -> bool:
        folders = (it for it in self.path.parents if it.is_relative_to(self.project.root))
        first = (folder / name for folder in folders for name in ("conftest.py", "__init__.py"))
        return any(_ADDS_TO_PATH.search(self.trial.peek(path)) for path in (self.path, *first))

    def _is_made_built_in(self, name: str) -> bool:
        if _TRANSLATES.fullmatch(name):
            is_installed_here = re.search(_INSTALLS_GETTEXT.format("gettext"), self.text)
            if is_installed_here or self.has("gettext", _INSTALLS_GETTEXT):
                return True
        return self.has(name, _NEW_BUILT_IN)

    def _is_optional_import(self, error: Finding) -> bool:
        top = re.escape(error.name.partition(".")[0])
        header = next(_headers(self.text, error.place.start), "")
        is_skipped = re.search(rf"""importorskip\(["']{top}\b""", self.text)
        return bool(is_skipped or _OPTIONAL_IMPORT.search(header) or _ELSEWHERE.search(header))

    def _is_expected(self, error: Finding) -> bool:
        """Whether the line is there to raise: it opens a `raises`, or is alone in a `try`."""
        if not (raised := _RAISED.get(error.kind)):
            return False
        lines = ["", *LINE_END.split(self.text), ""]
        above, below = lines[error.place.line - 1].strip(), lines[error.place.line + 1].strip()
        if above.startswith("try:"):
            return bool(re.match(rf"except\b.*\b({raised})\b", below))
        return bool(re.match(rf"with .*([Rr]aises\w*|suppress)\(.*\b({raised})\b", above))

    def _is_stand_in(self, error: Finding) -> bool:
        """Whether the value is not what its type says: a mock, or a field read on its class."""
        may_be_mock = self.is_test or re.search(r"(?i)patch|mock", self.text)
        if may_be_mock and _MOCK_MEMBER.fullmatch(error.name):
            return True
        read = _FIELD_OF_CLASS.search(self.text[: error.place.end], max(0, error.place.end - 200))
        return bool(read and self.has(read[1], "class {}") and not self.is_static(read[1]))

    def _is_mismatch(self, error: Finding) -> bool:
        place, name = error.place, error.name
        member = _MEMBER_CALL.match(self.text, place.start)
        if member and (error.code, error.given) == ("not-callable", "object"):
            # A module's `__getattr__` answers to any name, even a misspelt one.
            return not self.has(member[1])
        # Unpacked arguments are each compared with every parameter that they might fill.
        if _UNPACKED.search(place.source_line[: place.column]) or _EXCUSED.search(
            place.source_line
        ):
            return False
        # A lone `None` is mostly a placeholder that a subclass or a later call replaces.
        if error.given == "None" or is_union(error.given):
            return False
        is_inferred = name and self.has(name, r"{} *=(?!=)") and not self.has(name, r"{}: \w")
        return not is_inferred and self.is_static(f"{error.given}, {error.wanted}")

    async def _has_unknown_keyword(self, error: Finding) -> bool:
        """Whether the call under `error` passes a keyword that none of the overloads takes."""
        start = error.place.start
        source = self.text[start : error.place.end]
        try:
            call = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError):
            return False
        if not isinstance(call, ast.Call) or not call.keywords:
            return False
        callee = ast.get_source_segment(source, call.func) or ""
        signatures = _DOCUMENTATION.split(
            await self.trial.hover(self.path, start + len(callee) - 1)
        )[0]
        if not signatures.startswith(_SIGNATURE_STARTS) or "**" in signatures:
            return False
        words = set(re.findall(r"\w+", signatures))
        return any(keyword.arg and keyword.arg not in words for keyword in call.keywords)


def _is_among(module: str, paths: Iterable[Path]) -> bool:
    """Whether one of the files is this module, from some folder above it."""
    ends = [f"**/{module.strip('.').replace('.', '/')}{end}" for end in (".py", "/__init__.py")]
    return any(path.match(end) for path in paths for end in ends)


def _owner(printed: str, text: str, offset: int) -> str:
    """ty prints the type of `self` by its method's name, so the class is looked up."""
    if not re.match(r"(type\[)?Self@|<super:", printed):
        return printed.removesuffix("*")
    classes = (re.match(r"class (\w+)", header) for header in _headers(text, offset))
    return next((declared[1] for declared in classes if declared), printed)


def _headers(text: str, offset: int) -> Iterator[str]:
    """The first line of each block around the offset, from the innermost."""
    limit = None
    for line in reversed(text[: offset + 1].splitlines()):
        indentation = len(line) - len(line.lstrip())
        if re.match(r"\s*[\w@]", line) and (limit is None or indentation < limit):
            if limit is not None:
                yield line.strip()
            limit = indentation
