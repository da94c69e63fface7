"""What the rest of a workspace says for or against an error. Each language adds what it knows."""

import asyncio
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import ClassVar

from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.domain.slips import nearest
from ai_lsp.languages.registry import language_of, syntax_of
from ai_lsp.languages.test_layout import is_test_file
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.trial import Trial
from ai_lsp.syntax.lexing import is_in_comment, open_at_end

# Bounds the wait in a very large workspace. The nearest files are the ones that are read.
_MAX_FILES = 3000
_LITERAL = re.compile(r"""b?"(?:[^"\\]|\\.)*"|(?<!class )b?'[^'>]*'|<class '|'>""")
_DECLARATION = r"\b(class|def|function|const|func|fn) {}|^[ \t]+(\w+ )*{}\(.*\{$"
_CALLEE = re.compile(r"([\w$]+)\((?=(?:[^()]|\([^()]*\))*\Z)")
_ACCESS = re.compile(r"([\w$]+)\.[\w$]+\Z")
ASSIGNMENT = re.compile(r"\s*=(?![=>])")


class Evidence:
    """About the errors of one file. The defaults believe the checker.

    It searches the code as it was `before` the change, so that no invention vouches for itself.
    Only coroutines may ask the checker: the rest may run in a thread.
    """

    def __init__(
        self, trial: Trial, path: Path, project: Project, before: Mapping[Path, str]
    ) -> None:
        self.trial, self.path, self.project, self.before = trial, path, project, before
        self.text = trial.text(path) or ""

    def missing_dependency(self, error: Finding) -> str:
        """A sentence about what the checker lacks to know this. Empty if it lacks nothing."""
        return ""

    def confirms(self, error: Finding) -> bool:
        """Whether an error that needs evidence has it."""
        return True

    async def refutes(self, error: Finding) -> bool:
        """Whether another question to the checker undoes an error that is certain or confirmed."""
        return False

    def may_be_written_later(self, error: Finding) -> bool:
        """Whether the unknown name would be the workspace's own, and not a library's."""
        if error.kind is Kind.BAD_ARGUMENT:  # A test may use a parameter before it is added.
            callee = _CALLEE.findall(self.text, max(0, error.place.start - 300), error.place.start)
            return self.is_test and any(self.has(name, _DECLARATION) for name in callee[-1:])
        if error.owner and (owner := outermost(self.owner_of(error))):
            declaration = re.compile(rf"\b(class|interface|type|enum|struct|trait) +{owner}\b")
            return any(declaration.search(self.trial.peek(path)) for path in self.nearest_files)
        return error.kind is Kind.UNDEFINED_NAME

    def owner_of(self, error: Finding) -> str:
        """The type that lacks a member."""
        return error.owner

    async def near_miss(self, error: Finding) -> str:
        """A real name that is one slip away from the unknown one, or empty."""
        place = error.place
        if error.kind is Kind.MISSING_IMPORT:
            stem = re.split(r"[./]", re.sub(r"\.[cm]?[jt]sx?$", "", error.name))[-1]
            return nearest(stem, {it for path in self.nearest_files for it in _names_in(path)})
        start = self.text.rfind(error.name, place.start, place.end)
        start = start if start >= 0 else place.start
        if error.kind is not Kind.UNDEFINED_NAME:
            return nearest(error.name, await self.trial.members(self.path, start))
        if await asyncio.to_thread(self.is_importable, error.name):
            return ""
        names = await self.trial.members(self.path, start + 1)
        # Outside a type's members, `user` and `User` are a value and its class.
        return nearest(error.name, (name for name in names if name[:1] == error.name[0]))

    def is_importable(self, name: str) -> bool:
        """Whether a name that is undefined here is a real one elsewhere."""
        return self.has(name, r"\b(import|class|def|function|const|func|fn)\b.*{}")

    async def is_misspelt_member(self, error: Finding) -> bool:
        """A slip counts even where members come and go, unless the code knows the name."""
        is_assigned = ASSIGNMENT.match(self.text, error.place.end)
        if error.kind is not Kind.MISSING_MEMBER or not error.name or is_assigned:
            return False
        is_known = await asyncio.to_thread(self.is_known, error)
        return not is_known and bool(await self.near_miss(error))

    def is_known(self, error: Finding) -> bool:
        """Whether older code has the member's name, or another changed line declares it."""
        name, own_line = re.escape(error.name), error.place.source_line
        declares = re.compile(rf"""(?<![\w$])({name}\s*=(?![=>])|["']{name}["'])|^\s*{name}\??:""")
        texts = (text for text in map(self.trial.peek, self.before) if error.name in text)
        lines = (line for text in texts for line in text.splitlines() if line != own_line)
        return any(map(declares.search, lines)) or self.has(error.name)

    async def unreported_slips(self, written: Sequence[range]) -> list[Finding]:
        """Misspelt names in these stretches of the text, to which the checker is blind."""
        return []

    def files_with(self, word: str, limit: int) -> list[Path]:
        """The nearest files that had the word before the change, this one first."""
        whole = re.compile(rf"(?<![\w$]){re.escape(word)}(?![\w$])")
        texts = (
            (path, self._earlier(path)) for path in dict.fromkeys([self.path, *self.nearest_files])
        )
        return list(
            islice((path for path, text in texts if word in text and whole.search(text)), limit)
        )

    def has(self, word: str, pattern: str = "{}") -> bool:
        return next(self.search(word, pattern), None) is not None

    def search(self, word: str, pattern: str) -> Iterator[re.Match[str]]:
        """Matches of `pattern` in this language's files, where `{}` stands for the whole word."""
        whole = rf"(?<![\w$]){re.escape(word)}(?![\w$])"
        compiled = re.compile(pattern.replace("{}", whole), re.MULTILINE)
        for path in self.nearest_files:
            if word in (text := self._earlier(path)):
                yield from compiled.finditer(text)

    def _earlier(self, path: Path) -> str:
        return self.before[path] if path in self.before else self.trial.peek(path)

    @cached_property
    def is_test(self) -> bool:
        return is_test_file(Path(os.path.relpath(self.path, self.project.root)))

    @cached_property
    def nearest_files(self) -> list[Path]:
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
        if not is_union(owner) and self._has_fixed_members(outermost(owner), error, is_assigned):
            return True
        return not (is_assigned or self.is_generated(name, owner) or self.is_known(error))

    async def is_misspelt_member(self, error: Finding) -> bool:
        """On a plain class, a slip counts even if the file makes it both in writing and reading."""
        if error.kind is Kind.MISSING_MEMBER and await asyncio.to_thread(self._is_new_tag, error):
            return bool(await self.near_miss(error))
        return await super().is_misspelt_member(error)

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

    def is_sealed(self, owner: str) -> bool:
        """Whether objects of this class refuse a new member."""
        return False

    def _is_new_tag(self, error: Finding) -> bool:
        """Whether an object of a plain class is given a member that no older code names."""
        owner = self.owner_of(error)
        is_attached = self._is_attached(error, outermost(owner))
        return is_attached and self.is_static(owner) and not self.has(error.name)

    def _has_fixed_members(self, owner: str, error: Finding, is_assigned: bool) -> bool:
        name = error.name
        if not owner or not self.is_static(owner):
            return False
        if owner in self.built_in_types:
            if not self.is_extensible(owner):
                return True
            return not is_assigned and not self.has(name, self.member_definition)
        if self._is_attached(error, owner):
            return False
        if is_assigned:
            return not self.may_gain(name)
        if self.has(name, self.member_given_from_outside):
            return False
        # The value may be of a subclass, and a standard class has those everywhere.
        is_own = self.has(owner, "class {}")
        is_final = is_own and not self.has(owner, self.subclass_declaration)
        return is_final or not self.has(name, self.member_definition if is_own else "{}")

    def _is_attached(self, error: Finding, owner: str) -> bool:
        """Whether this file both gives the very object the member and reads it back."""
        end = error.place.end
        access = _ACCESS.search(self.text, max(0, end - 200), end)
        # `self` is another object in each class, and a checker knows what it is given.
        if not access or access[1] in ("self", "this", "cls"):
            return False
        lexicon = syntax_of(self.path).lexicon
        uses = re.finditer(rf"(?<![\w$]){re.escape(access[0])}(?![\w$])", self.text)
        in_code = (
            it for it in uses if not is_in_comment(open_at_end(self.text, lexicon, it.end()))
        )
        assigns = [bool(ASSIGNMENT.match(self.text, it.end())) for it in in_code]
        # `is_sealed` searches the workspace, so it comes last.
        return any(assigns) and not all(assigns) and not self.is_sealed(owner)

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


def not_installed(package: str) -> str:
    """It advises nothing, since a model may have invented the package and declared it."""
    return package and f"`{package}` is declared but not installed."


def _names_in(path: Path) -> tuple[str, str]:
    """The names by which an import may mean the file."""
    return path.name.partition(".")[0], path.parent.name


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
