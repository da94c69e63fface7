"""How long work tells the user where it stands."""

from collections.abc import Callable

# Takes what is happening and, where it is known, the share that is done, from 0 to 1.
# It may be called from any thread.
Progress = Callable[[str, float | None], None]


def no_progress(message: str, share: float | None) -> None:
    """For callers with nobody to tell."""
