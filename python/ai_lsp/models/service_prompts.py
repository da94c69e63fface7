"""The requests that a model service gets, whose tokenizer is out of our reach."""

import re
from typing import Any

from ai_lsp.models.base import InfillRequest
from ai_lsp.models.templates import template_for
from ai_lsp.models.window import Window

# A service turns a special token's spelling into that token wherever it stands. With this
# invisible character inside, it stays text.
SEPARATOR = "\u200b"

_HOLE = "{{CURSOR}}"
_INSTRUCTION = (
    f"You complete code. Reply with only the text to insert at {_HOLE}: "
    "no explanation, no code fence, and nothing that is already on either side of it."
)
_PIPED_TOKEN = r"<[|｜][\w▁]+[|｜]>"
_MOST_STOPS = 4


def completion_body(model: str, window: Window) -> dict[str, Any]:
    template = template_for(model)
    if template is None:
        return {"prompt": _as_text(window.prefix, model) or "\n"}
    prefix, suffix = _as_text(window.prefix, model), _as_text(window.suffix, model)
    return {
        "prompt": template.layout.format(prefix=prefix, suffix=suffix),
        "stop": list(template.stops[:_MOST_STOPS]),
    }


def chat_body(model: str, request: InfillRequest, window: Window) -> dict[str, Any]:
    code = _HOLE.join(_as_text(text, model) for text in (window.prefix, window.suffix))
    extent = "the rest of the line" if request.single_line else "at most one block"
    question = f"File {request.name} ({request.language}). Write {extent}.\n\n{code}"
    return {
        "messages": [
            {"role": "system", "content": _INSTRUCTION},
            {"role": "user", "content": question},
        ]
    }


def _as_text(code: str, model: str) -> str:
    spellings = [_HOLE]
    if template := template_for(model):
        spellings += [*template.stops, *(marker.strip() for marker, _ in template.parts)]
    pattern = "|".join([_PIPED_TOKEN, *map(re.escape, spellings)])
    return re.sub(pattern, lambda match: match[0][0] + SEPARATOR + match[0][1:], code)
