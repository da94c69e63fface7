"""Finds credentials inside ordinary text. None that is found spans a line break.

A shape that only keys have is enough. Otherwise both the name and the value must look the part,
so that `token = lexer.next()` and `PASSWORD = "password"` stay as they are.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_SHAPES = {
    "OpenAI, Anthropic, DeepSeek, OpenRouter": r"sk-(?!ecdsa|ssh)(?=[\w-]*[\dA-Z])[\w-]{16,}",
    "Stripe": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}",
    "AWS": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "Google": r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",
    "GitHub": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    "GitLab": r"gl(?:pat|rt|dt)-[\w-]{20,}",
    "Slack": r"(?:xox[abeprs]|xapp)-[\w-]{10,}",
    "Hugging Face, npm, Groq, xAI, Replicate": r"(?:hf_|npm_|gsk_|xai-|r8_)[A-Za-z0-9]{30,}",
    "PyPI": r"pypi-AgE[\w-]{30,}",
    "SendGrid": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "DigitalOcean, Shopify": r"(?:do[por]_v1|shp(?:at|ss|ca))_[a-fA-F0-9]{32,}",
    "Mailgun": r"key-[a-f0-9]{32}\b",
    "Vault": r"hv[sb]\.[\w-]{24,}",
    "age": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "JSON Web Token": r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",
}
# In each of these, the first group is the credential.
_SURE = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?:(?<![A-Za-z0-9-])|(?<=\\[nt]))({'|'.join(_SHAPES.values())})",
        r"hooks\.slack\.com/services/([\w/]{20,})",
        r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})",
        r"://((?=[\w-]{0,200}\d)[\w-]{20,200})@",
        r"\b(?:[Bb]earer|Basic|Token) ((?=[\w+/.~-]*[\d=])[\w+/.~-]{12,}=*)",
        # A line from the middle of a PEM block, as a search or an excerpt shows it.
        r"(?m)^(?:\S{0,200}[:\t] ?|[ \t\"']*+)"
        r"((?=\S{0,63}[a-z])(?=\S{0,63}[A-Z])(?=\S{0,63}\d)[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?)"
        r"(?:\\n)?[\"', +]*\r?$",
    )
]
_URL_PASSWORD = re.compile(r"://[^\s:/@\"'`]{0,200}:(?!\d+/)([^\s\"'`]{1,200})@[\w\[{$]")
_PEM_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
    r"((?:(?!-----(?:END|BEGIN)).){0,14000})(-----END)?",
    re.DOTALL,
)
_PEM_PART = re.compile(r"\\[rn]|([A-Za-z0-9+/=]{4,})")
_PEM_LINE = 32

_SECRET_NAME = re.compile(
    r"(pass(word|wd|phrase)|(^|_)(pass|pwd|pw)|secret(_?key_?base)?"
    r"|(api|access|secret|private|signing|encryption|account|master|license)_?key"
    r"|(api|access|auth|refresh|bearer|session|bot|github|gitlab|slack)_?token)$"
)
_DOUBTFUL_NAME = r"key|token|auth|authorization|credentials?|pwd|pass|sig|(?<![a-z])pw"
_NAME_ENDING = rf"(?i:pass(?:word|wd|phrase)|secret|key_?base|{_DOUBTFUL_NAME})(?:_?\d\d?)?\b"
_NAME = re.compile(_NAME_ENDING)
# After a name: an annotation and a sign, or a comma as in `getenv("KEY", "default")`.
_SIGN = r"""(?:["']?\]?(?:\s*:\s*[\w.&\[\]| ]{1,40}?| string)?\s*(?::=|=>|[!=]==?|[:=])|["'],)"""
_LITERAL = re.compile(
    rf"""(?:{_SIGN}|\s*(?:\|\||\?\?))\s*(?:(?:Secret\w*|byte|from)\(\s*)?"""
    r"""(?:[bBrRuU]|f(?![^\n]{0,200}\{))?("{3}|'{3}|["'`])"""
    r"""((?:\\.|(?!\1)[^\\\r\n]){1,4000})"""
)
_BARE = re.compile(r"""(=|:[ \t]+|[ \t]+=[ \t]*)([^\s"'`;&<>]{1,4000})""")
_REFERENCE = re.compile(
    r"\$\{[\w{]|^\{\{|\{\{.*\}\}|%\(\w+\)|^\D*%s\D*$|^\$(\(|[A-Z_][A-Z_\d]*\b|[A-Za-z_]+\b|\d$)"
    r"|^\{.*\}$|^<.*>$|^%\w+%$|^\{\w|^[*xX.]+$|^:\w+$"
)
_EXPRESSION = re.compile(r"[(\[{]|^[\w.?!*-]+[,)\]}:]+$|^[A-Za-z_]\w*([?!]?\.[A-Za-z_]\w*)+$")
# A variable's name, a path or an address (which an AWS secret may resemble), or a sentence.
_NO_SECRET = re.compile(
    r"([A-Z]+_)+(KEY|TOKEN|SECRET|PASS[A-Z]*)|(\.{0,2}/|~/|https?://)(?![A-Za-z\d/]{39}$)[\w./-]*"
    r"|(?=.*(?i:pass|key|secret|token|[.:?] ?$))[A-Z][a-z]*( \S+)+ ?"
)
_PLAIN_WORD = re.compile(r"(?!undefined|bytearray|required|optional)[a-z]{8,}|\d{6,}")
_SHORTEST, _SHORTEST_DOUBTFUL, _SHORTEST_TOKEN = 4, 12, 16

_RUN = re.compile(r"(?<![\w+/-])[\w+/-]{20,}", re.ASCII)
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# Random letters and digits change their kind about every second character; names seldom do.
_LONGEST_MEAN_SYLLABLE = 2.6
_FEWEST_SYLLABLES = 9

_CLUE_NAME = r"(?:pass(?:word|wd|phrase)|secret|(?:api|access|private)[_-]?key|(?<![a-z])token)"
_CLUE = re.compile(
    rf"{_CLUE_NAME}|credentials?|auth\s*[=(:]|\blogin\(|identified by", re.IGNORECASE
)
# The rest of the line, and further lines for as long as each asks for the next.
_STATEMENT = re.compile(
    r"""(?:[^\n]{0,200}(?:[=(\[\\+]\r?\n|\n(?=\s*"?value"?\s*[:=]))){0,2}[^\n]{0,300}"""
    r"""(?:(?<=["'],)\n[ \t]*["'][^\n]{0,300}){0,5}"""
)
_QUOTED = re.compile(r"""["'`]([^\s"'`\\(){}\[\]<>,;=]{7,200})(?=\\?["'`])""")
# A field, an algorithm, a header, a file or a date.
_LABEL = re.compile(rf"(?i:{_CLUE_NAME})\d?$|^[a-z\d]+([_.][a-z\d]+)+$|^[./~-]|[/:]|^\d{{4}}-\d\d")

_VALUE = r"""([^\s"'`<>$\\{(%-][^\s"'`<>\\]{3,200})"""
# In each of these, the first group is the credential.
_UNQUOTED = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"<[\w:-]{{0,40}}{_CLUE_NAME}>\s*{_VALUE}\s*</",
        rf"--[\w-]{{0,40}}{_CLUE_NAME} (?=\S{{0,200}}\d){_VALUE}",
        rf"""\bcurl [^\n]{{0,300}}?(?:-u|--user) ["']?[^\s:]{{1,100}}:{_VALUE}""",
        rf"^ENV \w{{0,80}}{_CLUE_NAME} +{_VALUE}",
        rf"(?:\blogin \S{{1,100}}\s+password|{_CLUE_NAME} is:?) (?=\S{{0,200}}\d){_VALUE}",
        rf"""{_CLUE_NAME}["']?\s+value: +["']?{_VALUE}""",
        rf"""{_CLUE_NAME}(?:: [>|]-?| = "{{3}}| = '{{3}})\r?\n[ \t]*{_VALUE}\r?$""",
        r"\b(?:sessionid|session|sid)=((?=[\w%.-]{0,200}\d)[\w%.-]{20,})",
    )
]


