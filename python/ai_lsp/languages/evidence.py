"""What the rest of a workspace says for or against an error. Each language adds what it knows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from ai_lsp.domain.findings import Finding
from ai_lsp.languages.registry import language_of
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.trial import Trial

# Bounds the wait in a very large workspace. The nearest files are the ones that are read.
_MAX_FILES = 3000
_LITERAL = re.compile(r"""b?"(?:[^"\\]|\\.)*"|(?<!class )b?'[^'>]*'|<class '|'>""")
ASSIGNMENT = re.compile(r"\s*=(?![=>])")


class Evidence:
    """About the errors of one file. The defaults believe the checker.

    It searches the code as it was `before` the change, so that no invention vouches for itself.
    Only `refutes` may ask the checker: the rest runs in a thread.
    """

    def __init__(
        self, trial: Trial, path: Path, project: Project, before: Mapping[Path, str]
    ) -> None:
        self.trial, self.path, self.project, self.before = trial, path, project, before
        self.text = trial.text(path) or ""

    def missing_dependency(self, error: Finding) -> str:
        """What the checker lacks to know this, and how to mend that. Empty if it lacks nothing."""
        return ""

    def confirms(self, error: Finding) -> bool:
        """Whether an error that needs evidence has it."""
        return True

    async def refutes(self, error: Finding, errors: Sequence[Finding]) -> bool:
        """Whether another question to the checker undoes a confirmed error, one of `errors`."""
        return False

    def has(self, word: str, pattern: str = "{}") -> bool:
        return next(self.search(word, pattern), None) is not None

    def search(self, word: str, pattern: str) -> Iterator[re.Match[str]]:
        """Matches of `pattern` in this language's files, where `{}` stands for the whole word."""
        whole = rf"(?<![\w$]){re.escape(word)}(?![\w$])"
        compiled = re.compile(pattern.replace("{}", whole), re.MULTILINE)
        for path in self._nearest_files:
            text = self.before[path] if path in self.before else self.trial.peek(path)
            if word in text:
                yield from compiled.finditer(text)

    @cached_property
    def _nearest_files(self) -> list[Path]:
        here, family = set(enumerate(self.path.parts)), language_of(self.path).family
        paths = {*self.trial.source_files(), *self.before}
        kindred = [path for path in paths if language_of(path).family == family]
        kindred.sort(key=lambda path: (-len(here.intersection(enumerate(path.parts))), str(path)))
        return kindred[:_MAX_FILES]


class DynamicEvidence(Evidence):
    """For a language whose objects may have members that no checker sees.

    In each pattern that is a string, `{}` stands for a name.
    """

    built_in_types: ClassVar[frozenset[str]]
    # Types that stand for something richer, which only the running program knows.
    open_types: ClassVar[re.Pattern[str]]
    member_definition: ClassVar[str]
    member_given_from_outside: ClassVar[str]
    subclass_declaration: ClassVar[str]
    # With the groups `decorators`, `bases` and `body`.
    class_declaration: ClassVar[str]
    adds_members: ClassVar[re.Pattern[str]]  # In a class's body.
    plain_decorators: ClassVar[tuple[str, ...]] = ()
    neutral_bases: ClassVar[frozenset[str]] = frozenset()

    def is_invented(self, error: Finding, owner: str) -> bool:
        """Whether a member that the checker cannot find on `owner` really does not exist."""
        name, is_assigned = error.name, bool(ASSIGNMENT.match(self.text, error.place.end))
        if self.open_types.search(owner) and "Did you mean" not in error.message:
            return False
        if not is_union(owner) and self._has_fixed_members(outermost(owner), name, is_assigned):
            return True
        return not (is_assigned or self.is_generated(name, owner) or self.has(name))

    def is_static(self, type_text: str) -> bool:
        """Whether a type, as a checker prints it, has no members beyond those that it sees."""
        names = re.findall(r"(?<![\w.@])(?:\w+\.)*([^\W\d]\w*)", _LITERAL.sub("", type_text))
        return all(self._is_static_name(name, frozenset()) for name in names)

    def is_generated(self, name: str, owner: str) -> bool:
        """Whether a framework gives such a type such a member."""
        return False

    def is_static_elsewhere(self, name: str) -> bool:
        """The same as `is_static`, for a type that the workspace does not declare."""
        return False

    def is_extensible(self, built_in_type: str) -> bool:
        """Whether programs add members to values of this type."""
        return True

    def may_gain(self, name: str) -> bool:
        """Whether an object of a plain class may be assigned this member from outside."""
        return True

    def _has_fixed_members(self, owner: str, name: str, is_assigned: bool) -> bool:
        if not owner or not self.is_static(owner):
            return False
        if owner in self.built_in_types:
            if not self.is_extensible(owner):
                return True
            return not is_assigned and not self.has(name, self.member_definition)
        if is_assigned:
            return not self.may_gain(name)
        if self.has(name, self.member_given_from_outside):
            return False
        # The value may be of a subclass, and a standard class has those everywhere.
        is_own = self.has(owner, "class {}")
        is_final = is_own and not self.has(owner, self.subclass_declaration)
        return is_final or not self.has(name, self.member_definition if is_own else "{}")

    def _is_static_name(self, name: str, seen: frozenset[str]) -> bool:
        if name in self.built_in_types or name in seen:
            return True
        if declarations := list(self.search(name, self.class_declaration)):
            return all(self._is_plain(found, seen | {name}) for found in declarations)
        return self.is_static_elsewhere(name)

    def _is_plain(self, declaration: re.Match[str], seen: frozenset[str]) -> bool:
        decorators = re.findall(r"@(?:\w+\.)*(\w*)", declaration["decorators"])
        if self.adds_members.search(declaration["body"]):
            return False
        if not all(decorator in self.plain_decorators for decorator in decorators):
            return False
        listed = re.sub(r"\[.*?\]+|\w+=", "", declaration["bases"] or "")
        bases = {outermost(base.strip()) for base in listed.split(",") if base.strip()}
        return all(self._is_static_name(base, seen) for base in bases - self.neutral_bases)


def outermost(type_text: str) -> str:
    """The class whose members a value has: `list` of `list[Cart]`, `Cart` of `type[Cart]`."""
    bare = re.sub(r"^(type\[|<class '|typeof |readonly )", "", type_text)
    if bare.endswith("[]"):
        return "Array"
    if found := re.match(r"(?:\w+\.)*(\w+)", bare):
        return found[1]
    return "string" if bare.startswith('"') else ""


def is_union(type_text: str) -> bool:
    """Also an intersection. Either comes of narrowing, where checkers and authors often differ."""
    flat = _LITERAL.sub("", type_text)
    while (flatter := re.sub(r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}", "", flat)) != flat:
        flat = flatter
    return " | " in flat or " & " in flat or flat.endswith("*")
