"""How often following every suggestion completes a seeded refactoring, exactly and with no error.

A case counts only if the code that it should end in has no new error itself.
"""

import argparse
import asyncio
import os
import random
import re
from contextlib import AsyncExitStack
from operator import call
from pathlib import Path

from ai_lsp.cli.arguments import add_model_flags, model_flags
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Severity
from ai_lsp.models.providers import create_model
from ai_lsp.next_edit.breakage import find_breakage, scopes_for
from ai_lsp.next_edit.finder import Finder
from ai_lsp.next_edit.model import ModelRepairs
from ai_lsp.next_edit.suggestion import changes_of
from ai_lsp.next_edit.work import parts_in
from ai_lsp.settings.schema import Settings
from ai_lsp.system.closing import closing
from tests.benchmarks.next_edits.cases import KINDS, REFACTORINGS, Project
from tests.benchmarks.next_edits.workspace import Log, checkers_on_copy, share, sources, write
from tests.support.caches import HOME

_ROUNDS = 3
_PICKS = 3_000


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, help="where results are kept, to resume from")
    parser.add_argument("clones", type=Path, nargs="*")
    parser.add_argument("--each", type=int, default=8, help="cases of each kind in each clone")
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=KINDS)
    add_model_flags(parser)
    arguments = parser.parse_args()
    os.environ["AI_LSP_HOME"] = str(HOME)
    log, flags = Log(arguments.log), model_flags(arguments)
    async with AsyncExitStack() as stack:
        model = flags and await stack.enter_async_context(closing(create_model(Settings(**flags))))
        for clone in arguments.clones:
            async with checkers_on_copy(clone) as checkers:
                await measure(
                    Finder(checkers, ModelRepairs(model) if model else None), arguments, log
                )
    report(log.rows.values())


async def measure(finder, arguments, log):
    """The kinds take turns, so that a run that is cut short still has some of each."""
    root = finder.checkers.root
    project = Project(sources(root), random.Random(root.name))
    picks = {
        kind: filter(None, map(call, [getattr(project, kind)] * _PICKS)) for kind in arguments.kinds
    }
    seen = set()
    for kind in [*arguments.kinds] * arguments.each:
        for case in picks[kind]:
            if (key := f"{root.name}: {kind}: {case.title}") not in log.rows:
                log.add(key, project=root.name, kind=kind, **await run(finder, project, case))
            if key not in seen and log.rows[key]["counts"]:
                seen.add(key)
                break


async def run(finder, project, case):
    base = project.texts | case.base
    texts, moved_from = base | case.changed, {}
    if case.move:
        old, new = case.move
        texts[new], moved_from = texts.pop(old), {new: old}
        old.rename(new)
    touched = {*case.base, *case.changed, *moved_from}

    async def breakage_of(texts):
        write({path: texts[path] for path in touched})
        changes = [
            FileChange(path, base[moved_from.get(path, path)], texts[path], moved_from.get(path))
            for path in sorted(touched)
            if texts[path] != base.get(path)
        ]
        return await find_breakage(
            finder.checkers, changes, (await scopes_for(finder.checkers, changes)).whole
        )

    breakage = await breakage_of(texts)
    broken = len(breakage.errors)
    for _ in range(_ROUNDS):
        found = [each async for batch in finder.suggest(breakage) for each in batch]
        if not (changes := [each for each in changes_of(found) if each.path in texts]):
            break
        texts |= {change.path: change.after for change in changes}
        touched |= {change.path for change in changes}
        breakage = await breakage_of(texts)
    intended = base | case.changed | (case.intended or {})
    touched |= set(case.intended or ())
    wrong = [
        p
        for p in touched
        if texts[p] != intended.get(p)
        and _code(p, texts[p], case) != _code(p, intended[moved_from.get(p, p)], case)
    ]
    is_right = not wrong and not breakage.errors
    counts = is_right or bool(case.move) or not _has_errors(await breakage_of(intended))
    if case.move:
        new.rename(old)
    write({path: project.texts[path] for path in (moved_from.get(p, p) for p in touched)})
    left = [f"{it.place.path.name}:{it.place.line}: {it.message[:120]}" for it in breakage.errors]
    return {
        "counts": counts and (broken > 0 or not case.move),
        "is_right": is_right,
        "broken": broken,
        "left": left,
        "wrong": [path.name for path in wrong],
    }


def _has_errors(breakage):
    return any(each.severity is Severity.ERROR for each in breakage.findings)


def _code(path, text, case):
    """The tokens, without commas, comments and strings. After a move, also without imports."""
    tokens, pending = [], [parts_in(path, text)]
    while pending:
        part = pending.pop()
        is_text = part.is_comment or part.type in ("string_content", "string_fragment", ",")
        if not is_text and not (case.move and re.match("import_.*statement", part.type)):
            pending += part.children
            tokens += [] if part.children else [part.text]
    return [it.removesuffix("_moved") for it in tokens]


def report(rows):
    rows = [row for row in rows if row["counts"]]
    groups = {kind: [row for row in rows if row["kind"] == kind] for kind in KINDS}
    refactorings = groups["all refactorings"] = [it for it in rows if it["kind"] in REFACTORINGS]
    for row in refactorings:
        groups.setdefault(row["project"], []).append(row)
    print("| Cases | Right | Errors mended |\n|---|---|---|")
    for title, group in groups.items():
        broken = sum(row["broken"] for row in group)
        mended = sum(max(0, row["broken"] - len(row["left"])) for row in group)
        right = share(sum(row["is_right"] for row in group), len(group))
        print(f"| {title} | {right} | {share(mended, broken)} |")


if __name__ == "__main__":
    asyncio.run(main())
