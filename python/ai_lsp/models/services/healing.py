"""Token healing for a model whose tokenizer is out of our reach.

The prompt backs up to where the last token probably begins, and the reply must write that text
again. A reply that goes another way is never passed on.
"""

import re
from collections.abc import AsyncIterator

from ai_lsp.models.base import Piece

# A blank belongs to the token after it. One letter says too little to be guessed again.
_LAST_TOKEN = re.compile(r"(?: ?(?:[A-Z][a-z]+|[A-Z]{2,}|[a-z]{2,})| )\Z")
_LAST_TOKEN_FORCED = re.compile(r"(?: ?(?:[A-Za-z]+|[^\w\s]{1,3})| )\Z", re.ASCII)
_LONGEST_TOKEN = 24


def last_token(prefix: str, *, is_forced: bool) -> str:
    """The end of `prefix` to leave out. More can be, where a grammar forces it back."""
    found = (_LAST_TOKEN_FORCED if is_forced else _LAST_TOKEN).search(prefix[-_LONGEST_TOKEN:])
    return found[0] if found and prefix.removesuffix(found[0]).strip() else ""


async def beginning(pieces: AsyncIterator[Piece], typed: str) -> Piece:
    """Reads just as much of a reply as `continuation` needs."""
    text = ""
    async for piece in pieces:
        text += piece.text
        has_strayed = not typed.startswith(text) and (typed[0] == " " or re.search(r"\W", text))
        if piece.cut_short or text.startswith(typed) or has_strayed:
            return Piece(text, cut_short=piece.cut_short)
    return Piece(text)


def continuation(reply: str, typed: str, before: str, after: str) -> str | None:
    """What the reply adds at the cursor, or None if it contradicts what was typed."""
    if reply.startswith(typed):
        return reply.removeprefix(typed)
    if not reply:  # To ask again would be a retry.
        return ""
    # Some services heal by themselves or rewrite the prompt, and so continue the cursor anyway.
    if typed == " ":
        return None if reply.startswith(("\n", "\r")) else reply
    if not (rest := re.match(r"\w+", reply)):
        return None
    begun = re.split(r"\W", before[-200:])[-1]
    is_known = re.search(rf"\b{re.escape(begun + rest[0])}\b", f"{before} {after}")
    return reply if typed.startswith(" ") or is_known else None
