"""How Python's code follows a change. ty follows a moved module only within its folder."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from ai_lsp.domain.edits import TextEdit
from ai_lsp.languages.editing import Editing
from ai_lsp.syntax.closing import margin_at
from ai_lsp.syntax.parts import Part


class _PythonEditing(Editing):
    awaitable_types = ("Coroutine", "Awaitable")
    has_keyword_arguments = True
    follows_moves = True

    def names_in_strings(self, root: Part, name: str) -> Iterator[Part]:
        for statement in root.children:
            if statement.text.startswith("__all__"):
                yield from (part for part in statement.descendants(name) if part.text == name)

    def parameters(self, function: Part, call: Part | None = None) -> list[Part]:
        listed, owner = super().parameters(function), _class_of(function)
        if not owner or "@staticmethod" in _decorators(function):
            return listed
        callee = call.field("function") if call else None
        receiver = _text(callee, "object").rpartition(".")[2]
        passes_self = receiver == _text(owner, "name")
        return listed if passes_self and "@classmethod" not in _decorators(function) else listed[1:]

    def constructed_class(self, function: Part) -> Part | None:
        return _class_of(function) if _text(function, "name") in ("__init__", "__new__") else None

    def heir(self, use: Part) -> Part | None:
        bases = next((each for each in use.ancestors() if each.type == "argument_list"), None)
        heir = bases.parent if bases else None
        is_heir = heir and heir.type == "class_definition" and "def __init__(" not in heir.text
        return heir if is_heir else None

    def edits_for_moves(
        self, root: Part, path: Path, moves: Mapping[Path, Path], earlier: str
    ) -> Iterator[TextEdit]:
        importer = _Importer(root, path, moves, earlier)
        for statement in root.descendants("import"):
            if statement.type == "import_from_statement":
                yield from importer.follow_from(statement)
            elif statement.type == "import_statement":
                names = (each.field("name") or each for each in statement.items)
                yield from filter(None, map(importer.follow_name, names))
        for name in importer.moved_names:
            attributes = (it for it in root.descendants(f".{name}") if it.type == "attribute")
            yield from filter(None, map(importer.follow_attribute, attributes))


class _Importer:
    """One file's view of the moves. A module is its file's path without `.py` or `__init__.py`."""

    def __init__(self, root: Part, path: Path, moves: Mapping[Path, Path], earlier: str) -> None:
        self._root, self._folder, self._earlier = root, path.parent, earlier
        self._old_folder = next((old for old, new in moves.items() if new == path), path).parent
        self._moves = {_module(old): _module(new) for old, new in moves.items()}
        for old, new in moves.items():  # An empty `__init__.py` is not seen to move.
            if old.name == new.name and not any(old.parent.glob("*.py")):
                self._moves.setdefault(old.parent, new.parent)

    @property
    def moved_names(self) -> set[str]:
        return {module.name for module in self._moves}

    def follow_name(self, name: Part) -> TextEdit | None:
        moved = self._absolute(name.bare)
        return TextEdit(name.start, name.end, moved) if moved else None

    def follow_attribute(self, attribute: Part) -> TextEdit | None:
        """Follows `a.b` in `a.b.c()`, where the file imports `a`."""
        is_imported = f"import {attribute.text.partition('.')[0]}" in self._root.source
        edit = self.follow_name(attribute) if is_imported else None
        is_part_of_longer = attribute.parent and self._absolute(attribute.parent.bare)
        return None if is_part_of_longer else edit

    def follow_from(self, statement: Part) -> Iterator[TextEdit]:
        module, *clauses = statement.items
        is_old = statement.text in self._earlier
        package = self._follow(module.bare, is_old) or module.bare
        homes: dict[str, list[str]] = {}  # The clauses, by the package that each comes from now.
        renames = []
        for clause in clauses:
            name = clause.field("name") or clause
            moved = self._follow(_joined(module.bare, name.text), is_old)
            home, new_name = _split(moved) if moved else (package, name.text)
            homes.setdefault(home, []).append(new_name + clause.text.removeprefix(name.text))
            if new_name != name.text:
                renames.append(TextEdit(name.start, name.end, new_name))
                yield from self._uses(name.text, new_name) if name is clause else ()
        if len(homes) > 1 or "" in homes:
            lines = (
                f"from {home} import {', '.join(names)}".removeprefix("from  ")
                for home, names in homes.items()
            )
            gap = "\n" + margin_at(statement.source, statement.start)
            yield TextEdit(statement.start, statement.end, gap.join(lines))
            return
        yield from renames
        yield from (TextEdit(module.start, module.end, it) for it in homes if it != module.bare)

    def _uses(self, name: str, new_name: str) -> Iterator[TextEdit]:
        """Renames a module where the file takes a member from it."""
        for part in self._root.descendants(name):
            if part.type == "attribute" and (owner := part.field("object")) and owner.text == name:
                yield TextEdit(owner.start, owner.end, new_name)

    def _follow(self, name: str, is_old: bool) -> str | None:
        """The name that a module has now for this file, if that is another."""
        rest = name.lstrip(".")
        if rest == name:
            return self._absolute(name)
        above = [os.pardir] * (len(name) - len(rest) - 1)
        folder = self._old_folder if is_old else self._folder
        module = Path(os.path.normpath(folder.joinpath(*above, *rest.split("."))))
        steps = Path(os.path.relpath(self._moves.get(module, module), self._folder)).parts
        moved = "." * (steps.count(os.pardir) + 1) + ".".join(s for s in steps if s != os.pardir)
        return None if moved == name else moved

    def _absolute(self, name: str) -> str | None:
        parts = tuple(name.split("."))
        for old, new in self._moves.items():
            if old.parts[-len(parts) :] == parts:
                top = old.parents[len(parts) - 1]
                if new.is_relative_to(top) and not (top / "__init__.py").exists():
                    return ".".join(new.relative_to(top).parts)
        return None


def _module(path: Path) -> Path:
    return path.parent if path.stem == "__init__" else path.with_suffix("")


def _joined(package: str, name: str) -> str:
    return package + name if package.endswith(".") else f"{package}.{name}"


def _split(module: str) -> tuple[str, str]:
    rest = module.lstrip(".")
    package, _, name = rest.rpartition(".")
    return module.removesuffix(rest) + package, name


def _class_of(function: Part) -> Part | None:
    scopes = ("class_definition", "function_definition")
    scope = next((each for each in function.ancestors() if each.type in scopes), None)
    return scope if scope and scope.type == "class_definition" else None


def _decorators(function: Part) -> list[str]:
    beside = function.parent.children if function.parent else []
    return [each.bare for each in beside if each.type == "decorator"]


def _text(part: Part | None, field: str) -> str:
    child = part.field(field) if part else None
    return child.text if child else ""


EDITING = _PythonEditing()
