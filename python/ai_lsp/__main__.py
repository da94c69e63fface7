"""The `ai-lsp` command."""

import sys


def main() -> None:
    from ai_lsp.cli.main import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
