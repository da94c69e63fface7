"""What exists before the cursor."""

from ai_lsp.agents.base import CompletionAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.semantics import PrefixSemantics


class PrefixSemanticAgent(CompletionAgent[PrefixSemantics]):
    def analyze(self, context: CompletionContext) -> PrefixSemantics:
        return PrefixSemantics(context.language)