def find_credentials(text: str) -> Iterator[Span]:
    """The spans of the credentials in a text, in no order. They may overlap."""
    yield from _hinted_credentials(text)
    for pattern in _SURE:
        yield from (found.span(1) for found in pattern.finditer(text))
    for found in _URL_PASSWORD.finditer(text):
        if not _REFERENCE.search(found[1]):
            yield found.span(1)
    for block in _PEM_BLOCK.finditer(text):
        yield from _pem_lines(text, block)
    for name in _NAME.finditer(text):
        if span := _assigned(text, name):
            yield span


def _pem_lines(text: str, block: re.Match[str]) -> list[Span]:
    parts = [part for part in _PEM_PART.finditer(text, *block.span(1)) if part[1]]
    lines = [part for part in parts if len(part[1]) >= _PEM_LINE]
    # With no long line, this is code that only mentions the markers.
    is_whole = lines and block[2]
    return [part.span() for part in (parts if is_whole else lines) if not part[1].isdigit()]


def _assigned(text: str, ending: re.Match[str]) -> Span | None:
    lead = text[max(0, ending.start() - 80) : ending.start()].rpartition("\n")[2]
    beginning = re.split(r"[^\w-]", lead)[-1]
    name = (beginning + ending[0]).replace("-", "_").rstrip("_0123456789")
    if (literal := _LITERAL.match(text, ending.end())) and _is_secret(name, literal[2]):
        if not text.startswith(",", ending.end() + 1):
            return literal.span(2)
        # Two strings side by side are a name and its value only in a call.
        is_call = lead.removesuffix(beginning)[:-1].rstrip().endswith("(")
        is_header = "-" in beginning and _mixes_letters_and_digits(literal[2])
        return literal.span(2) if is_call and (name.isupper() or is_header) else None
    bare = _BARE.match(text, ending.end())
    if bare and _is_secret(name, bare[2]) and not _EXPRESSION.search(bare[2]):
        # Without quotes it may be a variable or a type, unless it is written like `NAME=value`.
        is_variable = bare[1] == "=" and name.isupper() and not bare[2].isupper()
        # A variable or a type would be mentioned somewhere else too.
        is_stray = _PLAIN_WORD.fullmatch(bare[2]) and text.count(bare[2]) == 1
        if (
            is_variable
            or is_stray
            or _mixes_letters_and_digits(bare[2])
            or re.search(r"\w[-@#!]\w", bare[2])
        ):
            return bare.span(2)
    return None


