"""What each checker's errors claim. The first row that matches a finding decides."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from ai_lsp.domain.findings import Finding
from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.project import Project


class Claim(Enum):
    CERTAIN = auto()
    UNDEFINED_NAME = auto()  # Its pattern gives `name`.
    MISSING_IMPORT = auto()  # Gives `name`.
    MISSING_MEMBER = auto()  # Gives `name` and `owner`.
    MISMATCH = auto()  # Gives the type `given`, and may give the `wanted` one of a `name`.
    NO_OVERLOAD = auto()
    MISSING_TYPES = auto()  # What a package's absent type declarations would lead to.
    DOUBTFUL = auto()  # No evidence is to be had.


@dataclass(frozen=True)
class Reading:
    claim: Claim
    name: str = ""
    owner: str = ""
    given: str = ""
    wanted: str = ""


def read(finding: Finding, project: Project) -> Reading:
    if finding.is_syntax:
        return Reading(Claim.CERTAIN)
    for claim, codes, pattern in _table_for(finding, project):
        if re.fullmatch(codes, finding.code) and (found := re.search(pattern, finding.message)):
            return Reading(claim, **found.groupdict(""))
    return Reading(Claim.CERTAIN)


# A claim, and patterns for the code and the message.
_Table = tuple[tuple[Claim, str, str], ...]


def _table_for(finding: Finding, project: Project) -> _Table:
    if finding.checker != "typescript":
        return {"ty": _TY, "pyright": _PYRIGHT}.get(finding.checker, ())
    if project.is_type_checked:
        return _TYPESCRIPT
    is_typed = language_id(finding.place.path).startswith("typescript")
    return _LOOSE_TYPESCRIPT if is_typed else _JAVASCRIPT


_TY: _Table = (
    (Claim.UNDEFINED_NAME, "unresolved-reference", r"`(?P<name>\w+)`"),
    (Claim.MISSING_IMPORT, "import-not-found", r"`(?P<name>.+?)`"),
    # A mixin calls on the class that will follow it.
    (Claim.DOUBTFUL, ".*", r"(to|of) `object\.__init__`"),
    (Claim.CERTAIN, "missing-module-member", ""),
    (Claim.CERTAIN, "missing-attribute", "^Module `"),
    (Claim.CERTAIN, "missing-union-attribute", r"in union `<module '\S+'>( \| Unknown)?`"),
    (Claim.CERTAIN, "(missing|unknown)-argument|too-many-positional-arguments", ""),
    (Claim.CERTAIN, "parameter-already-assigned|positional-only-parameter-as-kwarg", ""),
    (Claim.CERTAIN, "invalid-implicit-return.*", "always implicitly returns"),
    (Claim.NO_OVERLOAD, "no-matching-overload", ""),
    (Claim.CERTAIN, "invalid-syntax.*|.*typed-dict.*-key|invalid-dataclass-field-order", ""),
    (
        Claim.MISSING_MEMBER,
        "missing-attribute",
        r"^(Object of type|Class) `(?P<owner>.+?)` has no attribute `(?P<name>\w+)`",
    ),
    (Claim.MISSING_MEMBER, "missing-attribute", r"`(?P<name>\w+)` on type `(?P<owner>.+?)`"),
    (
        Claim.MISSING_MEMBER,
        "missing-union-attribute",
        r"`(?P<name>\w+)` is not defined on .* in union `(?P<owner>.*\b(Unknown|Any)\b.*)`",
    ),
    (Claim.MISMATCH, "invalid-.*", r"^.*[Ee]xpected `(?P<wanted>.+?)`, found `(?P<given>.+?)`"),
    (
        Claim.MISMATCH,
        "invalid-assignment|invalid-parameter-default",
        r"^.*? of type `(?P<given>.+?)` is not assignable to (attribute `(?P<name>\w+)`)?.*?"
        r"`(?P<wanted>.+?)`",
    ),
    (Claim.MISMATCH, "unsupported-operator", r"^.*`(?P<given>[^`|]+)` and `(?P<wanted>[^`|]+)`"),
    (Claim.DOUBTFUL, "unsupported-operator", "^.* between "),
    (
        Claim.MISMATCH,
        "unsupported-operator|not-(callable|iterable|subscriptable)|invalid-(raise|context-manager)",
        r"^.*? of type `(?P<given>.+?)`",
    ),
    (Claim.MISMATCH, "invalid-await", r"^`(?P<given>.+?)`"),
    (Claim.DOUBTFUL, ".*", ""),
)

_PYRIGHT: _Table = (
    (Claim.UNDEFINED_NAME, "reportUn(defined|bound)Variable", r'"(?P<name>\w+)"'),
    (Claim.MISSING_IMPORT, "reportMissingImports", r'"(?P<name>.+?)"'),
    (Claim.CERTAIN, "reportAttributeAccessIssue", "unknown import symbol|attribute of module"),
    (
        Claim.CERTAIN,
        "reportCallIssue",
        r"^(Arguments? missing|No parameter named|Expected \d+ .*positional|Parameter .* already)",
    ),
    (Claim.NO_OVERLOAD, "reportCallIssue", "^No overloads for "),
    (Claim.CERTAIN, "reportGeneralTypeIssues", "is not a defined key|is an undefined item"),
    (
        Claim.MISSING_MEMBER,
        "reportAttributeAccessIssue",
        r'attribute "(?P<name>\w+)" for class "(?P<owner>.+?)"\s+Attribute "\w+" is unknown',
    ),
    (
        Claim.MISMATCH,
        "report(Argument|Assignment|Return)Type|reportAttributeAccessIssue",
        r'[Tt]ype "(?P<given>.+?)" (cannot be assigned|is not assignable) to '
        r'((parameter|attribute) "(?P<name>\w+)")?.*?'
        r'type "(?P<wanted>.+?)"',
    ),
    (Claim.MISMATCH, "reportOperatorIssue", r'for types "(?P<given>.+?)" and "(?P<wanted>.+?)"'),
    (Claim.MISMATCH, "report(Call|Index|Operator)Issue", r'(of|on|for) type "(?P<given>.+?)"'),
    (Claim.MISMATCH, "reportGeneralTypeIssues", r'^"(?P<given>.+?)" is not (iterable|awaitable)'),
    (Claim.DOUBTFUL, ".+", ""),
)

_IMPORTS: _Table = (
    (Claim.MISSING_IMPORT, "2307|2732|2792|2882", r"'(?P<name>[^']+)'"),
    # Implicit `any`, untyped JSX, and the globals and modules of Node.js and test runners.
    (Claim.MISSING_TYPES, "7006|7016|7026|7031|18046|2503|2875|258[0-4]|259[1-3]|286[78]", ""),
)
_UNDEFINED: _Table = ((Claim.UNDEFINED_NAME, "2304|2552|2570|18004", r"'(?P<name>[^']+)'"),)

_TYPESCRIPT: _Table = (*_IMPORTS, *_UNDEFINED)

# No tsconfig says how strict to be, or which library and JSX the code is written for.
_LOOSE_TYPESCRIPT: _Table = (
    *_TYPESCRIPT,
    (Claim.DOUBTFUL, r"7\d{3}|1804[7-9]|253[1-3]|2454|2564|2550|2686|17004", ""),
)

_JAVASCRIPT: _Table = (
    *_IMPORTS,
    *_UNDEFINED,
    # A missing export, a missing `this.`, and what throws wherever it runs.
    (Claim.CERTAIN, "2305|2459|246[01]|261[34]|2724|266[23]|1308|2448|2451|2588|17009", ""),
    (
        Claim.MISSING_MEMBER,
        "2339|2551|2568|2576",
        r"^Property '(?P<name>[^']+)' (does|may) not exist on type '(?P<owner>.+?)'\.",
    ),
    (Claim.DOUBTFUL, ".*", ""),
)
