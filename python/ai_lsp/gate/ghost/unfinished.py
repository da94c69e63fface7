"""Errors that only say that more is yet to be written."""

import re

from ai_lsp.domain.findings import Finding


def awaits_more(error: Finding) -> bool:
    """Whether later lines may mend it."""
    return _is_listed(error, _AWAITS_MORE)


def awaits_clause(error: Finding) -> bool:
    """Whether it marks the beginning of a statement whose next clause is yet to come."""
    return error.message.startswith("Try statement must have")


def awaits_colon(error: Finding) -> bool:
    """Whether a Python header lacks the colon that its author types after its last bracket."""
    return error.message.startswith(("Expected `:`, found newline", 'Expected ":"'))


def awaits_rest_of_statement(error: Finding) -> bool:
    """Whether more arguments or members may mend it, if their bracket is still to be passed."""
    return _is_listed(error, _AWAITS_REST)


# For each checker, patterns of a code and a message.
_Table = dict[str, tuple[tuple[str, str], ...]]

_AWAITS_MORE: _Table = {
    "ty": (
        ("invalid-implicit-return.*|missing-overload-implementation", ""),
        ("invalid-syntax", "^Expected (an indented block|`except` or `finally`|`case` block)"),
    ),
    "pyright": (
        ("reportReturnType", "must return value on all code paths"),
        ("reportUnused.*|reportNoOverloadImplementation|reportInconsistentOverload", ""),
        ("", "^(Expected indented block|Try statement must have|Unindent not expected)"),
    ),
    "typescript": (
        # A return, a use, an annotation, an initialiser or a body is yet to come.
        (
            "2355|2366|2378|7030|7029|6133|6138|619[2689]|6205|2564|2377|2369|2371|239[01]|7010|7031",
            "",
        ),
        ("1005", r"^'(:|\{|\}|\)|=>|while)' expected"),
        ("1109|1110|1472", ""),
    ),
}

_AWAITS_REST: _Table = {
    "ty": (("missing-argument|missing-typed-dict-key|no-matching-overload", ""),),
    "pyright": (("reportCallIssue", "missing|more positional|No overloads"), (".*", "is required")),
    "typescript": (
        ("2554|2555|2575|2769|2739|274[01]|2420|2515|265[45]", ""),
        ("2322|2345|2416|1360", r"missing|void|never|'\{\}'|requires \d"),
    ),
}


def _is_listed(error: Finding, table: _Table) -> bool:
    return any(
        re.fullmatch(codes, error.code) and re.search(pattern, error.message)
        for codes, pattern in table.get(error.checker, ())
    )
