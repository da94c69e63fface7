"""What the context agents have in common."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from ai_lsp.domain.completion import CompletionContext

Report_co = TypeVar("Report_co", covariant=True)


class CompletionAgent(ABC, Generic[Report_co]):
    """Answers one question about the cursor: deterministic, cheap, and never changing text."""

    @abstractmethod
    def analyze(self, context: CompletionContext) -> Report_co: ...
