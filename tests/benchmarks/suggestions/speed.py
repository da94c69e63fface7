"""The timed measures of ghost text, through the real server. It needs a quiet machine."""

import argparse
import asyncio
from collections import defaultdict
from statistics import median

from tests.benchmarks.suggestions import cursors, latency, memory, stand_in, typist, workbench
from tests.benchmarks.suggestions.intervals import percent, print_table, times
from tests.benchmarks.suggestions.workbench import ask

ALONE, HEALED, PRODUCT = "The model alone", "Token-healed, alone", "AI LSP"
_ROWS = {
    ALONE: {"pipeline": "ModelAlone", "heals": False},
    HEALED: {"pipeline": "ModelAlone"},
    PRODUCT: {"pipeline": "Pipeline"},
}


async def main(options):
    parts = options.only or ("typing", "latency", "memory")
    if options.stand_in:
        options.model, parts = stand_in.model(), ["latency"]
    await workbench.fetch_tools(options)
    writings, seconds = defaultdict(list), defaultdict(list)
    for package in cursors.packages(options.set) if {"typing", "latency"} & {*parts} else ():
        if options.package not in (None, package.name):
            continue
        with workbench.scratch_copy(package) as root:
            async with workbench.server(root, options) as client:
                if "typing" in parts:
                    for hole in cursors.function_bodies(package)[: options.functions]:
                        await _replay(client, hole, writings)
                if "latency" in parts:
                    await _time_answers(client, package, options, seconds)
    if writings:
        _report_typing(writings)
    if seconds:
        _report_latency(seconds)
    if "memory" in parts:
        await memory.measure(options)


async def _time_answers(client, package, options, seconds):
    if options.stand_in:
        stretches = stand_in.stretches(package, options.stretches)
    else:
        stretches = cursors.stretches(package, options.set)[: options.stretches]
    for holes in stretches:
        pairs = await latency.measure(client, holes, seconds)
        print(f"{package.name}: {times(pairs)} times the bare engine", flush=True)
        seconds["model"] += pairs


async def _replay(client, hole, writings):
    for row, choice in _ROWS.items():
        await ask(client, "benchmark/use", choice | {"new_window": True})
        writings[row].append(await typist.write(client, hole))


def _report_typing(writings):
    lines = {row: [line for each in writings[row] for line in each.lines] for row in writings}

    def against(row, baseline):
        pairs = [
            (ours[0], theirs[0]) for ours, theirs in zip(lines[row], lines[baseline], strict=True)
        ]
        return times(pairs) if sum(saved for _, saved in pairs) else "-"

    def evaluated(row):
        counts = [count for each in writings[row] for count in each.evaluated]
        return len(counts), f"{median(counts):g}" if counts else "-"

    keys = sum(keys for _, keys in lines[ALONE])
    print(f"{len(writings[ALONE])} functions, {keys} keys; 95% intervals over lines\n")
    print_table(
        (
            *("", "Keystrokes saved", "Times the model alone", "Times the token-healed model"),
            *("Keys that call the model", "Prompt tokens evaluated for one, median"),
        ),
        (
            (row, percent(lines[row]), against(row, ALONE), against(row, HEALED), *evaluated(row))
            for row in writings
        ),
    )


def _report_latency(seconds):
    pairs = seconds.pop("model")
    seconds["From the model, checked"], seconds["The bare engine"] = zip(*pairs, strict=True)
    print_table(
        ("Answer", "Count", "Median", "95th percentile"),
        (
            (
                kind,
                len(times),
                *(f"{1000 * sorted(times)[int(len(times) * at)]:.0f} ms" for at in (0.5, 0.95)),
            )
            for kind, times in seconds.items()
            if times
        ),
    )
    print(f"The model's answers take {times(pairs)} times as long as the bare engine's.\n")


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=("typing", "latency", "memory"))
    parser.add_argument("--stand-in", action="store_true", help="time the default model's shape")
    parser.add_argument("--set", choices=cursors.SETS, default="reporting")
    parser.add_argument("--package", help="only this one of the set")
    parser.add_argument("--functions", type=int, default=1, help="to type, in each package")
    parser.add_argument("--stretches", type=int, default=1, help="to time, in each package")
    workbench.add_model_options(parser)
    return parser.parse_args()


if __name__ == "__main__":
    asyncio.run(main(arguments()))
