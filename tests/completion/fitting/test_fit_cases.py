"""fit-cases.jsonl through the whole replay, real checkers included.

The cases are model-written and model-labelled. Most follow the bug report in their `source`.
"""

import json
from pathlib import Path

from ai_lsp.completion.review import Recording, replay
from ai_lsp.domain.completion import Silence
from ai_lsp.settings.schema import Settings

CASES = Path(__file__).with_name("fit-cases.jsonl")


async def test_every_case_is_shown_as_labelled():
    rows = {row["id"]: row for row in map(json.loads, CASES.read_bytes().splitlines())}
    fields = ("id", "language", "before", "after", "model")
    recordings = [Recording(*(row[field] for field in fields)) for row in rows.values()]

    right = []
    async for recording, outcome in replay(recordings, Settings()):
        row = rows[recording.id]
        if isinstance(outcome, Silence) or outcome.verdict.held:
            is_right = row["nothing_ok"]
        else:
            is_right = recording.accepting(outcome.suggestion) in row["accept"]
        if is_right:
            right.append(recording.id)

    assert right == list(rows)
