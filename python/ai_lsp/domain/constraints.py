"""What the rest of the cursor's line demands of a suggestion."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SuffixConstraints:
    must_not_repeat: list[str] = field(default_factory=list)
    must_close: list[str] = field(default_factory=list)
    forbidden_newlines: bool = False
    confidence: float = 0.5
