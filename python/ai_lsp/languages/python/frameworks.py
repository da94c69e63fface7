"""The Python frameworks whose parts the index can tell."""

from ai_lsp.syntax.frameworks import Framework, Role, Slot

_VERBS = "get|post|put|patch|delete|head|options"

# A test of a Django view is, above all, a test.
FRAMEWORKS = (
    Framework(
        "pytest",
        ("pytest", "pytest_asyncio"),
        ("conftest.py", "test_*.py"),
        ("unittest",),
        (Role("fixture", r"@(\w+\.)?fixture\b"),),
    ),
    Framework(
        "Django",
        ("django", "rest_framework"),
        roles=(
            Role("model", r"class \w+\(.*\bmodels\.Model\b", is_distinctive=True),
            Role("model", r"class \w+\(.*\b(\w*Model|Abstract\w*User)[,)]"),
            Role("route", r"""\b(re_)?path\(\s*r?["'](?P<name>[^"'\n]*)["']\s*,"""),
        ),
    ),
    Framework(
        "FastAPI",
        ("fastapi",),
        roles=(
            Role("route", rf"@(?!mock\.)\w+\.({_VERBS}|api_route|websocket)\("),
            Role("route", rf"""@\w*router\.({_VERBS})\(["']/""", is_distinctive=True),
            Role("model", r"class \w+\(.*\b(BaseModel|SQLModel)\b", is_distinctive=True),
        ),
    ),
    Framework(
        "Flask",
        ("flask",),
        roles=(
            Role("route", rf"@(?!mock\.)\w+\.({_VERBS}|route)\("),
            Role("route", r"""@\w+\.route\(["']/""", is_distinctive=True),
            Role("model", r"class \w+\(.*\bdb\.Model\b", is_distinctive=True),
        ),
    ),
)
SLOTS = (
    Slot(("pytest",), r"\bdef test\w*\((?:[^()]*,)?\s*(\w*)", ("pytest fixture",)),
    Slot(
        ("pytest", "Django", "FastAPI", "Flask"),
        r"(?<![\w.])([A-Z]\w*)",
        ("Django model", "FastAPI model", "Flask model"),
    ),
)
