"""What must be respected: the text that already stands to the right of the cursor."""

from ai_lsp.agents.base import CompletionAgent
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.constraints import SuffixConstraints
from ai_lsp.domain.positions import LINE_END

_CLOSERS = ")]}\"'"
_TERMINATORS = ")]};,"


class SuffixConstraintAgent(CompletionAgent[SuffixConstraints]):
    """Reads the rest of the cursor's line, character by character and in any language."""

    def analyze(self, context: CompletionContext) -> SuffixConstraints:
        rest = LINE_END.split(context.suffix, maxsplit=1)[0]
        is_mid_line = bool(rest.strip())
        return SuffixConstraints(
            must_not_repeat=[character for character in rest if character in _TERMINATORS][:1],
            must_close=[character for character in rest if character in _CLOSERS],
            forbidden_newlines=is_mid_line,
            confidence=0.9 if is_mid_line else 0.5,
        )
