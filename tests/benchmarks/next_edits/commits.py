"""Replays real commits hunk by hunk, and compares the suggestions with the hunks that follow.

The baseline replaces the last hunk's changed words wherever else they stand.
"""

import argparse
import asyncio
import os
import re
from collections import Counter
from functools import lru_cache
from pathlib import Path

from ai_lsp.changes.difference import Difference, common_prefix_length
from ai_lsp.domain.edits import FileChange, TextEdit, edited
from ai_lsp.next_edit.finder import Finder
from ai_lsp.next_edit.suggestion import Source, Suggestion
from ai_lsp.next_edit.work import TokenDifference
from ai_lsp.syntax.parts import TOKEN
from tests.benchmarks.next_edits.workspace import (
    SOURCES,
    Log,
    checkers_on_copy,
    git,
    share,
    sources,
    write,
)
from tests.support.caches import HOME

_HUNKS = range(3, 31)
_MAX_REPLACEMENTS = 50


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, help="where results are kept, to resume from")
    parser.add_argument("clones", type=Path, nargs="*")
    parser.add_argument("--commits", type=int, default=30, help="the latest so many of each clone")
    parser.add_argument("--repeating", action="store_true", help="only those that repeat a change")
    arguments = parser.parse_args()
    os.environ["AI_LSP_HOME"] = str(HOME)
    log = Log(arguments.log)
    for clone in arguments.clones:
        async with checkers_on_copy(clone) as checkers:
            found = commits_of(checkers.root, is_repeating=arguments.repeating)
            for _, (commit, steps) in zip(range(arguments.commits), found, strict=False):
                if (key := f"{clone.name} {commit}") not in log.rows:
                    git(checkers.root, "checkout", "--quiet", "--force", f"{commit}^")
                    log.add(key, **await replay(checkers.root, steps, Finder(checkers).all_for))
    report(log.rows.values())


def commits_of(root, *, is_repeating):
    """The latest commits that only edit source files, each with its hunks in the diff's order."""
    for commit in git(root, "rev-list", "--no-merges", "--min-parents=1", "HEAD").decode().split():
        rows = git(
            root, "diff", "--name-status", "--no-renames", f"{commit}^", commit, "--", *SOURCES
        )
        files = [row.split("\t") for row in rows.decode().splitlines()]
        if len(files) > max(_HUNKS) or any(status != "M" for status, _ in files):
            continue
        steps = []
        for _, name in files:
            texts = (git(root, "show", f"{it}:{name}").decode() for it in (f"{commit}^", commit))
            difference = Difference(FileChange(root / name, *texts))
            steps += [(difference, hunk) for hunk in difference.hunks]
        if len(steps) in _HUNKS and (not is_repeating or any(_repeats(steps))):
            yield commit, steps


async def replay(root, steps, suggest):
    tally, seen, changes, offered = Counter(), set(), {}, []
    texts, finals = sources(root), {it.change.path: it.change.after for it, _ in steps}
    for number, ((difference, hunk), is_repeat) in enumerate(
        zip(steps, _repeats(steps), strict=True)
    ):
        path, text = difference.change.path, texts[difference.change.path]
        # Above the hunk the file is as it will be, and from there on as it was.
        start = difference.after.start(hunk.new.start)
        old, new = _lines(difference.before, hunk.old), _lines(difference.after, hunk.new)
        texts[path] = edited(text, [TextEdit(start, start + len(old), new)])
        if is_repeat:
            tally["repeats"] += 1
            tally["repeats offered"] += _is_offered(
                offered, path, start, start + len(old), texts[path]
            )
        changes[path] = FileChange(path, difference.change.before, texts[path])
        write({path: texts[path]})
        outcome = await suggest(list(changes.values()))
        offered = outcome.suggestions
        tally["failures"] += bool(outcome.problems)
        tally["hunks"] = number + 1
        for side, found in (("ours", offered), ("baseline", _replacements(texts, path, old, new))):
            found.sort(
                key=lambda it: (it.path != path, it.edits[0].start < start, it.path, it.edits)
            )
            for index, each in enumerate(found):
                kinds = [f"{side} first"] if index == 0 else []
                for kind in (
                    *kinds,
                    f"{side} listed",
                    *([each.source.name] if side == "ours" else ()),
                ):
                    # A suggestion that stays from one hunk to the next is shown once.
                    key = kind, each.path, _old_line(each, steps[: number + 1]), each.edits[0].text
                    if key not in seen:
                        seen.add(key)
                        is_made = _is_made(each, finals.get(each.path, each.text))
                        tally.update([kind, *([f"{kind} made"] if is_made else ())])
    return tally


