"""An engine that remembers its replies on disk, so that a repeated request costs no model time.

Decoding is greedy and the key is the whole request, so a memo tells nothing that the model would
not. It is for accuracy only: no timed run uses it.
"""

import hashlib
import json
from contextlib import aclosing

from tests.support.caches import CACHE

FOLDER = CACHE / "suggestions" / "memo-v1"


class RememberingEngine:
    def __init__(self, engine):
        self._engine = engine
        FOLDER.mkdir(parents=True, exist_ok=True)

    def __getattr__(self, name):
        return getattr(self._engine, name)

    async def events(self, path, body, deadline):
        """Whoever reads further than the last reader did has the model write it all again."""
        key = json.dumps([self.model_name, path, body], sort_keys=True)
        file = FOLDER / hashlib.sha256(key.encode()).hexdigest()
        known = json.loads(file.read_text()) if file.exists() else []
        for event in known:
            yield event
        if known and known[-1].get("stop"):
            return
        written = []
        try:
            async with aclosing(self._engine.events(path, body, deadline)) as events:
                async for event in events:
                    if "prompt_progress" not in event:
                        written.append(event)
                        if len(written) > len(known):
                            yield event
        finally:
            if len(written) > len(known):
                file.with_suffix(".part").write_text(json.dumps(known + written[len(known) :]))
                file.with_suffix(".part").replace(file)
