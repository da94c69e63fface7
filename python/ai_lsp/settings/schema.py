"""Every setting, once. The editor's entries and the docs' table are generated from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

Policy = Literal["no-new-errors", "strict"]
Provider = Literal[
    "embedded",
    "llama-server",
    "ollama",
    "openai-compatible",
    "deepseek",
    "gemini",
    "codestral",
    "openai",
    "anthropic",
]


class Scope(StrEnum):
    """Who may choose a setting. A repository must never pick an endpoint or an executable."""

    USER = "user"
    WORKSPACE = "workspace"  # Also the workspace's editor settings.
    PROJECT = "project"  # Also those, and ai-lsp.toml.
    TEAM = "team"  # Only ai-lsp.toml, whose changes are reviewed.


@dataclass(frozen=True)
class CustomChecker:
    """A language server that the user added."""

    command: tuple[str, ...]
    extensions: tuple[str, ...]
    root_markers: tuple[str, ...] = ()  # Names of files that mark a project's folder.
    initialization_options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    canary: str = ""  # Code that the server objects to only once it has loaded a project.


@dataclass(frozen=True)
class TaskPermissions:
    """What the user lets one project's tasks do beyond the sandbox's defaults."""

    ports: tuple[int, ...] = ()
    variables: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    test_command: str = ""
    lockfiles: bool = False


@dataclass(frozen=True)
class Exemption:
    """Findings of one `code`, or of any for `*`, in the files that a .gitignore pattern names."""

    code: str
    path: str
    reason: str


@dataclass(frozen=True)
class Acceptance(Exemption):
    """An exemption from one of the gate's own objections."""

    code: Literal["secret-file", "suppression", "loosened-settings", "unchecked"]


def _about(scope: Scope, description: str, minimum: int = 0) -> dict[str, Any]:
    return {"scope": scope, "description": description, "minimum": minimum}


@dataclass(frozen=True)
class Settings:
    enabled: bool = field(default=True, metadata=_about(Scope.WORKSPACE, "Offer ghost text."))
    gate_only: bool = field(
        default=False,
        metadata=_about(
            Scope.WORKSPACE, "Leave ghost text to another tool: run only the gate, with no model."
        ),
    )
    paused_languages: tuple[str, ...] = field(
        default=(),
        metadata=_about(Scope.WORKSPACE, "Language identifiers that get no ghost text."),
    )
    trigger: Literal["automatic", "manual"] = field(
        default="automatic",
        metadata=_about(Scope.WORKSPACE, "Suggest while you type, or only when you ask."),
    )
    next_edits: bool = field(
        default=True,
        metadata=_about(
            Scope.WORKSPACE, "Show what your uncommitted work has broken, and suggest next edits."
        ),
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
    local_ports: tuple[int, ...] = field(
        default=(),
        metadata=_about(
            Scope.USER,
            'Where "Choose a model" looks for servers on this machine; empty for the usual ports.',
        ),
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
    ignore: tuple[Exemption, ...] = field(
        default=(),
        metadata=_about(
            Scope.TEAM,
            "Findings that never count: each a checker's `code`, a `path` and a `reason`.",
        ),
    )
    accept: tuple[Acceptance, ...] = field(
        default=(),
        metadata=_about(
            Scope.TEAM,
            "What `verify` lets pass without a person: each a `code`, a `path` and a `reason`.",
        ),
    )
    python_checker: Literal["auto", "ty", "pyright"] = field(
        default="auto",
        metadata=_about(
            Scope.PROJECT, "`auto` takes Pyright where the project configures it, else ty."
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
        metadata=_about(
            Scope.USER,
            "Seconds to wait for a checker's answer about a file before the verdict is HOLD. "
            "A checker gets 6 times as long to start, and 30 times as long for a whole project.",
            1,
        ),
    )
    max_checkers: int = field(
        default=6,
        metadata=_about(Scope.USER, "The most language servers that run for a workspace.", 1),
    )
    checker_memory: int = field(
        default=4096,
        metadata=_about(Scope.USER, "Megabytes that a workspace's language servers may use.", 64),
    )
    languages: Mapping[str, CustomChecker] = field(
        default_factory=dict,
        metadata=_about(
            Scope.USER,
            "More language servers, by language identifier: each has a `command` and `extensions`, "
            "and may have `root_markers`, `initialization_options`, `settings` and a `canary`.",
        ),
    )
    task_provider: Literal["none", Provider] = field(
        default="none",
        metadata=_about(Scope.USER, "Where the chat model for tasks and edits runs."),
    )
    task_model: str = field(
        default="", metadata=_about(Scope.USER, "The chat model for tasks and edits.")
    )
    task_base_url: str = field(
        default="", metadata=_about(Scope.USER, "The address of the chat model's service.")
    )
    max_steps: int = field(
        default=30, metadata=_about(Scope.PROJECT, "Replies that a task may ask of the model.", 1)
    )
    max_tool_calls: int = field(
        default=40, metadata=_about(Scope.PROJECT, "Tool calls that a task may make.", 1)
    )
    max_minutes: int = field(
        default=30, metadata=_about(Scope.PROJECT, "Minutes that a task may take.", 1)
    )
    max_tokens: int = field(
        default=1_000_000,
        metadata=_about(Scope.PROJECT, "Tokens that a task may read and write, in all.", 1),
    )
    command_timeout: int = field(
        default=300, metadata=_about(Scope.PROJECT, "Seconds that a task's command may run.", 1)
    )
    max_lines_changed: int = field(
        default=0,
        metadata=_about(
            Scope.PROJECT, "Lines that a task may change; 0 is 200 for a repair, 500 for a feature."
        ),
    )
    max_files_changed: int = field(
        default=0,
        metadata=_about(
            Scope.PROJECT, "Files that a task may change; 0 is 5 for a repair, 15 for a feature."
        ),
    )
    verify_cmds: tuple[str, ...] = field(
        default=(),
        metadata=_about(
            Scope.PROJECT, "Commands that must succeed before a task is done: build, test, lint."
        ),
    )
    task_permissions: Mapping[str, TaskPermissions] = field(
        default_factory=dict,
        metadata=_about(
            Scope.USER,
            "By a project's folder, what its tasks may use: local `ports`, environment "
            "`variables`, more `commands`, its own `test_command`, and changes to `lockfiles`.",
        ),
    )
