"""`ai-lsp replay`: one JSON line out for each row in, in order."""

import gzip
import json
import zlib
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ai_lsp.cli.output import Exit, TerminalProgress, shown, verdict_fields
from ai_lsp.completion.review import Recording, replay
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import LINE_END
from ai_lsp.settings.sources import load_settings

_TEXT_FIELDS = ("language", "before", "after", "model")
_GZIP_MARK = b"\x1f\x8b"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "cases",
        metavar="CASES.jsonl",
        type=Path,
        help="rows with id, language, before, after and model; may be gzipped",
    )


async def run(arguments: Namespace) -> Exit:
    recordings = read_recordings(arguments.cases)
    async for row, outcome in replay(recordings, load_settings(), TerminalProgress()):
        suggestion = shown(outcome)
        text = row.accepting(suggestion) if suggestion else None
        print(json.dumps({"id": row.id, "text": text, **verdict_fields(outcome)}), flush=True)
    return Exit.OK


def read_recordings(path: Path) -> list[Recording]:
    try:
        content = path.read_bytes()
        if content.startswith(_GZIP_MARK):
            content = gzip.decompress(content)
        text = content.decode(json.detect_encoding(content))
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from error
    return [
        _recording(line, f"{path}, line {number}")
        for number, line in enumerate(LINE_END.split(text), start=1)
        if line.strip()
    ]


def _recording(line: str, where: str) -> Recording:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(f"{where} is not JSON: {error.msg}.") from error
    if not isinstance(row, dict) or "id" not in row:
        raise InputError(f'{where} must be an object with an "id".')
    for name in _TEXT_FIELDS:
        if not isinstance(row.get(name), str):
            raise InputError(f'{where} needs a string "{name}".')
    return Recording(row["id"], row["language"].lower(), row["before"], row["after"], row["model"])
