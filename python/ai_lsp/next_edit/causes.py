"""Links an error to the change that most likely caused it, by the names that the two share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ai_lsp.domain.findings import Finding, Place
from ai_lsp.next_edit.work import Replacement, TokenDifference, parts_in
from ai_lsp.syntax.parts import WORD

# What a shared name is worth: one that is gone, or the name of what has changed, says the most.
_GONE, _DEFINED, _NAMED, _IN_BODY = 4, 3, 2, 1


@dataclass(frozen=True)
class _Suspect:
    place: Place
    weights: Counter[str]


class Causes:
    def __init__(self, differences: Sequence[TokenDifference]) -> None:
        self._differences = {each.change.path: each for each in differences}
        self._suspects = [suspect for each in differences for suspect in _suspects(each)]
        self._by_word = defaultdict[str, list[_Suspect]](list)
        for suspect in self._suspects:
            for word in suspect.weights:
                self._by_word[word].append(suspect)

    @property
    def names(self) -> set[str]:
        """The names by which other files may use what has changed."""
        weights = (each.weights for each in self._suspects)
        return {
            word for it in weights for word in it if it[word] >= _NAMED and WORD.fullmatch(word)
        }

    def of(self, error: Finding) -> Place | None:
        """None if no change stands out, as for a mistake in new code."""
        place = error.place
        scores = Counter[Place]()
        for text in (
            f"{error.name} {error.owner} {place.text}",
            f"{place.source_line} {error.message}",
        ):
            for word in sorted(set(WORD.findall(text))):
                for suspect in self._by_word.get(word, ()):
                    scores[suspect.place] += suspect.weights[word]
        difference = self._differences.get(place.path)
        least = _DEFINED if difference and difference.writes(place) else 0
        ranked = chain(scores.most_common(), ((it.place, 0) for it in self._suspects))
        likely = (cause for cause, score in ranked if score >= least)
        return next((cause for cause in likely if not _is_same_line(cause, place)), None)


def _suspects(difference: TokenDifference) -> Iterator[_Suspect]:
    change = difference.change
    if change.moved_from or change.after is None:
        names = WORD.findall(f"{change.old_path.parent.name} {change.old_path.stem}")
        yield _Suspect(Place.of_file(change.path), Counter(dict.fromkeys(names, _GONE)))
    for each in difference.replacements if change.before and change.after else ():
        start = each.new[0].start() if each.new else difference.after.start(each.hunk.new.start)
        end = each.new[0].end() if each.new else start
        place = Place.at(change.path, difference.after, start, end)
        yield _Suspect(place, _weights(difference, each, start))


def _weights(difference: TokenDifference, replacement: Replacement, offset: int) -> Counter[str]:
    weights = Counter[str]()
    part = parts_in(difference.change.path, difference.after.text).at(offset)
    is_in_body = False
    for outer in part.ancestors():
        body = outer.field("body")
        if outer.parent and (name := outer.field("name", "left")):
            is_in_body = bool(body and outer.field("parameters") and body.start <= offset)
            weights[name.text] = _NAMED if is_in_body else _DEFINED
        if body:
            break
    weights |= Counter({token[0]: _IN_BODY if is_in_body else _GONE for token in replacement.old})
    return weights


def _is_same_line(one: Place, other: Place) -> bool:
    return (one.path, one.line) == (other.path, other.line) and bool(one.source_line)
