"""The `ai-lsp` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    # An agent waits for a hook at every step, and the parser would be a fifth of its start.
    if arguments[:1] == ["hook"]:
        from ai_lsp.cli.hook import answer_and_exit

        answer_and_exit(arguments[1:])

    from ai_lsp.cli.main import run

    sys.exit(run(arguments))


if __name__ == "__main__":
    main()
