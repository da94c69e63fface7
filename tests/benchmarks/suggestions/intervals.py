"""Shares with 95% intervals. Neighbouring cursors are alike, so whole groups are resampled."""

import random

_RESAMPLES = 2000


def ratio(pairs):
    """From each group's numerator and denominator: the ratio, and its interval's two ends."""
    chance = random.Random(0)
    samples = sorted(_ratio(chance.choices(pairs, k=len(pairs))) for _ in range(_RESAMPLES))
    return _ratio(pairs), samples[_RESAMPLES // 40], samples[-1 - _RESAMPLES // 40]


def percent(pairs):
    return "{:.1f}% ({:.1f} to {:.1f})".format(*(100 * each for each in ratio(pairs)))


def points(pairs):
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * each for each in ratio(pairs)))


def times(pairs):
    return "{:.2f} ({:.2f} to {:.2f})".format(*ratio(pairs))


def print_table(header, rows):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def _ratio(pairs):
    return sum(top for top, _ in pairs) / (sum(bottom for _, bottom in pairs) or float("inf"))
