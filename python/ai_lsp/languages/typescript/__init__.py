"""TypeScript and JavaScript."""

from ai_lsp.languages.base import Language

LANGUAGES = (
    Language(
        "TypeScript",
        {
            "typescript": (".ts", ".mts", ".cts"),
            "typescriptreact": (".tsx",),
            "javascript": (".js", ".mjs", ".cjs"),
            "javascriptreact": (".jsx",),
        },
        toolchain=f"{__name__}.toolchain",
    ),
)
