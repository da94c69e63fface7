"""The soak's scripted model, in a process of its own so that it can be killed.

It finishes the typist's statement with a method of either branch, or with one that never exists.
"""

import asyncio
import random
import sys
from asyncio.subprocess import PIPE
from pathlib import Path

from tests.benchmarks.soak_project import BRANCHES, INVENTED, statement
from tests.support.model_service import ModelService


class ModelProcess:
    def __init__(self, seed):
        self._seed, self._address, self._process = seed, "http://127.0.0.1:0", None

    @property
    def settings(self):
        return {"provider": "openai-compatible", "baseUrl": f"{self._address}/v1", "model": "soak"}

    async def start(self):
        """On the same port as before, if there was a before."""
        if self._process is None:
            port = self._address.rpartition(":")[2]
            command = (sys.executable, "-m", __name__, port, str(self._seed))
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, cwd=Path(__file__).parents[2]
            )
            self._address = (await self._process.stdout.readline()).decode().strip()

    async def kill(self):
        if process := self._process:
            self._process = None
            process.kill()
            await process.communicate()


def _serve(port, seed):
    dice = random.Random(seed)

    def reply(request):
        service.requests.clear()
        typed = request.prompt.rpartition("\n")[2].lstrip()
        lines = [statement(branch) for branch in (*BRANCHES, INVENTED)]
        return dice.choice([line[len(typed) :] for line in lines if line.startswith(typed)] or [""])

    service = ModelService(reply)
    service.port = port
    with service:
        print(service.address, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
