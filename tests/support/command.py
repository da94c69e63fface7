"""Runs `ai-lsp` as a user would."""

import os
import subprocess
import sys


def ai_lsp(*arguments, cwd=None, env=None, stdin=""):
    result = subprocess.run(
        [sys.executable, "-I", "-m", "ai_lsp", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert "Traceback (most recent call last)" not in result.stderr, result.stderr
    return result
