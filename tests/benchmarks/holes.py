"""Cuts holes into real files, as they would look while their author was still writing them."""

import ast
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.positions import Lines, with_lf
from ai_lsp.languages.registry import language_id, syntax_for
from ai_lsp.syntax.lexing import Kind, closers, open_at_end, steps
from ai_lsp.system.files import read_text


class Situation(StrEnum):
    FINISHED = "Finished file"
    NEXT_UNWRITTEN = "Next statement unwritten"
    CUT_OFF = "Rest of function unwritten"


class Damage(StrEnum):
    USE = "Misspelt name"
    NAME = "Misspelt name, bare"
    MEMBER = "Misspelt name, after a dot"
    CLOSER = "Doubled closer"


@dataclass(frozen=True)
class Hole:
    """`written` is what the model says. It covers the suffix, which holds auto-closed brackets."""

    context: CompletionContext
    written: str
    truth: str

    @property
    def true_file(self):
        return self.context.before + self.truth + self.context.below


def line_hole(path, situation, random):
    """The rest of a random line of code, or None if the line does not suit the situation.

    A third of the cursors start the line, a third are inside it, and a third are inside it with
    its open brackets and quotes closed by the editor.
    """
    source = _source(path)
    text, line = source.text, random.randrange(len(source.lines))
    content = source.lines.content(line)
    end = source.lines.start(line) + len(content)
    start = end - len(content.lstrip())
    style = random.randrange(3)
    if start == end or content != content.rstrip() or source.is_prose(start):
        return None
    if source.is_markup and source.block_at(start) == "style":
        return None
    cursor = random.randrange(start, end) if style else start
    is_in_markup = source.is_markup and not source.block_at(start)
    below = (_BELOW_MARKUP if is_in_markup else _BELOW)[situation](source, start, end, random)
    if below is None or source.is_comment(cursor):
        return None
    suffix = ""
    if style == 2:
        opened = tuple(each for each in source.open_at(cursor) if each.offset >= start)
        while source.is_markup and any(each.kind in (Kind.TAG, Kind.ELEMENT) for each in opened):
            opened = opened[1:]  # An editor closes an attribute's quotes, but not yet its tag.
        outlasting = {each.offset for each in source.open_at(end)}
        if not opened or any(
            each.offset in outlasting or each.kind in (Kind.TAG, Kind.ELEMENT) for each in opened
        ):
            return None
        suffix = closers(opened)
        if suffix == text[cursor:end]:
            return None
    context = CompletionContext.between(text[:cursor], suffix + below, source.language, path)
    return Hole(context, text[cursor:end], text[cursor:end])


def block_hole(path, random):
    """A whole statement of 2 to 12 lines, in the finished file."""
    source = _source(path)
    blocks = [
        (start, end)
        for start, end in source.statements
        if 1 <= source.text.count("\n", start, end) < 12 and not source.is_prose(start)
    ]
    if not blocks:
        return None
    start, end = random.choice(blocks)
    text = source.text
    context = CompletionContext.between(text[:start], text[end:], source.language, path)
    return Hole(context, text[start:end], text[start:end])


def damaged(hole, damage, random):
    """The hole with one mistake in what the model says, or None if it has no place for one."""
    source, cursor = _source(hole.context.path), hole.context.offset
    places = [
        (start, end)
        for start, end in source.places[damage]
        if cursor < end <= cursor + len(hole.truth)
    ]
    if not places:
        return None
    start, end = random.choice(places)
    at = random.randrange(max(start, cursor), end)
    extra = source.text[at] if damage is Damage.CLOSER else random.choice("aeinrst")
    word = source.text[start : at + 1] + extra + source.text[at + 1 : end]
    if damage is not Damage.CLOSER and re.search(rf"\b{re.escape(word)}\b", source.text):
        return None
    split = at + 1 - cursor
    return replace(hole, written=hole.truth[:split] + extra + hole.truth[split:])


