"""What gopls' diagnostics mean. Each rule has a fixture on a real gopls."""

from dataclasses import replace

from ai_lsp.domain.findings import Awaits, Finding, Kind
from ai_lsp.lsp.classification import Rule, classify

KINDS = (
    Rule("syntax", "", Kind.SYNTAX),
    Rule("BrokenImport", r"could not import (?P<name>\S+)", Kind.MISSING_IMPORT),
    Rule("compiler", r"^error while importing (?P<name>\S+):", Kind.MISSING_IMPORT),
    Rule("go list", r"^pattern (?P<name>.+): no matching files"),
    Rule("UndeclaredImportedName", r"(?P<owner>\w+)\.(?P<name>\w+)", Kind.MISSING_MEMBER),
    Rule("UndeclaredName", r"undefined: (?P<name>\w+)", Kind.UNDEFINED_NAME),
    Rule(
        "MissingFieldOrMethod",
        r"\(type (?P<owner>.+?) has no (field or )?method (?P<name>\w+)",
        Kind.MISSING_MEMBER,
    ),
    Rule("MissingLitField", r"unknown field (?P<name>\w+)", Kind.BAD_ARGUMENT),
    Rule("WrongArgCount", "", Kind.BAD_ARGUMENT),
    Rule(
        "IncompatibleAssign",
        r"(type (?P<given>[^()]+))?\) as (?P<wanted>.+?) value",
        Kind.MISMATCH,
    ),
    Rule("Unused(Var|Import|Label)", "", Kind.UNUSED),
    Rule("MissingReturn", "", Kind.INCOMPLETE),
)
AWAITS = (
    Rule("Unused(Var|Import|Label)|MissingReturn|UndeclaredLabel", awaits=Awaits.LINES),
    Rule("WrongArgCount|InvalidStructLit", "not enough|too few", awaits=Awaits.REST_OF_BRACKET),
)


def classified(finding: Finding, source: str) -> Finding:
    """Only the type checker's diagnostics have codes. The others go by their source."""
    return classify(replace(finding, code=finding.code or source), KINDS, AWAITS)
