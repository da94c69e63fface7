"""What TypeScript's diagnostics mean. Each rule has a fixture on the pinned checker."""

import re
from dataclasses import replace
from pathlib import Path

from ai_lsp.domain.findings import Awaits, Confidence, Finding, Kind, Place
from ai_lsp.languages.registry import language_id, syntax_of
from ai_lsp.lsp.classification import Rule, classify
from ai_lsp.lsp.project import Project
from ai_lsp.syntax.lexing import is_in_comment, open_at_end

# All that its scanner and parser report, and TypeScript's own syntax in a JavaScript file. The
# range from 1000 will not do: it also holds errors such as a missing default export.
_SYNTAX = frozenset(
    {1002, 1003, 1005, 1007, 1010, 1011, 1012, 1034, 1068, 1109, 1110, 1121, 1142, 1144, 1145}
    | {1146, 1160, 1161, 1185, 1198, 1199, 1209, 1260, 1351, 1352, 1353, 1357, 1359, 1381, 1382}
    | {1472, 1477, 1478, 2427, 2457, 2657, 2754, 2809, 2819, 6188, 6189, 17002, 17006, 17007}
    | {17008, 17014, 17015, 17021, 18009, 18016, 18026, 18029, 18030, 8016, 8017, 8037}
    | {*range(1124, 1141), *range(1177, 1182), *range(1385, 1391), *range(1433, 1444)}
    | {*range(1487, 1491), *range(8002, 8014)}
)
# Unused names, unreachable code and the like, which editors show as warnings.
STYLE = frozenset({6133, 6138, 6192, 6196, 7027, 7028, 7029, 7030})

# Errors only under `strict`, which is TypeScript 7's default and which loose code never chose.
_STRICTNESS = frozenset(
    {2454, 2531, 2532, 2533, 2564, 2683, 2721, 2722, 2723, 2790}
    | {*range(7005, 7027), *range(7031, 7035), *range(7051, 7056), *range(18046, 18050)}
)
# Types for Node, a test runner, the JSX runtime or an asset, which loose code does without.
_MISSING_TYPES = frozenset({2580, 2581, 2582, 2591, 2592, 2593, 2867, 2868, 2875})
NODE_GLOBALS = "__dirname|__filename|global|exports|(set|clear)Immediate"
TEST_GLOBALS = "expect|jest|vi|cy|Cypress|context|(before|after)(Each|All)?"
_TEST_FILE = re.compile(r"[._/-](tests?|specs?|cy)[._/-]")

_QUOTED_NAME = r"'(?P<name>[^']+)'"
_UNUSED = "6133|6138|619[2689]|6205"
_MISSING_EXPORT = "2305|2459|2460|261[34]|2724"
_MISSING_PROPERTY = "2339|2551|2568|2576"

