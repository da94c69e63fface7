"""The JavaScript frameworks whose parts the index can tell."""

from ai_lsp.syntax.frameworks import Framework, Role, Slot

_VERBS = "get|post|put|patch|delete|head|options"

FRAMEWORKS = (
    Framework(
        "React",
        ("react", "react-dom", "react-native", "next"),
        ("*.tsx", "*.jsx"),
        ("preact", "solid-js", "vue"),
        (
            Role("component", r"class \w+.* extends (React\.)?(Pure)?Component\b"),
            Role("component", r"\bfunction [A-Z]"),
            Role("component", r"^\w+ [A-Z]\w*[a-z].*(=>$|= function|\b(memo|forwardRef)[(<])"),
            Role("hook", r"\b(function|const) use[A-Z]"),
        ),
    ),
    Framework(
        "Express",
        ("express",),
        roles=(
            Role(
                "route",
                rf"\b(?i:\w*(app|api|router?|routes|server))\.({_VERBS}|all|route)\("
                r"""\s*["'`](?P<name>/[^"'`\n]*)["'`]""",
            ),
        ),
    ),
)
SLOTS = (
    Slot(("React",), r"(?<!\w)<([A-Z]\w*)", ("React component",)),
    Slot(("React",), r"\b(use\w*)", ("React hook",)),
    Slot(
        ("React", "Express"),
        r"""\b(?:fetch|get|post|put|patch|delete)\(["'`](/[^"'`]*)""",
        ("Express route",),
    ),
)
