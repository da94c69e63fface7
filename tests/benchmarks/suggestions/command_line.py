"""A second opinion on a wrong suggestion: `ty check` or `tsc` on the file that accepting gives.

It knows the true file, which the product does not. An error is new if the true file lacks it,
and the suggestion's own if it is also on one of its lines and of a kind that is never false.
"""

import hashlib
import json
import re
import subprocess
from collections import Counter

from ai_lsp.languages.python.servers import ty_program
from ai_lsp.languages.typescript.servers import TYPESCRIPT
from ai_lsp.lsp.install import node_program
from tests.benchmarks.suggestions.memo import FOLDER

_ERROR = re.compile(r"^(.+?)[:(](\d+)[:,]\d+\)?: (error.*)$", re.MULTILINE)
_CERTAIN = re.compile(
    r"error TS|error\[(invalid-syntax|unresolved-reference|import-not-found|missing-module-member"
    r"|(missing|unknown)-argument|too-many-positional|parameter-already)|attribute\] Module `"
)


class CommandLine:
    def __init__(self, package, root):
        self._package, self._root = package, root

    def errors(self, hole, suggestion):
        """Whether the suggestion has a certain error of its own, and whether any error is new."""
        known = Counter(message for _, message in self._check(hole, hole.truth))
        first = hole.before.count("\n") + 1
        own_lines = range(first, first + suggestion.count("\n") + 1)
        found = self._check(hole, suggestion)
        new = Counter(message for _, message in found) - known
        own = [message for line, message in found if line in own_lines and message in new]
        return any(map(_CERTAIN.search, own)), bool(new)

    def _check(self, hole, filling):
        text = hole.before + filling + hole.after
        key = json.dumps([self._package.root.name, TYPESCRIPT.version, hole.name, text])
        memo = FOLDER / hashlib.sha256(key.encode()).hexdigest()
        if not memo.exists():
            memo.write_text(json.dumps(self._run(hole.name, text)))
        errors = _ERROR.findall(json.loads(memo.read_text()))
        return [(int(line), message) for name, line, message in errors if name == hole.name]

    def _run(self, name, text):
        path = self._root / name
        original = path.read_bytes()
        path.write_text(text, encoding="utf-8", newline="")
        if name.endswith(".py"):
            command = [ty_program(), "check", "--python=.venv", "--output-format=concise", name]
        else:
            command = [
                node_program(),
                TYPESCRIPT.modules / "typescript/bin/tsc",
                "--pretty",
                "false",
            ]
        try:
            result = subprocess.run(command, cwd=self._root, capture_output=True, text=True)
        finally:
            path.write_bytes(original)
        if result.returncode and not re.search(r": (error|warning)", result.stdout):
            raise SystemExit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
        return result.stdout
