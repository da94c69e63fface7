"""What next edits need to know of a language, beyond what its checker answers."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import ClassVar

from ai_lsp.domain.edits import TextEdit
from ai_lsp.languages.registry import language_of, languages
from ai_lsp.syntax.parts import Part


class Editing:
    """The `EDITING` of a language's folder. The defaults suit most languages."""

    awaitable_types: ClassVar[tuple[str, ...]] = ()
    has_keyword_arguments: ClassVar[bool] = False
    skipped_argument: ClassVar[str] = ""  # What stands for an optional one before another.
    # Whether `edits_for_moves` is to be asked, and not the checker.
    follows_moves: ClassVar[bool] = False

    def renamed(self, use: Part, declaration: Part, name: str) -> str:
        """What takes the place of a use, once the declaration has this name."""
        return name

    def names_in_strings(self, root: Part, name: str) -> Iterable[Part]:
        """Where a file that declares or imports the name also lists it as a string."""
        return ()

    def parameters(self, function: Part, call: Part | None = None) -> list[Part]:
        """The parameters to which a call's arguments go."""
        listed = function.field("parameters")
        return listed.items if listed else []

    def constructed_class(self, function: Part) -> Part | None:
        """The class by whose name the function is called, if the checker does not know that."""
        return None

    def heir(self, use: Part) -> Part | None:
        """The class that inherits its constructor through this use of another's name."""
        return None

    def edits_for_moves(
        self, root: Part, path: Path, moves: Mapping[Path, Path], earlier: str
    ) -> Iterable[TextEdit]:
        """Makes a file's imports follow moved files. `earlier` is its text before the moves."""
        return ()


def editing_of(path: Path) -> Editing:
    return _editing(language_of(path).family)


@cache
def _editing(family: str) -> Editing:
    language = next(each for each in languages() if each.name == family)
    module = language.module("editing")
    editing: Editing = module.EDITING if module else Editing()
    return editing
