"""Reads which argument of a call goes to which parameter, and writes the call for other ones."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ai_lsp.domain.edits import TextEdit
from ai_lsp.languages.editing import Editing
from ai_lsp.syntax.parts import WORD, Part

_SPREAD = ("*", "...")
_GAP = re.compile(r"(?P<comma>\s*,)?(?P<comment>.*?)(?P<space>\s*)", re.DOTALL)


@dataclass(frozen=True)
class Parameter:
    name: str
    is_optional: bool
    is_positional: bool
    takes_rest: bool


@dataclass(frozen=True)
class Argument:
    """`parameter` is empty for a keyword that no parameter has, and for a spread of keywords."""

    parameter: str
    text: str  # With its keyword.
    keyword: str = ""
    part: Part | None = None

    @property
    def value(self) -> Part | None:
        return self.part.field("value") if self.part and self.keyword else self.part


def read_parameters(parts: Sequence[Part]) -> list[Parameter]:
    parameters, is_positional = [], True
    for part in parts:
        takes_rest = part.text.startswith(_SPREAD)
        declared = part.field("name", "pattern", "left") or part
        name = WORD.search(declared.text)
        if name and not part.text.startswith("**"):
            has_default = bool(part.field("value", "right")) or part.type.startswith("optional")
            parameters.append(
                Parameter(name[0], has_default or takes_rest, is_positional, takes_rest)
            )
        is_positional &= not takes_rest
    return parameters


def call_of(name: Part) -> Part | None:
    """The call whose callee ends with this name."""
    for part in name.ancestors():
        if part.end != name.end:
            arguments = part.field("arguments")
            is_list = arguments and arguments.type.startswith("argument")
            return part if is_list and arguments and name.end <= arguments.start else None
    return None


def read_arguments(listed: Part, parameters: Sequence[Parameter]) -> list[Argument] | None:
    """None where a spread or a surplus leaves it open what goes where."""
    positional = [each for each in parameters if each.is_positional]
    names = {each.name for each in parameters}
    arguments = []
    for part in listed.items:
        keyword = part.field("name") if part.type == "keyword_argument" else None
        if keyword or part.text.startswith("**"):
            name = keyword.text if keyword else "**"
            arguments.append(Argument(name if name in names else "", part.text, name, part))
        elif not positional or (part.text.startswith(_SPREAD) and not positional[0].takes_rest):
            return None
        else:
            parameter = positional[0] if positional[0].takes_rest else positional.pop(0)
            arguments.append(Argument(parameter.name, part.text, part=part))
    return arguments


def arrange(
    arguments: Sequence[Argument], parameters: Sequence[Parameter], editing: Editing
) -> list[Argument] | None:
    """The arguments in an order that these parameters take. None if there is none."""
    arranged: list[Argument] = []
    skipped = 0
    for parameter in parameters:
        own = [it for it in arguments if it.parameter == parameter.name and not it.keyword]
        if not own:
            skipped += 1
        elif parameter.is_positional and not skipped:
            arranged += own
        elif editing.has_keyword_arguments and not parameter.takes_rest:
            name = parameter.name
            arranged.append(replace(own[0], text=f"{name}={own[0].text}", keyword=name))
        elif editing.skipped_argument:
            arranged += [Argument("", editing.skipped_argument)] * skipped + own
            skipped = 0
        else:
            return None
    names = {"", *(parameter.name for parameter in parameters)}
    keywords = [each for each in arguments if each.keyword and each.parameter in names]
    return arranged + sorted(keywords, key=lambda each: each.keyword == "**")


def write_arguments(listed: Part, arguments: Sequence[Argument]) -> str:
    """The list in its own layout. Commas and line breaks stay, and comments follow arguments."""
    old, source = listed.items, listed.source
    if not old or not arguments:
        return f"({', '.join(each.text for each in arguments)})"
    opening = source[listed.start : old[0].start]
    ends = [*(each.start for each in old[1:]), listed.end - 1]
    gaps = [_GAP.fullmatch(source, part.end, end) for part, end in zip(old, ends, strict=True)]
    commas, comments, spaces = ([gap[n] or "" for gap in gaps if gap] for n in (1, 2, 3))
    comment_of: Mapping[Part | None, str] = dict(zip(old, comments, strict=True))
    usual_space = spaces[-2] if len(old) > 1 else opening[len(opening.rstrip()) :] or " "
    text = opening
    for index, each in enumerate(arguments[:-1]):
        space = spaces[index] if index < len(old) - 1 else usual_space
        text += f"{each.text},{comment_of.get(each.part, '')}{space}"
    last = arguments[-1]
    return f"{text}{last.text}{commas[-1]}{comment_of.get(last.part, '')}{spaces[-1]})"


def await_edits(call: Part) -> list[TextEdit]:
    """There are none for a call that is awaited."""
    outer = call.parent
    if outer is None or outer.type.startswith("await"):
        return []
    rest = outer.source[call.end : outer.end].lstrip()
    if outer.start == call.start and rest.startswith((".", "?.", "[", "(")):
        return [TextEdit(call.start, call.start, "(await "), TextEdit(call.end, call.end, ")")]
    return [TextEdit(call.start, call.start, "await ")]
