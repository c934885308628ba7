"""From pairs of contents that match to what each object copies."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, Mask, distinct
from mediakin.numeric.neighbours import connected
from mediakin.result.model import ABSENT, MediumCopies
from mediakin_services.mapper.copies.candidates import Pairs, best_pairs

ABOUT_AS_WELL = 0.05  # twice what a second recompression costs a picture
# From later and earlier contents to the similarity of each pair, or 0 where it is no copy.
Compare = Callable[[Ints, Ints], Floats]


class Matches(NamedTuple):
    """For each content."""

    originals: Ints  # the earlier one that it copies, or itself
    similarities: Floats  # NaN while it is pending: yet to be matched
    groups: Ints  # the first of all that such links join it to

    @classmethod
    def pending(cls, count: int) -> "Matches":
        return cls(np.arange(count), np.full(count, np.nan, np.float32), np.arange(count))

    @property
    def is_pending(self) -> Mask:
        return np.isnan(self.similarities)


def match(known: Matches, candidates: Pairs, compare: Compare) -> Matches:
    """Each pending one gets its best match, or the first of its group if that is about as good."""
    numbers = np.arange(count := len(known.originals))
    originals, similarities = known.originals.copy(), np.nan_to_num(known.similarities, nan=1)
    later, earlier, _ = candidates
    if len(later):
        later, earlier, found = best_pairs([Pairs(later, earlier, compare(later, earlier))], 1)
        originals[later[found > 0]] = earlier[found > 0]
        similarities[later[found > 0]] = found[found > 0]
    groups = connected(count, numbers, originals)
    if len(later := np.flatnonzero((originals != groups) & known.is_pending)):
        found = compare(later, groups[later])
        as_good = found >= similarities[later] - ABOUT_AS_WELL
        originals[later[as_good]] = groups[later[as_good]]
        similarities[later[as_good]] = found[as_good]
    return Matches(originals, similarities, groups)


def first_uses(used: Ints) -> Ints:
    """Where each of the numbers in `used` first occurs, from the lowest number up."""
    return np.unique(used, return_index=True)[1]


def copies_of_objects(count: int, rows: Ints, used: Ints, matches: Matches) -> MediumCopies:
    """`rows` rise, and each has the content in `used`. One item in common makes a copy."""
    first_rows = rows[first_uses(used)]
    originals, similarities = first_rows[matches.originals[used]], matches.similarities[used]
    # An object's own photo says more than the logo beside it.
    sharing = np.bincount(matches.groups[used])[matches.groups[used]]
    order = np.lexsort((-similarities, sharing, rows))
    order = order[originals[order] < rows[order]]
    best = order[first_uses(rows[order])]
    copies = MediumCopies(np.full(count, ABSENT), np.full(count, np.nan, np.float32))
    copies.originals[rows[best]] = originals[best]
    copies.similarities[rows[best]] = similarities[best]
    return copies


def content_marks(count: int, rows: Ints, groups: Ints) -> Ints:
    """Equal for objects whose items are in the same groups, and 0 for those without any."""
    owners, own_groups = np.divmod(distinct(rows << 32 | groups), 2**32)
    tokens = np.random.default_rng(0).integers(1, 2**64, len(groups), np.uint64)
    marks = np.zeros(count, np.uint64)
    np.add.at(marks, owners, tokens[own_groups])
    return marks
