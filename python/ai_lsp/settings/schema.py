"""Every setting, once. The editor's entries and the docs' table are generated from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

Policy = Literal["no-new-errors", "strict"]
Provider = Literal["embedded", "openai-compatible"]


class Scope(StrEnum):
    """Who may choose a setting. A repository must never pick an endpoint or an executable."""

    USER = "user"
    WORKSPACE = "workspace"  # Also the workspace's editor settings.
    PROJECT = "project"  # Also those, and ai-lsp.toml.


@dataclass(frozen=True)
class CustomChecker:
    """A language server that the user added."""

    command: tuple[str, ...]
    extensions: tuple[str, ...]


def _about(scope: Scope, description: str, minimum: int = 0) -> dict[str, Any]:
    return {"scope": scope, "description": description, "minimum": minimum}


@dataclass(frozen=True)
class Settings:
    enabled: bool = field(default=True, metadata=_about(Scope.WORKSPACE, "Offer ghost text."))
    paused_languages: tuple[str, ...] = field(
        default=(),
        metadata=_about(Scope.WORKSPACE, "Language identifiers that get no ghost text."),
    )
    trigger: Literal["automatic", "manual"] = field(
        default="automatic",
        metadata=_about(Scope.WORKSPACE, "Suggest while you type, or only when you ask."),
    )
    exclude: tuple[str, ...] = field(
        default=(),
        metadata=_about(
            Scope.PROJECT,
            "Files that are never completed, indexed or shown to a model, as .gitignore patterns. "
            "The patterns of all sources add up.",
        ),
    )
    provider: Provider = field(
        default="embedded", metadata=_about(Scope.USER, "Where the model for ghost text runs.")
    )
    model: str = field(
        default="",
        metadata=_about(
            Scope.USER,
            "The model for ghost text. For `embedded`, a GGUF file or a Hugging Face name; "
            "empty picks one that suits the machine.",
        ),
    )
    base_url: str = field(
        default="",
        metadata=_about(Scope.USER, "The address of the model service for ghost text."),
    )
    model_timeout: int = field(
        default=30,
        metadata=_about(Scope.USER, "Seconds that a model may take over one suggestion.", 1),
    )
    threads: int = field(
        default=0,
        metadata=_about(Scope.USER, "CPU threads for the embedded model; 0 picks a number."),
    )
    policy: Policy = field(
        default="no-new-errors",
        metadata=_about(
            Scope.PROJECT, "`no-new-errors` counts what a change adds; `strict` counts everything."
        ),
    )
    max_errors: int = field(
        default=0, metadata=_about(Scope.PROJECT, "Errors that a change may have and still PASS.")
    )
    max_warnings: int = field(
        default=5, metadata=_about(Scope.PROJECT, "Warnings that a change may have and still PASS.")
    )
    python_checker: Literal["auto", "ty", "pyright"] = field(
        default="auto",
        metadata=_about(
            Scope.WORKSPACE, "`auto` takes Pyright where the project configures it, else ty."
        ),
    )
    python_interpreter: str = field(
        default="",
        metadata=_about(
            Scope.USER,
            "The Python whose packages your code imports; empty finds each project's own.",
        ),
    )
    checker_timeout: int = field(
        default=20,
        metadata=_about(Scope.USER, "Seconds to wait for a checker before the answer is HOLD.", 1),
    )
    languages: Mapping[str, CustomChecker] = field(
        default_factory=dict,
        metadata=_about(
            Scope.USER,
            "More language servers, by language identifier: each has a `command` and `extensions`.",
        ),
    )
