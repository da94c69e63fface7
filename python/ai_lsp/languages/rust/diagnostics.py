"""What rust-analyzer's and rustc's diagnostics mean. Each rule has a fixture on a real one."""

import re
from dataclasses import replace

from ai_lsp.domain.findings import Awaits, Finding, Kind
from ai_lsp.lsp.classification import Rule, classify

# Our code for a syntax error in a file that no crate includes, which rustc never sees.
UNLINKED_SYNTAX = "unlinked-syntax-error"

_NAME = r"`(?P<name>\w+)`"

# rust-analyzer borrows rustc's codes, but seldom quotes the name at fault.
KINDS = (
    Rule(f"syntax-error|{UNLINKED_SYNTAX}", "", Kind.SYNTAX),
    Rule("", "^(expected|unexpected|unterminated)|(unclosed|closing) delimiter", Kind.SYNTAX),
    Rule("E0425|E0412|E0433|unresolved-macro-call", "", Kind.UNDEFINED_NAME),
    Rule("E0432|E0583", "", Kind.MISSING_MEMBER),
    Rule("E0599|E0609|E0559", f"{_NAME} .*`(?P<owner>[^`]+)`|^", Kind.MISSING_MEMBER),
    Rule("E0061|E0107|E0560", "", Kind.BAD_ARGUMENT),
    Rule("E0308", r"expected `?(?P<wanted>.+?)`?, found `?(?P<given>[^`]+)|$", Kind.MISMATCH),
    Rule("unused_.*|dead_code", "", Kind.UNUSED),
    Rule("E0004|E0046|E0063", "", Kind.INCOMPLETE),
)
AWAITS = (
    Rule(f"syntax-error|{UNLINKED_SYNTAX}", "^expected", awaits=Awaits.LINES),
    # A block's value, or the semicolon that drops it, is yet to come.
    Rule("E0308", r"found \(\)$|^expected \(\)", awaits=Awaits.LINES),
    Rule("E0004|E0046|E0774", awaits=Awaits.LINES),
    Rule("E0063|E0107", awaits=Awaits.REST_OF_BRACKET),
)


def classified(finding: Finding) -> Finding:
    finding = replace(finding, message=finding.message.removeprefix("Syntax Error: "))
    finding = classify(finding, KINDS, AWAITS)
    if finding.is_unknown_name and not finding.name:
        *_, name = "", *re.findall(r"\w+", finding.place.text)
        message = (
            finding.message
            if name in finding.message.split("`")
            else f"{finding.message}: `{name}`"
        )
        return replace(finding, name=name, message=message)
    return finding
