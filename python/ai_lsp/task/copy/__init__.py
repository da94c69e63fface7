"""A private copy of the user's project, on which a task works."""

from ai_lsp.task.copy.work_copy import WorkCopy

__all__ = ["WorkCopy"]
