"""Python, and Jupyter's notebooks of it."""

from ai_lsp.languages.base import Language

LANGUAGES = (
    Language(
        "Python",
        __name__,
        {"python": (".py", ".pyi", ".pyw"), "jupyter": (".ipynb",)},
        interpreters={"python": r"(python|pypy)[\d.]*|uv|pipx"},
    ),
)
