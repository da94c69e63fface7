"""What the editor says about itself, at the start and whenever it changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class EditorOptions:
    settings: Mapping[str, object] = field(default_factory=dict)
    interpreter: str = ""
    trusted: bool = True
    other_tool: str = ""  # Another tool that draws ghost text in this editor.

    @classmethod
    def parse(cls, raw: Mapping[str, object]) -> Self:
        # Editors other than VS Code file settings under the server's name.
        settings = raw.get("settings", raw.get("aiLsp"))
        return cls(
            settings if isinstance(settings, Mapping) else {},
            str(raw.get("interpreter") or ""),
            raw.get("trusted") is not False,
            str(raw.get("rival") or ""),
        )
