"""Which language a file is in, by the identifiers that editors use."""

from pathlib import PurePath

PLAIN_TEXT = "plaintext"

# Each language's usual extension comes first.
EXTENSIONS: dict[str, tuple[str, ...]] = {
    "python": (".py", ".pyi", ".pyw"),
    "typescript": (".ts", ".mts", ".cts"),
    "typescriptreact": (".tsx",),
    "javascript": (".js", ".mjs", ".cjs"),
    "javascriptreact": (".jsx",),
    "json": (".json",),
    "jsonc": (".jsonc",),
    "yaml": (".yaml", ".yml"),
    "go": (".go",),
    "rust": (".rs",),
    "java": (".java",),
    "c": (".c",),
    "cpp": (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h"),
    "markdown": (".md",),
    "shellscript": (".sh", ".bash"),
    PLAIN_TEXT: (".txt",),
}

_BY_EXTENSION = {
    extension: language for language, extensions in EXTENSIONS.items() for extension in extensions
}


def language_of(path: PurePath) -> str:
    return _BY_EXTENSION.get(path.suffix.lower(), PLAIN_TEXT)


def extension_of(language: str) -> str:
    return EXTENSIONS.get(language, EXTENSIONS[PLAIN_TEXT])[0]
