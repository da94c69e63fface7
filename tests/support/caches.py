"""Where tests and benchmarks keep downloads between runs: outside the checkout."""

import os
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ai-lsp-tests"

# Stands in for the user's AI LSP folder, so that tests never touch the real one.
HOME = CACHE / "home"
