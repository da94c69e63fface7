"""How TypeScript's and JavaScript's code follows a change."""

from ai_lsp.languages.editing import Editing
from ai_lsp.syntax.parts import Part


class _ScriptEditing(Editing):
    awaitable_types = ("Promise<",)
    skipped_argument = "undefined"

    def renamed(self, use: Part, declaration: Part, name: str) -> str:
        """`{ size }` names both a property and a variable, of which only one is renamed."""
        if not use.type.startswith("shorthand_property"):
            return name
        return f"{name}: {use.text}" if _is_property(declaration) else f"{use.text}: {name}"

    def parameters(self, function: Part, call: Part | None = None) -> list[Part]:
        return [each for each in super().parameters(function) if not each.bare.startswith("this:")]


def _is_property(declaration: Part) -> bool:
    beside = declaration.parent.children if declaration.parent else []
    is_declared_by_constructor = any(
        each.type in ("accessibility_modifier", "readonly") for each in beside
    )
    return declaration.type == "property_identifier" or is_declared_by_constructor


EDITING = _ScriptEditing()
