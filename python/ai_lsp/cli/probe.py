"""`ai-lsp probe`: a file's structure, and the contract and callers of the name at a position."""

import json
from argparse import ArgumentParser, Namespace

from ai_lsp.cli.arguments import Location
from ai_lsp.cli.output import Exit
from ai_lsp.cli.verdicts import locate, open_gate
from ai_lsp.gate.formats.json import probes_as_json
from ai_lsp.gate.formats.text import describe_probes
from ai_lsp.languages.checking import covers, why_unavailable
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.files import read_text
from ai_lsp.system.programs import Programs


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("location", metavar="FILE[:LINE:COL]", help="both start at 1")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


async def run(arguments: Namespace) -> Exit:
    location = Location.parse(arguments.location)
    root, path = locate(location.path)
    offset = location.offset_in(read_text(path)) if location.position else None
    async with open_gate(root, load_settings(root)) as gate:
        probes = await gate.probe(path, offset)
    if arguments.json:
        print(json.dumps(probes_as_json(probes, root)))
    elif cause := why_unavailable(path, gate.settings, Programs()):
        print(f"UNCHECKED: {cause}")
    elif covers(path, gate.settings):
        print(describe_probes(probes, root))
    else:
        print(f"UNCHECKED: No checker reads {path.name}.")
    return Exit.OK