_FUNCTIONS = re.compile(
    r"(function|method)_(definition|declaration|expression|item)|arrow_function|func_literal"
)
_STATEMENT_LISTS = (
    *("module", "program", "block", "statement_block", "class_body"),
    *("source_file", "statement_list", "declaration_list"),
)
# In Go and Rust, what holds a name that is certainly a use.
_COMPILED_USES = re.compile(
    r"(call|binary|unary|reference|index|selector|field|return)_expression|argument(s|_list)"
)
# Where a script's identifier is declared, and not used.
_BINDING_FIELDS = ("name", "pattern", "parameter", "alias", "left")
_BINDING_PARENTS = re.compile(
    r"formal_parameters|.*_pattern|import_clause|namespace_\w+|infer_type"
)
_USING_PARENTS = re.compile(r"generic_type|binary_expression|(augmented_)?assignment_expression")


class _Source:
    def __init__(self, path):
        self.text, self.language = with_lf(read_text(path)), language_id(path)
        self.lines = Lines(self.text)
        self.statements, self.bodies, self._comments = [], [], []
        self.places = {damage: [] for damage in Damage}
        self._offsets = _offsets_by_byte(self.text)
        pending = [syntax_for(self.language).parse(self.text).root]
        while pending:
            node = pending.pop()
            self._note(node)
            pending += reversed(node.children)
        if self.language == "python":
            self._note_python_uses()
        self.is_markup = syntax_for(self.language).lexicon.is_markup
        if self.is_markup:
            self._note_uses_in_markup()
        self.places[Damage.USE] = self.places[Damage.NAME] + self.places[Damage.MEMBER]

    def open_at(self, offset):
        return open_at_end(self.text[:offset], syntax_for(self.language).lexicon)

    def is_comment(self, offset):
        return any(start <= offset < end for start, end in self._comments)

    def is_prose(self, offset):
        """In a comment, a docstring or another string of several lines."""
        stack = self.open_at(offset)
        in_string = stack and stack[-1].kind is Kind.STRING
        return in_string or self.is_comment(offset) or re.match('r?"""', self.text[offset:])

    def block_at(self, offset):
        """Of a component: `script`, `style`, or empty in its markup."""
        outermost = next((each.closer for each in self.open_at(offset)), "")
        return outermost[2:-1] if outermost in ("</script>", "</style>") else ""

    def _note_uses_in_markup(self):
        """The names that the script declares, where the markup's code uses them."""
        declared = set(re.findall(r"\b(?:const|let|function) (\w+)", self.text))
        for word in re.finditer(r"(?<![\w.$-])(?<!as )\w+\b(?![:=-]| =[^=]|\) =>)", self.text):
            stack = self.open_at(word.start()) if word[0] in declared else ()
            if stack and stack[-1].kind is Kind.BRACKET and not self.block_at(word.start()):
                self.places[Damage.NAME].append(word.span())

    def _note(self, node):
        span = self._offsets[node.start_byte], self._offsets[node.end_byte]
        if node.type in ("comment", "line_comment", "block_comment"):
            self._comments.append(span)
        elif node.type in (")", "]", "}") and node.parent.type not in _TEXT_HOLDERS:
            self.places[Damage.CLOSER].append(span)
        elif node.type == "statement_list":
            pass
        elif node.is_named and node.parent and node.parent.type in _STATEMENT_LISTS:
            start, end = span
            end += self.text.startswith(";", end)
            indented = self.text[self.text.rfind("\n", 0, start) + 1 : start]
            if not indented.strip() and self.text[end : end + 1] in ("\n", ""):
                self.statements.append((start, end))
        if node.type in _STATEMENT_LISTS and node.parent and _FUNCTIONS.search(node.parent.type):
            self.bodies.append(span)
        use = _compiled_use if self.language in ("go", "rust") else _script_use
        if self.language != "python" and (damage := use(node)):
            self.places[damage].append(span)

    def _note_python_uses(self):
        for node in ast.walk(ast.parse(self.text)):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                is_name = isinstance(node, ast.Name)
                word = node.id if is_name else node.attr
                end = self._offset(node.end_lineno - 1, node.end_col_offset)
                if self.text.endswith(word, 0, end):
                    damage = Damage.NAME if is_name else Damage.MEMBER
                    self.places[damage].append((end - len(word), end))

    def _offset(self, line, byte):
        head = self.lines.content(line).encode()[:byte].decode(errors="ignore")
        return self.lines.start(line) + len(head)


