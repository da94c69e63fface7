"""Exit statuses, the same for every command."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0  # PASS or UNCHECKED.
    FAILED = 1  # HOLD, or work that could not be done.
    WRONG_CALL = 2
    INTERRUPTED = 130
