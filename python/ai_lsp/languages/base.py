"""What a language's folder exports."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Language:
    """A language and its dialects, whose files can refer to each other."""

    name: str
    # By the identifier that editors give each dialect. The usual extension comes first.
    extensions: Mapping[str, tuple[str, ...]]
    # The module that exports `TOOLCHAIN`, for tasks. It is loaded when the first one starts.
    toolchain: str | None = None
