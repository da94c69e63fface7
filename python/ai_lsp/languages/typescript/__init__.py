"""TypeScript and JavaScript."""

from ai_lsp.languages.base import Language

LANGUAGES = (
    Language(
        "TypeScript",
        __name__,
        {
            "typescript": (".ts", ".mts", ".cts"),
            "typescriptreact": (".tsx",),
            "javascript": (".js", ".mjs", ".cjs"),
            "javascriptreact": (".jsx",),
        },
        interpreters={"javascript": "node(js)?", "typescript": "tsx|ts-node|bun"},
    ),
)
