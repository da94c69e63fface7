"""Offers the user's own changes again: one that mended an error, or one that was made twice."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ai_lsp.domain.edits import TextEdit
from ai_lsp.domain.findings import Finding
from ai_lsp.languages.registry import language_of
from ai_lsp.next_edit.patterns import BRACKETS, Example, Fact, examples_in, sites_of
from ai_lsp.next_edit.suggestion import Source, Suggestion
from ai_lsp.next_edit.work import Work
from ai_lsp.syntax.parts import WORD

# A change that would fit far more often than it was made depends on something that we do not see.
_PLACES_PER_EXAMPLE = 5
_MAX_FILES = 50
_MAX_CARRIED_ERRORS = 200
_MAX_TRIES_PER_ERROR = 3
_LEVELS_AROUND_ERROR = 4


def carry_repairs(work: Work, errors: Sequence[Finding]) -> Iterator[Suggestion]:
    """Tries at each error the changes that the user made where the same name is used."""
    examples = [example for difference in work.edited_files for example in examples_in(difference)]
    groups = _by_pattern(examples)
    for error in errors[:_MAX_CARRIED_ERRORS]:
        path, place = error.place.path, error.place
        if work.has_written(path, place.start, place.end):
            continue
        tries = [(edit, group[0]) for group in groups for edit in _at_error(work, group[0], error)]
        tries.sort(key=lambda each: abs(each[0].start - place.start))
        for edit, example in tries[:_MAX_TRIES_PER_ERROR]:
            reason = f"Your repair in {_where(example)} fits here too."
            yield Suggestion.of(path, work.text(path), [edit], reason, Source.CARRIED, error)


def repeat_changes(work: Work, explained: Collection[tuple[str, str]]) -> list[Suggestion]:
    """`explained` are old and new names of declarations, whose uses the checker knows better."""
    examples = [example for difference in work.edited_files for example in examples_in(difference)]
    suggestions = []
    repeated: set[Example] = set()
    for group in sorted(_by_pattern(examples), key=lambda group: len(group[0].within)):
        group = [each for each in group if repeated.isdisjoint(each.within)]
        if len(set(map(_where, group))) > 1 and _texts(group[0]) not in explained:
            repeated.update(group)
            suggestions += _repeat(work, group)
    return suggestions


def _repeat(work: Work, group: Sequence[Example]) -> list[Suggestion]:
    example = group[-1]
    facts = set.intersection(*(each.facts() for each in group))
    if not (word := _anchor(example, facts)):
        return []

    def places_in(paths: Iterable[Path]) -> Iterator[tuple[Path, TextEdit]]:
        return ((path, edit) for path in paths for edit in _fits(work, example, facts, word, path))

    homes = list(dict.fromkeys(each.path for each in group))
    places, limit = list(places_in(homes)), _PLACES_PER_EXAMPLE * len(group)
    is_selective = len({path for path, _ in places}) > 1 or any(
        _was_passed_over(group, *it) for it in places
    )
    if is_selective or len(places) > limit:
        # Not every place is meant, or not yet. The one after the last change is the likeliest.
        last = example.new.span[0]
        following = [it for it in places if it[0] == example.path and it[1].start > last]
        places = [] if is_selective and len(group) < len(places) else following[:1]
    elif _travels(example, facts, len(homes)):
        others = [path for path in work.files_with(word, example.path) if path not in homes]
        far = list(islice(places_in(others[:_MAX_FILES]), limit + 1))
        places += far if len(places + far) <= limit else []
    reason = f"You made this change in {_where(group[0])} and {_where(example)}."
    return [
        Suggestion.of(path, work.text(path), [edit], reason, Source.REPEATED)
        for path, edit in places
    ]


def _travels(example: Example, facts: set[Fact], files: int) -> bool:
    """Whether it may be meant for other files too: what is merely added or deleted seldom is.

    Nor is a change inside strings or comments, while it has been made in only one file.
    """
    if ("inside", "prose") in facts and files == 1:
        return False
    is_in_call = any(kind == "call of" and text for kind, text in facts)
    return is_in_call or bool(example.fixed_words and example.new.run)


def _fits(work: Work, example: Example, facts: set[Fact], word: str, path: Path) -> list[TextEdit]:
    holders = list(work.parts(path).descendants(word))
    # The word may be the name of the function whose arguments change.
    brackets = (
        child for each in holders for child in each.children if child.text.startswith(BRACKETS)
    )
    lists = [part for each in brackets for part in (each, *each.children)]
    sites = sites_of([*holders, *lists], len(example.old.run))
    edits = sorted(filter(None, (example.rewrite(site, facts) for site in sites)))
    return [it for it in edits if not work.has_written(path, it.start - 1, it.end + 1)]


def _at_error(work: Work, example: Example, error: Finding) -> Iterator[TextEdit]:
    """The example's change where it touches the error, or is in the call that has it."""
    place, old = error.place, example.old
    # The example's neighbours are its own. An insertion keeps its place among the punctuation.
    facts = {
        (kind, text)
        for kind, text in old.facts()
        if kind == "call of" or (not old.run and (text == old.parent.type or not WORD.search(text)))
    }
    part = work.parts(place.path).at(place.start)
    around = [*islice(part.ancestors(), _LEVELS_AROUND_ERROR)]
    near = [*around, *(child for each in around for child in each.children)]
    for site in sites_of(near, len(old.run)):
        start, end = site.span
        is_at_error = start <= place.end and place.start <= end
        is_in_line = "\n" not in part.source[min(end, place.start) : max(start, place.start)]
        is_related = is_at_error or is_in_line or site.parent.start <= place.start < site.parent.end
        if is_related and (edit := example.rewrite(site, facts)):
            yield edit


def _by_pattern(examples: Sequence[Example]) -> list[list[Example]]:
    groups = defaultdict[Hashable, list[Example]](list)
    for example in examples:
        groups[language_of(example.path).family, example.pattern].append(example)
    return list(groups.values())


def _anchor(example: Example, facts: set[Fact]) -> str:
    """A word that every fitting place has. Without one, the change would fit almost anywhere."""
    in_context = (text for kind, text in facts if kind != "inside")
    source = example.old.parent.parent or example.old.parent
    words = set(WORD.findall(source.text))
    candidates = [
        *example.fixed_words,
        *(w for t in in_context for w in WORD.findall(t) if w in words),
    ]
    return max(sorted(it for it in candidates if not it.isdigit()), key=len, default="")


def _was_passed_over(group: Sequence[Example], path: Path, edit: TextEdit) -> bool:
    """Whether the user made the change above and below this place, and not here."""
    made = [each.new.span[0] for each in group if each.path == path]
    return min(made) < edit.start < max(made)


def _texts(example: Example) -> tuple[str, str]:
    old, new = ("".join(part.bare for part in site.run) for site in (example.old, example.new))
    return old, new


def _where(example: Example) -> str:
    line = example.new.parent.source.count("\n", 0, example.new.span[0]) + 1
    return f"{example.path.name}:{line}"
