"""Seeded refactorings of a real project, with the code that each should end in.

That code is worked out from the syntax alone, with no checker: a local's uses by its function, and
those of other symbols by a name of several words that the project declares only once.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.domain.edits import TextEdit, edited
from ai_lsp.next_edit.work import parts_in

_SEVERAL_WORDS = re.compile(r"[a-z]_[a-z]|[a-z][A-Z]")
_FUNCTIONS = ("function_definition", "function_declaration")
_CLASSES = ("class_definition", "class_declaration", "interface_declaration")
_MEMBERS = ("method_definition", "public_field_definition", "property_signature")
_IMPORTS = ("import_specifier", "export_specifier", "aliased_import", "import_from_statement")
_SUFFIX = "Anew"


@dataclass
class Case:
    """Each stage has the files that differ from the project's own."""

    title: str
    changed: dict[Path, str]
    intended: dict[Path, str] | None  # None for a move, whose imports can be spelt in many ways.
    base: dict[Path, str] = field(default_factory=dict)
    move: tuple[Path, Path] | None = None


class Project:
    """Each method that is named in `KINDS` gives a case, or None if its pick does not suit."""

    def __init__(self, texts, random):
        self.texts, self._random = texts, random
        self._uses, self._exports = defaultdict(list), defaultdict(list)
        for path, text in texts.items():
            for part in parts_in(path, text).descendants():
                if "identifier" in part.type and part.node.child_count == 0:
                    self._uses[part.text].append((path, part))
                elif part.type == "string_content" and _is_exported(part):
                    self._exports[part.text].append((path, part))
        self._declarations = [use for uses in self._uses.values() for use in uses if _binds(use[1])]
        self._unique = [
            bindings[0]
            for name, uses in self._uses.items()
            if _SEVERAL_WORDS.search(name) and len(uses) > 1
            if len(bindings := [use for use in uses if _binds(use[1])]) == 1
        ]

    def function(self):
        return self._rename(lambda name: name.parent.type in _FUNCTIONS and not _owner(name))

    def type(self):
        return self._rename(lambda name: name.parent.type in _CLASSES)

    def member(self):
        return self._rename(lambda name: name.parent.type in _MEMBERS or _is_python_member(name))

    def local(self):
        path, name = self._random.choice(self._declarations)
        scope = _scope(name)
        if not scope or name.parent.type not in ("assignment", "variable_declarator"):
            return None
        return self._rename_variable(path, name, scope, [])

    def keyword(self):
        path, function, calls = self._called_function()
        keywords = [(p, it.field("name")) for p, call in calls for it in call.items]
        if not (keywords := [(p, name) for p, name in keywords if name and _is_keyword(name)]):
            return None
        word = self._random.choice(keywords)[1].text
        names = function.field("parameters").descendants(word)
        name = next((it for it in names if it.text == word and not it.node.child_count), None)
        outside = [use for use in keywords if use[1].text == word]
        return name and self._rename_variable(path, name, function, outside)

    def move(self):
        old = self._random.choice(list(self.texts))
        folders = sorted({path.parent for path in self.texts if path.suffix == old.suffix})
        near = [
            it
            for it in folders
            if it == old.parent or old.parent in (it.parent, it / old.parent.name)
        ]
        new = self._random.choice(near) / f"{old.stem}_moved{old.suffix}"
        importer = re.compile(rf"(import|from) .*\b{re.escape(old.stem)}\b")
        if old.stem in ("__init__", "index") or not any(map(importer.search, self.texts.values())):
            return None
        return Case(f"{old.name} to {new.parent.name}", {}, None, move=(old, new))

    def removal(self):
        if not (parameter := self._extra_parameter(lambda call: "0")):
            return None
        title, declaration, arguments = parameter
        base = self._with([declaration, *arguments])
        return Case(title, {**self._only(base), **self._with(arguments)}, self._only(base), base)

    def reordering(self):
        path, function, calls = self._called_function()
        first, second, *_ = [*_required(function), None, None]
        if not second or any(len(_positional(call)) < 2 for _, call in calls):
            return None
        declaration = [(path, _swap(first, second))]
        swaps = [(p, _swap(*_positional(call)[:2])) for p, call in calls]
        return Case(_name(function), self._with(declaration), self._with(declaration + swaps))

    def constant_argument(self):
        return self._new_parameter(lambda call: '"default"')

    def own_argument(self):
        return self._new_parameter(lambda call: f"[{_positional(call)[0].text}]")

    def real_argument(self):
        """Takes a function's last required parameter out, and has the user put it back."""
        path, function, calls = self._called_function()
        count = len(_required(function))
        if count < 2 or len(calls) < 2 or any(len(_positional(it)) < count for _, it in calls):
            return None
        lists = [(path, _required(function)), *((p, _positional(call)) for p, call in calls)]
        cuts = [(p, TextEdit(it[count - 2].end, it[count - 1].end, "")) for p, it in lists]
        base = self._with(cuts)
        return Case(
            _name(function), self._only(base) | self._with(cuts[2:]), self._only(base), base
        )

    def _new_parameter(self, value):
        if not (parameter := self._extra_parameter(value)) or len(parameter[2]) < 2:
            return None
        title, declaration, arguments = parameter
        mended = self._random.choice(arguments)
        return Case(title, self._with([declaration, mended]), self._with([declaration, *arguments]))

    def _extra_parameter(self, value):
        """The edits that add a parameter after a required one, and its arguments."""
        path, function, calls = self._called_function()
        if not (required := _required(function)):
            return None
        index = self._random.randrange(len(required))
        if any(len(_positional(call)) <= index for _, call in calls):
            return None

        def after(part, text):
            return TextEdit(part.end, part.end, f", {text}")

        declared = "extra: object" if path.suffix == ".py" else "extra: unknown"
        arguments = [(p, after(_positional(call)[index], value(call))) for p, call in calls]
        return _name(function), (path, after(required[index], declared)), arguments

    def _called_function(self):
        """A function or a method that is called, and its calls' lists of arguments."""
        while True:
            path, name = self._random.choice(self._unique)
            calls = [(p, it) for p, use in self._uses[name.text] if (it := _arguments(use))]
            is_nested = any(a is not b and a in b.ancestors() for _, a in calls for _, b in calls)
            if calls and name.parent.field("parameters") and not is_nested:
                return path, name.parent, calls

    def _rename(self, suits):
        path, name = self._random.choice(self._unique)
        uses = self._uses[name.text] + self._exports[name.text]
        return self._renamed(path, name, uses) if suits(name) else None

    def _rename_variable(self, path, name, scope, outside):
        uses = [
            (p, use)
            for p, use in self._uses[name.text]
            if scope in use.ancestors() and _is_variable(use)
        ]
        bindings = [use for _, use in uses if _binds(use)]
        is_shadowed = any(_scope(each) is not scope for each in bindings)
        is_redeclared = path.suffix != ".py" and len(bindings) > 1
        if len(uses) < 2 or uses[0][1] is not name or is_shadowed or is_redeclared:
            return None
        return self._renamed(path, name, uses + outside)

    def _renamed(self, path, name, uses):
        def edit(use):
            text = name.text + _SUFFIX
            if use.type.startswith("shorthand"):
                is_property = name.type == "property_identifier"
                text = f"{text}: {use.text}" if is_property else f"{use.text}: {text}"
            return TextEdit(use.start, use.end, text)

        intended = self._with([(p, edit(use)) for p, use in uses])
        return Case(f"{name.text} in {path.name}", self._with([(path, edit(name))]), intended)

    def _with(self, edits):
        paths = dict.fromkeys(path for path, _ in edits)
        return {p: edited(self.texts[p], {it for path, it in edits if path == p}) for p in paths}

    def _only(self, paths):
        return {path: self.texts[path] for path in paths}


