"""Credentials that no plain assignment gives away: by their randomness, or by a word nearby.

A random string tells a model nothing, so hiding a harmless one costs next to nothing.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_RUN = re.compile(r"(?<![\w+/-])[\w+/-]{20,}", re.ASCII)
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# Random letters and digits change their kind about every second character; names seldom do.
_LONGEST_MEAN_SYLLABLE = 2.6
_FEWEST_SYLLABLES = 9

_NAME = r"(?:pass(?:word|wd|phrase)|secret|(?:api|access|private)[_-]?key|(?<![a-z])token)"
_CLUE = re.compile(rf"{_NAME}|credentials?|auth\s*[=(:]|\blogin\(|identified by", re.IGNORECASE)
# The rest of the line, and further lines for as long as each asks for the next.
_STATEMENT = re.compile(
    r"""(?:[^\n]{0,200}(?:[=(\[\\+]\r?\n|\n(?=\s*"?value"?\s*[:=]))){0,2}[^\n]{0,300}"""
    r"""(?:(?<=["'],)\n[ \t]*["'][^\n]{0,300}){0,5}"""
)
_QUOTED = re.compile(r"""["'`]([^\s"'`\\(){}\[\]<>,;=]{7,200})(?=\\?["'`])""")
# A field, an algorithm, a header, a file or a date.
_LABEL = re.compile(rf"(?i:{_NAME})\d?$|^[a-z\d]+([_.][a-z\d]+)+$|^[./~-]|[/:]|^\d{{4}}-\d\d")

_VALUE = r"""([^\s"'`<>$\\{(%-][^\s"'`<>\\]{3,200})"""
# In each of these, the first group is the credential.
_UNQUOTED = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"<[\w:-]{{0,40}}{_NAME}>\s*{_VALUE}\s*</",
        rf"--[\w-]{{0,40}}{_NAME} (?=\S{{0,200}}\d){_VALUE}",
        rf"""\bcurl [^\n]{{0,300}}?(?:-u|--user) ["']?[^\s:]{{1,100}}:{_VALUE}""",
        rf"^ENV \w{{0,80}}{_NAME} +{_VALUE}",
        rf"(?:\blogin \S{{1,100}}\s+password|{_NAME} is:?) (?=\S{{0,200}}\d){_VALUE}",
        rf"""{_NAME}["']?\s+value: +["']?{_VALUE}""",
        rf"""{_NAME}(?:: [>|]-?| = "{{3}}| = '{{3}})\r?\n[ \t]*{_VALUE}\r?$""",
        r"\b(?:sessionid|session|sid)=((?=[\w%.-]{0,200}\d)[\w%.-]{20,})",
    )
]


def hinted_credentials(text: str) -> Iterator[Span]:
    yield from (run.span() for run in _RUN.finditer(text) if _is_generated(run[0]))
    for pattern in _UNQUOTED:
        yield from (found.span(1) for found in pattern.finditer(text))
    for clue in _CLUE.finditer(text):
        statement = _STATEMENT.match(text, clue.end())
        assert statement
        for quoted in _QUOTED.finditer(text, *statement.span()):
            if mixes_letters_and_digits(quoted[1]) and not _LABEL.search(quoted[1]):
                yield quoted.span(1)


def mixes_letters_and_digits(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value)) and " " not in value


def _is_generated(run: str) -> bool:
    """Hexadecimal digests have one case only, and stay."""
    if run in (run.lower(), run.upper()) or not mixes_letters_and_digits(run):
        return False
    syllables = _SYLLABLE.findall(run)
    is_choppy = sum(map(len, syllables)) < _LONGEST_MEAN_SYLLABLE * len(syllables)
    return is_choppy and len(syllables) >= _FEWEST_SYLLABLES and run.count("_") <= len(run) // 12
