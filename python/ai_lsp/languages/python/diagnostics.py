"""What ty's, Pyright's and mypy's diagnostics mean. Each rule has a fixture on a pinned checker."""

from functools import partial

from ai_lsp.domain.findings import Awaits, Confidence, Kind
from ai_lsp.lsp.classification import Rule

_certain = partial(Rule, confidence=Confidence.CERTAIN)
_likely = partial(Rule, confidence=Confidence.NEEDS_EVIDENCE)
_doubtful = partial(Rule, confidence=Confidence.DOUBTFUL)

_TY_KINDS = (
    _certain("invalid-syntax", "", Kind.SYNTAX),
    _likely("unresolved-reference", r"`(?P<name>\w+)`", Kind.UNDEFINED_NAME),
    _likely("import-not-found|unresolved-import", r"`(?P<name>.+?)`", Kind.MISSING_IMPORT),
    # A mixin calls on the class that will follow it.
    _doubtful(".*", r"(to|of) `object\.__init__`", Kind.BAD_ARGUMENT),
    _certain(
        "missing-module-member|missing-attribute",
        r"^Module `(?P<owner>.+?)` has no \w+ `(?P<name>\w+)`",
        Kind.MISSING_MEMBER,
    ),
    _certain(
        "missing-union-attribute",
        r"`(?P<name>\w+)` is not defined .* in union `<module '(?P<owner>\S+)'>( \| Unknown)?`",
        Kind.MISSING_MEMBER,
    ),
    _certain("unknown-argument", r"(`(?P<name>\w+)`)|$", Kind.BAD_ARGUMENT),
    _certain(
        "missing-argument|too-many-positional-arguments|parameter-already-assigned"
        "|positional-only-parameter-as-kwarg",
        "",
        Kind.BAD_ARGUMENT,
    ),
    _certain("invalid-implicit-return.*", "always implicitly returns", Kind.INCOMPLETE),
    _likely("no-matching-overload", "", Kind.BAD_ARGUMENT),
    _certain(
        "missing-module-member|invalid-syntax.+|.*typed-dict.*-key|invalid-dataclass-field-order"
    ),
    _likely(
        "missing-attribute",
        r"^(Object of type|Class) `(?P<owner>.+?)` has no attribute `(?P<name>\w+)`",
        Kind.MISSING_MEMBER,
    ),
    _likely("missing-attribute", r"`(?P<name>\w+)` on type `(?P<owner>.+?)`", Kind.MISSING_MEMBER),
    _likely(
        "missing-union-attribute",
        r"`(?P<name>\w+)` is not defined on .* in union `(?P<owner>.*\b(Unknown|Any)\b.*)`",
        Kind.MISSING_MEMBER,
    ),
    _likely(
        "invalid-.*", r"^.*[Ee]xpected `(?P<wanted>.+?)`, found `(?P<given>.+?)`", Kind.MISMATCH
    ),
    _likely(
        "invalid-assignment|invalid-parameter-default",
        r"^.*? of type `(?P<given>.+?)` is not assignable to (attribute `(?P<name>\w+)`)?.*?"
        r"`(?P<wanted>.+?)`",
        Kind.MISMATCH,
    ),
    _likely(
        "unsupported-operator", r"^.*`(?P<given>[^`|]+)` and `(?P<wanted>[^`|]+)`", Kind.MISMATCH
    ),
    _doubtful("unsupported-operator", "^.* between ", Kind.MISMATCH),
    _likely(
        "unsupported-operator|not-(callable|iterable|subscriptable)|invalid-(raise|context-manager)",
        r"^.*? of type `(?P<given>.+?)`",
        Kind.MISMATCH,
    ),
    _likely("invalid-await", r"^`(?P<given>.+?)`", Kind.MISMATCH),
    _doubtful(".*"),
)
_TY_AWAITS = (
    Rule("invalid-implicit-return.*|missing-overload-implementation", awaits=Awaits.LINES),
    Rule(
        "invalid-syntax",
        "^Expected (an indented block|`except` or `finally`|`case` block)",
        awaits=Awaits.LINES,
    ),
    Rule("invalid-syntax", "^Expected `:`, found newline", awaits=Awaits.COLON),
    Rule(
        "missing-argument|missing-typed-dict-key|no-matching-overload",
        awaits=Awaits.REST_OF_BRACKET,
    ),
)
TY = (_TY_KINDS, _TY_AWAITS)

