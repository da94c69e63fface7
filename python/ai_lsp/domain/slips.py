"""Tells a slip of the keys from another name."""

import re
from collections.abc import Iterable

_MIN_LENGTH = 4


def folded(name: str) -> str:
    return name.replace("_", "").lower()


def is_typo(word: str, name: str) -> bool:
    """Whether a letter is added, dropped or swapped with the next, anywhere but at the start."""
    short, long = sorted((word, name), key=len)
    if len(short) < _MIN_LENGTH or word[0] != name[0]:
        return False
    if len(short) == len(long):
        swaps = (
            long[:at] + long[at + 1] + long[at] + long[at + 2 :] for at in range(len(long) - 1)
        )
        return short in swaps and not re.search(r"\d", short)
    return any(long[:at] + long[at + 1 :] == short for at in range(len(long)) if long[at].isalpha())


def nearest(word: str, names: Iterable[str]) -> str:
    """A name that is one slip away from `word`, or empty.

    A wrong letter counts only after the first word of a long name: `get_x` is no slip for `set_x`.
    """
    bare = folded(word)

    def is_near(name: str) -> bool:
        other = folded(name)
        if other == bare:
            return name.startswith("_") == word.startswith("_")
        if len(other) == len(bare) > _MIN_LENGTH and bare[:2] == other[:2]:
            wrong = [a + b for a, b in zip(bare, other, strict=True) if a != b]
            if len(wrong) == 1 and wrong[0].isalpha():
                return len(re.split(r"_|(?=[A-Z])", word)[-1]) > 1  # Unlike `axis_x`.
        return is_typo(bare, other)

    return next((name for name in names if name != word and bare and is_near(name)), "")