def _old_line(suggestion, applied):
    line = suggestion.places[0].line - 1
    above = (
        hunk for it, hunk in applied if it.change.path == suggestion.path and hunk.new.stop <= line
    )
    return line - sum(len(hunk.new) - len(hunk.old) for hunk in above)


def _lines(lines, numbers):
    return lines.text[lines.start(numbers.start) : lines.start(numbers.stop)]


def _token_changes(old, new):
    runs = TokenDifference(FileChange(Path(), old, new)).replacements
    return [tuple(tuple(token[0] for token in side) for side in (it.old, it.new)) for it in runs]


def _repeats(steps):
    """For each hunk, whether two earlier ones changed the same tokens to the same others."""
    made = Counter()
    for difference, hunk in steps:
        old, new = _lines(difference.before, hunk.old), _lines(difference.after, hunk.new)
        change = frozenset(_token_changes(old, new))
        yield bool(change) and made[change] >= 2
        made[change] += 1


@lru_cache(maxsize=64)
def _distance(old, new):
    """In tokens other than commas, which formatters add and remove."""
    return sum(it != "," for pair in _token_changes(old, new) for side in pair for it in side)


def _is_made(suggestion, final):
    """Whether all of it lies on the way to the commit's text."""
    if suggestion.text == final:
        return False
    step, rest = _distance(suggestion.text, suggestion.result), _distance(suggestion.result, final)
    return step + rest <= _distance(suggestion.text, final)


def _is_offered(suggestions, path, start, end, wanted):
    own = [each for each in suggestions if each.path == path]
    edits = [it for each in own for it in each.edits if it.start <= end and start - 2 <= it.end]
    # An edit at the hunk's edge may belong to the next line.
    inside = [edit for edit in edits if edit.start < end and start <= edit.end]
    return any(it and not _distance(edited(own[0].text, it), wanted) for it in (edits, inside))


def _replacements(texts, path, old, new):
    sides = [list(TOKEN.finditer(text)) for text in (old, new)]
    words = [[token[0] for token in side] for side in sides]
    head = common_prefix_length(*words)
    tail = common_prefix_length(*(side[head:][::-1] for side in words))
    spans = [side[head : len(side) - tail] for side in sides]
    sought, put = (it[0].string[it[0].start() : it[-1].end()] if it else "" for it in spans)
    if not re.search(r"\w", sought):
        return []
    pattern = re.compile(rf"(?<!\w){re.escape(sought)}(?!\w)")
    matches = [
        (name, match)
        for name in dict.fromkeys([path, *texts])
        if sought in texts[name]
        for match in pattern.finditer(texts[name])
    ]
    return [
        Suggestion(name, texts[name], (TextEdit(*match.span(), put),), "", Source.REPEATED)
        for name, match in matches[:_MAX_REPLACEMENTS]
    ]


def report(rows):
    total = Counter()
    for row in rows:
        total.update({name: number for name, number in row.items() if name != "key"})
    print(f"{len(rows)} commits, {total['hunks']} hunks, {total['failures']} checkers' failures")
    kinds = (f"{side} {kind}" for side in ("ours", "baseline") for kind in ("first", "listed"))
    for kind in (*kinds, *(source.name for source in Source)):
        print(f"{kind}, made by the commit: {share(total[f'{kind} made'], total[kind])}")
    print(f"Repeats offered exactly: {share(total['repeats offered'], total['repeats'])}")


if __name__ == "__main__":
    asyncio.run(main())
