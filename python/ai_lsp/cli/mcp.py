"""`ai-lsp mcp`: an MCP server on stdio."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ai_lsp.cli.output import Exit
from ai_lsp.hosts.mcp import serve


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It serves the workspace in which it is started."


async def run(arguments: Namespace) -> Exit:
    await serve(Path.cwd())
    return Exit.OK
