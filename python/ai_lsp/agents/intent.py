"""What is happening at the cursor, and how much to suggest there."""

from ai_lsp.agents.base import CompletionAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.intent import EditIntent, Extent, IntentType


class CursorWindowIntentAgent(CompletionAgent[EditIntent]):
    def analyze(self, context: CompletionContext) -> EditIntent:
        line = context.prefix.rpartition("\n")[2]
        if line[-1:].isalnum() and context.suffix[:1].isalnum():
            return EditIntent(
                IntentType.SYMBOL, 0.9, "The cursor is inside a word.", Extent.NOTHING
            )
        if not line.strip() and not context.suffix.strip():
            return EditIntent(IntentType.BLOCK, 0.7, "The line is empty.", Extent.BLOCK)
        return EditIntent(IntentType.INLINE, 0.5, "The line is being continued.", Extent.LINE)
