"""A model that costs as much time as Qwen2.5-Coder-0.5B, and places where it has a line to write.

It knows one line in each language. That line is begun at the top of real functions.
"""

import random

from tests.benchmarks.suggestions import cursors
from tests.support import qwen

_PYTHON = " sorted|(dir|(object|),| key|=len|,| reverse|=True|)\n"
_TYPESCRIPT = " Math|.max|(Date|.now|()| %| Number|.MAX|_VALUE|);\n"


def model():
    script = qwen.chain(*_PYTHON.split("|"), qwen.END) | qwen.chain(
        *_TYPESCRIPT.split("|"), qwen.END
    )
    script |= {" =": [" sorted"], " +": [" Math"]}
    return str(qwen.stand_in(script, qwen.HALF_A_BILLION))


def stretches(package, count):
    """Lists of holes, each with the cursor at a seeded place in the model's line."""
    chance, found = random.Random(f"stand-in in {package.name}"), []
    for body in cursors.function_bodies(package)[:count]:
        start, tokens = ("names =", _PYTHON) if body.name.endswith(".py") else ("1 +", _TYPESCRIPT)
        line = tokens.replace("|", "").rstrip()
        margin = body.before.rpartition("\n")[2]
        below = f"\n{margin}{body.truth}{body.after}"
        places = sorted(chance.sample(range(1, len(line)), cursors.CURSORS_IN_A_STRETCH))
        found.append(
            [
                # Each gets an ending of its own, or the checker would know the completed file.
                cursors.Hole(
                    body.name, body.before + start + line[:at], line[at:], below + "\n" * at
                )
                for at in places
            ]
        )
    return found