_PYRIGHT_KINDS = (
    _certain("", "", Kind.SYNTAX),
    _likely("reportUn(defined|bound)Variable", r'"(?P<name>\w+)"', Kind.UNDEFINED_NAME),
    _likely("reportMissingImports", r'"(?P<name>.+?)"', Kind.MISSING_IMPORT),
    _certain(
        "reportAttributeAccessIssue",
        r'^"(?P<name>\w+)" is (unknown import symbol|not a known attribute of module)',
        Kind.MISSING_MEMBER,
    ),
    _certain("reportCallIssue", r'^No parameter named "(?P<name>\w+)"', Kind.BAD_ARGUMENT),
    _certain(
        "reportCallIssue",
        r"^(Arguments? missing|Expected \d+ .*positional|Parameter .* already)",
        Kind.BAD_ARGUMENT,
    ),
    _likely("reportCallIssue", "^No overloads for ", Kind.BAD_ARGUMENT),
    _certain("reportGeneralTypeIssues", "is not a defined key|is an undefined item"),
    _likely(
        "reportAttributeAccessIssue",
        r'attribute "(?P<name>\w+)" for class "(?P<owner>.+?)"\s+Attribute "\w+" is unknown',
        Kind.MISSING_MEMBER,
    ),
    _likely(
        "report(Argument|Assignment|Return)Type|reportAttributeAccessIssue",
        r'[Tt]ype "(?P<given>.+?)" (cannot be assigned|is not assignable) to '
        r'((parameter|attribute) "(?P<name>\w+)")?.*?type "(?P<wanted>.+?)"',
        Kind.MISMATCH,
    ),
    _likely(
        "reportOperatorIssue", r'for types "(?P<given>.+?)" and "(?P<wanted>.+?)"', Kind.MISMATCH
    ),
    _likely(
        "report(Call|Index|Operator)Issue", r'(of|on|for) type "(?P<given>.+?)"', Kind.MISMATCH
    ),
    _likely(
        "reportGeneralTypeIssues", r'^"(?P<given>.+?)" is not (iterable|awaitable)', Kind.MISMATCH
    ),
    _doubtful("reportUnused.*", "", Kind.UNUSED),
    _doubtful(".+"),
)
_PYRIGHT_AWAITS = (
    Rule("reportReturnType", "must return value on all code paths", awaits=Awaits.LINES),
    Rule(
        "reportUnused.*|reportNoOverloadImplementation|reportInconsistentOverload",
        awaits=Awaits.LINES,
    ),
    Rule("", "^(Expected indented block|Unindent not expected)", awaits=Awaits.LINES),
    Rule("", "^Try statement must have", awaits=Awaits.CLAUSE),
    Rule("", '^Expected ":"', awaits=Awaits.COLON),
    Rule("reportCallIssue", "missing|more positional|No overloads", awaits=Awaits.REST_OF_BRACKET),
    Rule(".*", "is required", awaits=Awaits.REST_OF_BRACKET),
)
PYRIGHT = (_PYRIGHT_KINDS, _PYRIGHT_AWAITS)

_MYPY_KINDS = (
    Rule("name-defined", r'"(?P<name>[\w.]+)"', Kind.UNDEFINED_NAME),
    Rule("import(-not-found|-untyped)?", r'"(?P<name>[\w.]+)"', Kind.MISSING_IMPORT),
    Rule("attr-defined", r'"(?P<owner>.+?)" has no attribute "(?P<name>\w+)"', Kind.MISSING_MEMBER),
    Rule("call-arg", r'(keyword argument "(?P<name>\w+)")|$', Kind.BAD_ARGUMENT),
    Rule("no-any-.*|misc|untyped-decorator", r"\bAny\b|^Untyped decorator", Kind.MISSING_TYPES),
)
MYPY = (_MYPY_KINDS,)