REFACTORINGS = ("function", "type", "member", "local", "keyword", "move", "removal", "reordering")
NEW_PARAMETERS = ("constant_argument", "own_argument", "real_argument")
KINDS = (*REFACTORINGS, *NEW_PARAMETERS)


def _binds(name):
    parent = name.parent
    if parent.type in _IMPORTS or parent.type.startswith(("jsx", "generic", "nested", "binary")):
        return parent.field("alias") is name
    if name.source[name.start - 1] == ".":
        return parent.parent.type.startswith("assignment") and parent.parent.field("left") is parent
    is_listed = re.search("parameters|pattern|^typed_parameter", parent.type)
    is_named = parent.field("name", "left", "pattern", "key", "parameter") is name
    return bool(is_listed or is_named) and "operator" not in parent.type


def _is_exported(string):
    return any(each.source.startswith("__all__", each.start) for each in string.ancestors())


def _is_keyword(name):
    return name.parent.type == "keyword_argument" and name.parent.field("name") is name


def _is_variable(name):
    is_attribute = name.parent.field("attribute") is name
    return name.type != "property_identifier" and not is_attribute and not _is_keyword(name)


def _scope(name):
    return next((it for it in name.ancestors() if it.field("parameters", "parameter")), None)


def _owner(name):
    """The Python class in whose body the name is declared."""
    scopes = (it for it in name.parent.ancestors() if it.type.endswith("_definition"))
    scope = next((it for it in scopes if it.type != "decorated_definition"), None)
    return scope if scope and scope.type == "class_definition" else None


def _is_python_member(name):
    return name.parent.type == "attribute" or (
        _owner(name)
        and not _is_keyword(name)
        and name.parent.type in ("function_definition", "assignment")
    )


def _name(function):
    return function.field("name").text


def _arguments(name):
    callee = name.parent if name.source[name.start - 1] == "." else name
    listed = callee.parent.field("function") is callee and callee.parent.field("arguments")
    return listed if listed and listed.type.startswith("argument") else None


def _positional(listed):
    is_spread = any(it.text.startswith(("*", "...")) for it in listed.items)
    return [] if is_spread else [it for it in listed.items if it.type != "keyword_argument"]


def _required(function):
    required = []
    for each in function.field("parameters").items:
        is_plain = each.type in ("identifier", "typed_parameter", "required_parameter")
        if not is_plain or each.field("value") or each.text.startswith(("*", "...")):
            break
        if not re.match(r"(self|cls|this)\b", each.text):
            required.append(each)
    return required


def _swap(first, second):
    between = first.source[first.end : second.start]
    return TextEdit(first.start, second.end, second.text + between + first.text)
