"""R0, R1 and R2: choosing members by their accuracy, and by how their errors differ.

Each takes `wrong`, (members, objects), and returns the rows of `size` members. Ties go to the more
accurate member, then to the earlier one.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from heapq import nlargest
from itertools import combinations
from math import comb
from operator import or_

import numpy as np

from mediakin.numeric.blocks import Mask

MOST_TEAMS = 50_000
BEAM = 200

Team = tuple[int, ...]


def most_accurate(wrong: Mask, size: int) -> list[int]:
    return [int(member) for member in np.argsort(wrong.sum(axis=1), kind="stable")[:size]]


def least_double_fault(wrong: Mask, size: int) -> list[int]:
    """The most accurate, and those that least often fail together with it."""
    best, *others = most_accurate(wrong, len(wrong))
    others.sort(key=lambda other: np.count_nonzero(wrong[best] & wrong[other]))
    return [best, *others][:size]


def most_diverse(wrong: Mask, size: int) -> list[int]:
    """The first two of `least_double_fault`, and the others that make failures coincide least."""
    pair = tuple(least_double_fault(wrong, 2))
    others = [member for member in most_accurate(wrong, len(wrong)) if member not in pair]
    diversity, places = failure_diversity(wrong), min(size, len(wrong)) - len(pair)
    teams: Iterable[Team]
    if comb(len(others), places) <= MOST_TEAMS:
        teams = (pair + added for added in combinations(others, places))
    else:
        teams = [pair]
        for _ in range(places):
            grown = dict.fromkeys(
                pair + tuple(sorted((*team[2:], member)))
                for team in teams
                for member in others
                if member not in team
            )
            teams = nlargest(BEAM, grown, key=diversity)
    return list(max(teams, key=diversity))


def failure_diversity(wrong: Mask) -> Callable[[Team], float]:
    """A team's coincident failure diversity: 1 if no two ever fail together, 0 if all always do.

    Its sum over m of (N - m) / (N - 1) * p_m / (1 - p_0) needs only the mean number of members
    that fail where any does, so the failures are counted once and united as bit sets.
    """
    bits = [int.from_bytes(np.packbits(row).tobytes()) for row in wrong]
    counts = [failures.bit_count() for failures in bits]

    def diversity(team: Team) -> float:
        failed = reduce(or_, (bits[member] for member in team)).bit_count()
        if not failed:
            return 0
        return (len(team) - sum(counts[member] for member in team) / failed) / (len(team) - 1)

    return diversity


RULES = {"r0": most_accurate, "r1": least_double_fault, "r2": most_diverse}