KINDS = (
    Rule("|".join(map(str, _SYNTAX)), "", Kind.SYNTAX),
    Rule("2307|2732|2792|2882", _QUOTED_NAME, Kind.MISSING_IMPORT),
    # Implicit `any`, untyped JSX, and the globals and modules of Node.js and test runners.
    Rule("7006|7016|7026|7031|18046|2503|2875|258[0-4]|259[1-3]|286[78]", "", Kind.MISSING_TYPES),
    Rule("2304|2552|2570|18004", _QUOTED_NAME, Kind.UNDEFINED_NAME),
    Rule("1192|2613", r"'\"?(?P<owner>.+?)\"?' has no (?P<name>default)", Kind.MISSING_MEMBER),
    Rule(_MISSING_EXPORT, r"'\"?(?P<owner>.+?)\"?' .*?'(?P<name>[^']+)'", Kind.MISSING_MEMBER),
    Rule(
        _MISSING_PROPERTY,
        r"^Property '(?P<name>[^']+)' (does|may) not exist on type '(?P<owner>.+?)'\.",
        Kind.MISSING_MEMBER,
    ),
    Rule("2353", r"and '(?P<name>[^']+)' does not exist in type '(?P<owner>.+)'"),
    Rule("2554|2555|2575|2769", "", Kind.BAD_ARGUMENT),
    Rule(
        "2322|2345",
        r"[Tt]ype '(?P<given>.+?)' is not assignable to .*?type '(?P<wanted>.+?)'\.",
        Kind.MISMATCH,
    ),
    Rule(_UNUSED, "", Kind.UNUSED),
    Rule("2355|2366|2378|2564|239[01]", "", Kind.INCOMPLETE),
)
AWAITS = (
    # A return, a use, an annotation, an initialiser, a body or an operand is yet to come.
    Rule(
        f"{_UNUSED}|2355|2366|2378|7030|7029|2564|2377|2369|2371|239[01]|7010|7031|1109|1110|1472",
        awaits=Awaits.LINES,
    ),
    Rule("1005", r"^'(:|\{|\}|\)|=>|while)' expected", awaits=Awaits.LINES),
    Rule("2554|2555|2575|2769|2739|274[01]|2420|2515|265[45]", awaits=Awaits.REST_OF_BRACKET),
    Rule(
        "2322|2345|2416|1360",
        r"missing|void|never|'\{\}'|requires \d",
        awaits=Awaits.REST_OF_BRACKET,
    ),
)
# No tsconfig says how strict to be, or which library and JSX the code is written for.
_DOUBTFUL_WITHOUT_CONFIG = re.compile(r"7\d{3}|2550|2686|5097|17004")
# A missing export, a missing `this.`, and what throws wherever it runs.
_CERTAIN_IN_JAVASCRIPT = re.compile(f"{_MISSING_EXPORT}|2461|266[23]|1308|2448|2451|2588|17009")


def classified(finding: Finding, project: Project, text: str) -> Finding | None:
    """The finding with its kind, or None if it is about a choice that loose code never made."""
    finding = classify(finding, KINDS, AWAITS)
    if finding.code == "2882" and not project.is_type_checked and not is_own_code(finding.message):
        return None
    if not project.is_type_checked and not _applies_to_loose_code(finding, text):
        return None
    return replace(finding, confidence=_confidence(finding, project))


def is_own_code(message: str) -> bool:
    """Whether an import for side effects alone names a script, and not an asset or a package."""
    return bool(re.search(r"'\.\.?/([^']*/)?[^'/.?]+(\.[cm]?[jt]sx?)?'", message))


def is_javascript(path: Path) -> bool:
    return language_id(path).startswith("javascript")


def _confidence(finding: Finding, project: Project) -> Confidence:
    if finding.kind in (Kind.MISSING_IMPORT, Kind.MISSING_TYPES, Kind.UNDEFINED_NAME):
        return Confidence.NEEDS_EVIDENCE
    if finding.is_syntax or project.is_type_checked:
        return Confidence.CERTAIN
    if not is_javascript(finding.place.path) and not project.is_left_out:
        is_doubtful = _DOUBTFUL_WITHOUT_CONFIG.fullmatch(finding.code)
        return Confidence.DOUBTFUL if is_doubtful else Confidence.CERTAIN
    if _CERTAIN_IN_JAVASCRIPT.fullmatch(finding.code):
        return Confidence.CERTAIN
    is_property = finding.kind is Kind.MISSING_MEMBER and re.fullmatch(
        _MISSING_PROPERTY, finding.code
    )
    return Confidence.NEEDS_EVIDENCE if is_property else Confidence.DOUBTFUL


def _applies_to_loose_code(finding: Finding, text: str) -> bool:
    if not finding.is_syntax and _is_in_unchecked_jsdoc(finding.place, text):
        return False
    if finding.kind is not Kind.UNDEFINED_NAME:
        return not finding.code.isdigit() or int(finding.code) not in _STRICTNESS | _MISSING_TYPES
    if re.fullmatch(NODE_GLOBALS, finding.name):
        return False
    is_test = _TEST_FILE.search("/" + "/".join(finding.place.path.parts[-3:]))
    return not (is_test and re.fullmatch(TEST_GLOBALS, finding.name))


def _is_in_unchecked_jsdoc(place: Place, text: str) -> bool:
    """Nobody has ever checked the types in such a comment, and none of them runs."""
    if not is_javascript(place.path) or "@ts-check" in text:
        return False
    stack = open_at_end(text, syntax_of(place.path).lexicon, place.start)
    return is_in_comment(stack) and text.startswith("/**", stack[-1].offset)
