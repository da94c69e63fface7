"""The suggestions that stand in one editor window, and what the user has made of earlier ones."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from ai_lsp.domain.edits import TextEdit
from ai_lsp.domain.positions import with_lf
from ai_lsp.next_edit.suggestion import Source, Suggestion, changes_of


class Offers:
    def __init__(self) -> None:
        self.standing: list[Suggestion] = []
        self._dismissed: set[Hashable] = set()
        # These stay quick fixes, but Tab does not lead to them.
        self._put_away: set[Hashable] = set()
        self._shown: dict[Hashable, Source] = {}
        self._accepted = Counter[Source]()
        self._dismissals = 0

    def next(self, path: Path | None, offset: int) -> Suggestion | None:
        """The first one from this place on, else the file's first, else one in another file."""

        def order(each: Suggestion) -> tuple[object, ...]:
            is_passed = each.path == path and each.edits[-1].end < offset
            return not each.is_repair, each.path != path, is_passed, each.path, each.edits

        offered = (it for it in self.standing if self._put_away.isdisjoint([it.id, *_marks(it)]))
        if chosen := min(offered, key=order, default=None):
            self._shown[_marks(chosen)[0]] = chosen.source
        return chosen

    def follow(self, path: Path, text: str) -> bool:
        """Takes a file's new text, and says whether that is from accepting suggestions.

        The others then still stand, since they were checked together. Any other change ends all.
        """
        own = [each for each in self.standing if each.path == path]
        ways = [*([each] for each in own), own, [each for each in own if each.is_repair]]
        text = with_lf(text)
        for taken in filter(None, ways):
            result = changes_of(taken)[0].after or ""
            if with_lf(result) == text:
                self._accepted.update(each.source for each in taken)
                # After an Undo, to offer them again would be to undo that.
                self._put_away.update(each.id for each in taken)
                edits = [edit for each in taken for edit in each.edits]
                rest = (each for each in self.standing if each not in taken)
                self.standing = [
                    _after(it, edits, result) if it.path == path else it for it in rest
                ]
                return True
        self.standing = []
        return False

    def dismiss(self, suggestion_id: str) -> None:
        for each in (it for it in self.standing if it.id == suggestion_id):
            self._dismissed.update(_marks(each))
            self._dismissals += 1
        self.standing = [each for each in self.standing if not self.is_dismissed(each)]

    def is_dismissed(self, suggestion: Suggestion) -> bool:
        return bool(self._dismissed) and not self._dismissed.isdisjoint(_marks(suggestion))

    def put_away(self) -> None:
        self._put_away.update(mark for each in self.standing for mark in _marks(each))

    def bring_back(self) -> None:
        self._put_away.clear()

    def report(self) -> str:
        shown = Counter(self._shown.values()) | self._accepted
        lines = [f"Next edits shown: {shown.total()}, accepted: {self._accepted.total()}"]
        lines += [f"  From {it}: {shown[it]}, {self._accepted[it]}" for it in Source if shown[it]]
        return "\n".join([*lines, f"Next edits dismissed: {self._dismissals}"])


def _marks(suggestion: Suggestion) -> list[Hashable]:
    """For each of its edits, what stays the same while the user changes other lines."""
    pairs = zip(suggestion.places, suggestion.edits, strict=True)
    return [(place.path, place.source_line.strip(), edit.text) for place, edit in pairs]


def _after(suggestion: Suggestion, made: Sequence[TextEdit], text: str) -> Suggestion:
    def shifted(edit: TextEdit) -> TextEdit:
        shift = sum(len(it.text) - (it.end - it.start) for it in made if it.end <= edit.start)
        return TextEdit(edit.start + shift, edit.end + shift, edit.text)

    return replace(suggestion, text=text, edits=tuple(map(shifted, suggestion.edits)))