def _is_secret(name: str, value: str) -> bool:
    if len(value) < _SHORTEST or _REFERENCE.search(value) or _NO_SECRET.fullmatch(value):
        return False
    words = re.sub(r"(?<=[a-z])(?=Pass$|Pwd$)", "_", name).lower()
    is_token = words.endswith("token") and len(value) >= _SHORTEST_TOKEN and " " not in value
    if _SECRET_NAME.search(words) or name == "TOKEN" or is_token:
        plain_name, plain_value = (re.sub(r"[\W_]", "", each).lower() for each in (name, value))
        is_name_again = plain_value.removeprefix("x") in plain_name
        return not is_name_again and value[0] not in " ,)"
    return len(value) >= _SHORTEST_DOUBTFUL and _mixes_letters_and_digits(value)


def _hinted_credentials(text: str) -> Iterator[Span]:
    """Those that no plain assignment gives away: by their randomness, or by a word nearby.

    A random string tells a model nothing, so hiding a harmless one costs next to nothing.
    """
    yield from (run.span() for run in _RUN.finditer(text) if _is_generated(run[0]))
    for pattern in _UNQUOTED:
        yield from (found.span(1) for found in pattern.finditer(text))
    for clue in _CLUE.finditer(text):
        statement = _STATEMENT.match(text, clue.end())
        assert statement
        for quoted in _QUOTED.finditer(text, *statement.span()):
            if _mixes_letters_and_digits(quoted[1]) and not _LABEL.search(quoted[1]):
                yield quoted.span(1)


def _mixes_letters_and_digits(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value)) and " " not in value


def _is_generated(run: str) -> bool:
    """Whether a run looks random. Hexadecimal digests, which have one case only, do not count."""
    if run in (run.lower(), run.upper()) or not _mixes_letters_and_digits(run):
        return False
    syllables = _SYLLABLE.findall(run)
    is_choppy = sum(map(len, syllables)) < _LONGEST_MEAN_SYLLABLE * len(syllables)
    return is_choppy and len(syllables) >= _FEWEST_SYLLABLES and run.count("_") <= len(run) // 12
