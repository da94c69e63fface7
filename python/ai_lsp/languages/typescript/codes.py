"""What TypeScript's diagnostic codes mean, where its replies do not say."""

import re
from pathlib import Path

from ai_lsp.lsp.connection import Json

# All that its scanner and parser report, and TypeScript's own syntax in a JavaScript file. The
# range from 1000 will not do: it also holds errors such as a missing default export.
SYNTAX = frozenset(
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
_MISSING_TYPES = frozenset({2580, 2581, 2582, 2591, 2592, 2593, 2867, 2868, 2875, 2882})
_NODE_GLOBALS = re.compile(r"'(__dirname|__filename|global|exports|(set|clear)Immediate)'")
_TEST_GLOBALS = re.compile(r"'(expect|jest|vi|cy|Cypress|context|(before|after)(Each|All)?)'")
_TEST_FILE = re.compile(r"[._/-](tests?|specs?|cy)[._/-]")
_UNKNOWN_NAME = (2304, 2552)


def applies_to_loose_code(diagnostic: Json, path: Path) -> bool:
    """Whether it counts in a file that no tsconfig has put under checking."""
    code = diagnostic.get("code")
    if code not in _UNKNOWN_NAME:
        return code not in _STRICTNESS and code not in _MISSING_TYPES
    name = diagnostic["message"].partition(". ")[0]
    is_test = _TEST_FILE.search("/" + "/".join(path.parts[-3:]))
    return not (_NODE_GLOBALS.search(name) or (is_test and _TEST_GLOBALS.search(name)))
