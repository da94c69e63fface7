"""Failures that a user can understand and mend."""


class AiLspError(Exception):
    """A failure whose message names the cause, and is shown as it is, without a traceback."""


class InputError(AiLspError):
    """A file, argument or setting that cannot be used."""


class CheckerError(AiLspError):
    """A language server that is missing, dead or late. It always leads to HOLD."""


class ModelError(AiLspError):
    """A model that is missing, dead, late or refusing."""
