"""The workspace's code as it was before the change, so that no invention vouches for itself."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from ai_lsp.gate.file_kinds import is_data
from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.trial import Trial

# Bounds the wait in a very large workspace. The nearest files are the ones that are read.
_MAX_FILES = 3000


class Sources:
    """The files in the language of `path`. They are read when first needed, the nearest first."""

    def __init__(self, trial: Trial, path: Path, before: Mapping[Path, str]) -> None:
        self._trial, self._path, self._before = trial, path, before
        self.is_python = language_id(path) == "python"

    @property
    def changed_text(self) -> str:
        """The judged file with the change."""
        return self._trial.text(self._path) or ""

    def has(self, word: str, pattern: str = "{}") -> bool:
        return next(self.search(word, pattern), None) is not None

    def search(self, word: str, pattern: str) -> Iterator[re.Match[str]]:
        """Matches of `pattern`, in which `{}` stands for the whole word."""
        whole = rf"(?<![\w$]){re.escape(word)}(?![\w$])"
        compiled = re.compile(pattern.replace("{}", whole), re.MULTILINE)
        for path in self._paths:
            if word in (text := self._text(path)):
                yield from compiled.finditer(text)

    @cached_property
    def _paths(self) -> list[Path]:
        here = set(enumerate(self._path.parts))
        kindred = [
            path
            for path in {*self._trial.source_files(), *self._before}
            if not is_data(path) and (language_id(path) == "python") == self.is_python
        ]
        kindred.sort(key=lambda path: (-len(here.intersection(enumerate(path.parts))), str(path)))
        return kindred[:_MAX_FILES]

    def _text(self, path: Path) -> str:
        if path in self._before:
            return self._before[path]
        return self._trial.readable_text(path) or ""