# A second closer after theirs is only a character of the string.
_TEXT_HOLDERS = ("template_substitution",)
_source = cache(_Source)


def _offsets_by_byte(text):
    if text.isascii():
        return range(len(text) + 1)
    return [*(at for at, character in enumerate(text) for _ in character.encode()), len(text)]


def _compiled_use(node):
    kinds = {"identifier": Damage.NAME, "field_identifier": Damage.MEMBER}
    is_use = node.type in kinds and _COMPILED_USES.fullmatch(node.parent.type)
    return kinds[node.type] if is_use else None


def _script_use(node):
    parent = node.parent
    if node.type == "property_identifier" and parent.type == "member_expression":
        outer = parent.parent
        is_stored = outer.type == "assignment_expression" and outer.children[0] == parent
        return None if is_stored else Damage.MEMBER
    if node.type not in ("identifier", "type_identifier") or parent.type.startswith("jsx_clos"):
        return None
    if parent.type.startswith("jsx_") and parent.type != "jsx_expression":
        return None if node.text[:1].islower() else Damage.NAME
    is_bound = _BINDING_PARENTS.fullmatch(parent.type) or any(
        parent.child_by_field_name(field) == node for field in _BINDING_FIELDS
    )
    return None if is_bound and not _USING_PARENTS.fullmatch(parent.type) else Damage.NAME


def _finished(source, start, end, random):
    return source.text[end:]


def _without_next_statement(source, start, end, random):
    limit = min((last for first, last in source.bodies if first <= start < last), default=None)
    following = [span for span in source.statements if span[0] > end]
    if not following or following[0][1] > (limit or len(source.text)):
        return None
    first, last = following[0]
    return source.text[end : source.text.rfind("\n", 0, first)] + source.text[last:]


def _without_rest_of_function(source, start, end, random):
    """Half of the time, what earlier lines opened has been closed by the editor."""
    bodies = [(first, last) for first, last in source.bodies if first <= start and end <= last]
    if not bodies:
        return None
    first, last = max(bodies)
    if source.language != "python" and (first == start or last == end):
        return None
    auto_closes = random.random() < 0.5
    kept = [
        each
        for each in source.open_at(end)
        if first <= each.offset < start and (auto_closes or each.offset == first)
    ]
    below = ""
    for each in reversed(kept):
        opening_line = source.lines.content(source.lines.position(each.offset)[0])
        below += "\n" + re.match(r"\s*", opening_line)[0] + closers((each,))
    return below + source.text[last:]


def _without_rest_of_element(source, start, end, random):
    """What the line itself opens is still open, and what earlier lines opened is closed."""
    around, lexicon = source.open_at(start), syntax_for(source.language).lexicon
    if not around or around[-1].kind is not Kind.ELEMENT or around[-1] not in source.open_at(end):
        return None
    later = steps(source.text, lexicon, end, stack=source.open_at(end))
    closing = next(step.start for step in later if around[-1] not in step.open)
    resumes = source.text.rfind("\n", 0, closing)
    return None if source.text[resumes:closing].strip() else source.text[resumes:]


_BELOW_MARKUP = {
    Situation.FINISHED: _finished,
    Situation.NEXT_UNWRITTEN: _without_rest_of_element,
    Situation.CUT_OFF: _without_rest_of_element,
}
_BELOW = {
    Situation.FINISHED: _finished,
    Situation.NEXT_UNWRITTEN: _without_next_statement,
    Situation.CUT_OFF: _without_rest_of_function,
}
