"""Arguments that several commands share."""

import re
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import Lines
from ai_lsp.settings.schema import Provider

_MODEL_FLAGS = ("provider", "base_url", "model")


def add_model_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--provider", choices=get_args(Provider), help="where the model runs")
    parser.add_argument("--base-url", metavar="URL", help="the model service's address")
    parser.add_argument("--model", help="the model's name, or a GGUF file")


def model_flags(arguments: Namespace) -> dict[str, object]:
    given = {name: getattr(arguments, name) for name in _MODEL_FLAGS}
    return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class Location:
    """FILE or FILE:LINE:COL. Lines and columns start at 1, and columns count characters."""

    path: Path
    position: tuple[int, int] | None

    @classmethod
    def parse(cls, argument: str) -> "Location":
        if found := re.fullmatch(r"(.+):(-?\d+):(-?\d+)", argument):
            return cls(_absolute(found[1]), (int(found[2]), int(found[3])))
        if re.fullmatch(r".+:\d+", argument) and not Path(argument).exists():
            raise InputError(f"Give a column too, as in {argument}:1.")
        return cls(_absolute(argument), None)

    def offset_in(self, text: str) -> int:
        if self.position is None:
            raise InputError(f"Give a position, as in {self.path.name}:LINE:COL.")
        (line, column), lines = self.position, Lines(text)
        if not 1 <= line <= len(lines):
            raise InputError(f"{self.path} has lines 1 to {len(lines)}, so no line {line}.")
        last = len(lines.content(line - 1)) + 1
        if not 1 <= column <= last:
            raise InputError(f"Line {line} has columns 1 to {last}, so no column {column}.")
        return lines.offset(line - 1, column - 1)


def _absolute(name: str) -> Path:
    # The file keeps its own name even if it is a link: that name may mark it as secret.
    path = Path(name).absolute()
    return path.parent.resolve() / path.name
