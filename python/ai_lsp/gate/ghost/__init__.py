"""The check that a suggestion passes before it is shown."""

from ai_lsp.gate.ghost.check import check_suggestion

__all__ = ["check_suggestion"]
