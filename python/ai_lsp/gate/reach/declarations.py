"""Which names a top-level statement declares, and which members of a class stand alone."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ai_lsp.gate.reach.links import EVERYTHING
from ai_lsp.syntax.tree import field_text, text_of

# What a file declares for the whole project, with no import needed.
GLOBALS = "<globals>"

_WORD = re.compile(r"[\w$]+")
_GLOBAL = re.compile(
    r"global(?<!\wglobal)(?<![\w#] global) +(\w+(?: *,[\s\\]*\w+)*) *(?:$|[#;\r])", re.M
)


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


def global_names(code: str) -> frozenset[str]:
    """What Python's `global` statements name."""
    return words_in(" ".join(_GLOBAL.findall(code)))


def methods_of(statement: Node) -> Iterator[tuple[str, Node, Node | None]]:
    """Each method of a class: its name, all of it, and its body."""
    inner = _unwrapped(statement)
    if inner.type in _CLASSES and (body := inner.child_by_field_name("body")):
        for member in body.named_children:
            if (method := _unwrapped(member)).type in _METHODS:
                name = field_text(method, "name").removeprefix("#")
                yield name, member, method.child_by_field_name("body")


def annotated_fields(statement: Node) -> Iterator[str]:
    """The fields whose types a class's body spells out."""
    body = _unwrapped(statement).child_by_field_name("body")
    for member in body.named_children if body else ():
        field = member.named_children[0] if member.type == "expression_statement" else member
        if (annotation := field_text(field, "type")) and not annotation.endswith("Final"):
            yield field_text(field, "left") or field_text(field, "name")


def is_implicit(name: str, method: Node, owner: Node) -> bool:
    """Whether code can depend on the method without naming it."""
    decorators = text_of(method).partition("def ")[0] if method.type.startswith("decorated") else ""
    is_demanded = "abstract" in decorators or "Protocol" in field_text(
        _unwrapped(owner), "superclasses"
    )
    return is_demanded or bool(_IMPLICIT.fullmatch(name)) or not _WORD.fullmatch(name)


_CLASSES = ("class_definition", "class_declaration", "abstract_class_declaration")
_METHODS = ("function_definition", "method_definition", "method_signature")
_IMPLICIT = re.compile(r"__\w+__|constructor|then|next|render")


def _unwrapped(node: Node) -> Node:
    return node.child_by_field_name("definition") or node.child_by_field_name("declaration") or node


def python_names(node: Node) -> Iterator[str]:
    match node.type:
        case "function_definition" | "class_definition":
            yield field_text(node, "name")
            yield from global_names(text_of(node))
        case "assignment" | "augmented_assignment" | "type_alias_statement" | "for_statement":
            yield from words_in(field_text(node, "left"))
            for part in filter(None, map(node.child_by_field_name, ("right", "body"))):
                yield from python_names(part)
        case "named_expression" | "as_pattern_target" | "delete_statement":
            yield from words_in(field_text(node, "name") or text_of(node))
        case "call" if text_of(node).startswith("__all__."):
            yield "__all__"
        case "ERROR":
            yield EVERYTHING
        case kind if _PYTHON_HOLDER.fullmatch(kind):
            for child in node.named_children:
                yield from python_names(child)


_PYTHON_HOLDER = re.compile(
    r".*_(statement|clause)|decorated_definition|block|with_item|as_pattern"
)
_COMMON_JS = re.compile(r"\b(module\.exports|exports\b)")


_VARIANCE = re.compile(
    r"([<,]\s*)((?:in out|in|out) )(?=[\w$]+(?:\s*[,>]| = | extends |\s*$))", re.M
)
_NEXT_SIGNATURE = re.compile(r"(\n *) (?=<[\w\s])")
_ENDS_TYPE = re.compile(r"([\w\])}]|(?<!=)>)\r?\Z")


def as_parsable(text: str) -> str:
    """The grammar knows no `<in T>`, nor a call signature after a line with no semicolon.

    Every offset stays as it is.
    """

    def separated(found: re.Match[str]) -> str:
        follows_type = _ENDS_TYPE.search(text, max(0, found.start() - 3), found.start())
        return found[1] + (";" if follows_type else " ")

    text = _VARIANCE.sub(lambda found: found[1] + " " * len(found[2]), text)
    return _NEXT_SIGNATURE.sub(separated, text)


def is_misread(statement: Node, root: Node) -> bool:
    """Where the grammar stumbles, it may swallow later exports, or leave a piece of one behind."""
    if statement.has_error and "\nexport " in text_of(statement):
        return True
    return root.has_error and not statement.type.endswith(("port_statement", "_declaration"))


def script_names(node: Node) -> Iterator[str]:
    match node.type:
        case "export_statement":
            yield from _exported_names(node)
        case "lexical_declaration" | "variable_declaration":
            for declarator in node.named_children:
                yield from words_in(field_text(declarator, "name"))
        case "ambient_declaration" if re.match(r"declare\s+(global|module)\b", text_of(node)):
            yield GLOBALS
        case "ambient_declaration" | "internal_module" if not field_text(node, "name"):
            yield from (name for child in node.named_children for name in script_names(child))
        case "comment" | "ERROR":
            yield EVERYTHING
        case "import_statement":
            pass
        case _ if name := field_text(node, "name"):
            yield name.partition(".")[0]
        case _:
            # `Shop.prototype.pay = ...` and `namespace Shop` add to what they name first.
            text = text_of(node)
            yield from [EVERYTHING] if _COMMON_JS.search(text) else _WORD.findall(text[:200])[:2]


def _exported_names(node: Node) -> Iterator[str]:
    kinds = {child.type: child for child in node.children}
    if "default" in kinds:
        yield "default"
    if "=" in kinds or "namespace" in kinds:
        yield EVERYTHING
    if declaration := node.child_by_field_name("declaration"):
        yield from script_names(declaration)
    elif "export_clause" in kinds and not node.child_by_field_name("source"):
        for item in kinds["export_clause"].named_children:
            yield field_text(item, "alias") or field_text(item, "name")
