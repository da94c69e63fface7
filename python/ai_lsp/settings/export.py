"""Writes the schema into package.json and docs/settings.md. Run it in the checkout's root."""

import dataclasses
import json
import re
from pathlib import Path
from typing import Any

from ai_lsp.settings.schema import Scope, Settings
from ai_lsp.settings.values import json_schema

_EDITOR_SCOPES = {Scope.USER: "machine", Scope.WORKSPACE: "window", Scope.PROJECT: "window"}
_TABLE = re.compile(r"^\| Setting \|.*\n(\|.*\n)*", re.MULTILINE)


def updated_manifest(text: str) -> str:
    manifest = json.loads(text)
    properties = {
        _editor_name(field): _editor_entry(field, order)
        for order, field in enumerate(filter(_is_in_editor, dataclasses.fields(Settings)))
    }
    manifest["contributes"]["configuration"] = {"title": "AI LSP", "properties": properties}
    # All that an untrusted workspace may do is exclude more files.
    manifest["capabilities"]["untrustedWorkspaces"]["restrictedConfigurations"] = [
        name
        for name, entry in properties.items()
        if entry["scope"] != "machine" and name != "aiLsp.exclude"
    ]
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


def updated_page(text: str) -> str:
    rows = [("Setting", "In TOML", "Default", "Set by", "Meaning"), ("---",) * 5]
    for field in dataclasses.fields(Settings):
        choices = ", ".join(f"`{choice}`" for choice in json_schema(field.type).get("enum", ()))
        meaning = field.metadata["description"] + (f" One of {choices}." if choices else "")
        names = f"`{_editor_name(field)}`" if _is_in_editor(field) else "", f"`{field.name}`"
        rows.append((*names, f"`{json.dumps(_default(field))}`", field.metadata["scope"], meaning))
    return _TABLE.sub(lambda _: "".join(f"| {' | '.join(row)} |\n" for row in rows), text)


GENERATED = {"package.json": updated_manifest, "docs/settings.md": updated_page}


def _is_in_editor(field: dataclasses.Field[Any]) -> bool:
    return field.metadata["scope"] in _EDITOR_SCOPES


def _editor_name(field: dataclasses.Field[Any]) -> str:
    return "aiLsp." + re.sub(r"_(.)", lambda letter: letter[1].upper(), field.name)


def _editor_entry(field: dataclasses.Field[Any], order: int) -> dict[str, Any]:
    limits = {"minimum": field.metadata["minimum"]} if field.type is int else {}
    return {
        **json_schema(field.type),
        **limits,
        "default": _default(field),
        "scope": _EDITOR_SCOPES[field.metadata["scope"]],
        "order": order,
        "markdownDescription": field.metadata["description"],
    }


def _default(field: dataclasses.Field[Any]) -> object:
    return getattr(Settings(), field.name)


if __name__ == "__main__":
    for name, update in GENERATED.items():
        path = Path(name)
        path.write_text(update(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
