"""What the user is doing at the cursor."""

from dataclasses import dataclass
from enum import StrEnum


class IntentType(StrEnum):
    SYMBOL = "symbol"
    ARGUMENT = "argument"
    BLOCK = "block"
    DOCSTRING = "docstring"
    COMMENT = "comment"
    STRING = "string"
    IMPORT = "import"
    INLINE = "inline"


class Extent(StrEnum):
    """How much to suggest."""

    NOTHING = "nothing"
    LINE = "line"  # The line, and what it cannot do without: the rest of what it opens.
    BLOCK = "block"


@dataclass(frozen=True)
class EditIntent:
    type: IntentType
    confidence: float
    reason: str
    extent: Extent
