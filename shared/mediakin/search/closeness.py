"""Whether an object matches a query's words well, or is merely the nearest that there is.

Scores cannot tell: they are centred on the collection. The encoders' own cosines can.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mediakin.collection.features import Slots
from mediakin.medium import Medium
from mediakin.numeric.blocks import TINY, Floats, Mask, normalise
from mediakin.search.encoding import EncodedQuery
from mediakin.search.index import MediumIndex
from mediakin.search.space import MediumProjection, SearchSpace

# By encoder, the cosine with a query's words from which a part matches well.
# Chosen with `benchmarks/search_weak.py`. Those of `best` are copied from the default's.
GOOD_COSINES = {
    "minilm": 0.35,
    "minilm-multilingual": 0.45,
    "mpnet": 0.35,
    "siglip-160": 0.07,
    "siglip-160-video": 0.07,
    "siglip": 0.07,
    "siglip-video": 0.07,
}
# Once one object shows that the subject is there, this share of that cosine will do for others.
BESIDE_GOOD = 0.75
_BEST_WEAK = 0.49  # so that no weak hit reads as 50%


class Verdicts(NamedTuple):
    """For each object."""

    good: Mask
    by_sight: Mask  # good by its pictures alone
    closeness: Floats  # its best cosine over the limit. NaN if it cannot be judged


def match_well(
    indexes: Mapping[Medium, MediumIndex],
    space: SearchSpace,
    encoders: Mapping[Medium, str],
    texts: Sequence[EncodedQuery],
    slots: Slots,
) -> Verdicts:
    """For rising `slots`: whether any part is close to any of the texts.

    An object that only the network ties to words passes only if none can be judged.
    """
    by_text, by_sight = np.zeros((2, len(slots)), bool)
    closeness = np.full(len(slots), np.nan, np.float32)
    for medium, parts in indexes.items():
        if (limit := GOOD_COSINES.get(encoders[medium])) is None:
            continue
        good = by_text if medium == "text" else by_sight
        for text in texts:
            cosines = _best_cosines(parts, space.projections[medium], medium, text, slots)
            good |= (cosines >= BESIDE_GOOD * limit) & (cosines >= limit).any()
            closeness = np.fmax(closeness, cosines / limit)
    return Verdicts(by_text | by_sight | np.isnan(closeness).all(), by_sight & ~by_text, closeness)


def graded(scores: Floats, good: Mask, best_closeness: float) -> Floats:
    """How well each object matches words: from 0.5 to 1 if it is good, and else below 0.5.

    The best closeness says how high the best object gets, with twice the limit as 1. The others
    follow in proportion to their scores, so that a lower rank never shows a better match.
    """
    best = min(best_closeness / 2, 1)
    shares = np.maximum(scores, 0) / max(scores.max(initial=0), TINY)
    above, below = max(best - 0.5, 0), min(max(best, 0), _BEST_WEAK)
    matches: Floats = np.where(good, 0.5 + above * shares, below * shares)
    return matches


def _best_cosines(
    parts: MediumIndex,
    projection: MediumProjection,
    medium: Medium,
    text: EncodedQuery,
    slots: Slots,
) -> Floats:
    """With each object's nearest part. NaN where the two cannot be compared."""
    best = np.full(len(slots), np.nan, np.float32)
    if (words := text.features if medium == "text" else text.phrase) is not None:
        rows = parts.rows_of(slots)
        directions = normalise(parts.vectors.take(rows)[:, : len(words)])
        features = _uncentred(directions, projection.scaling.mean[: len(words)])
        owners = np.searchsorted(slots, parts.owners.slots[rows])
        np.fmax.at(best, owners, features @ normalise(words[None])[0])
    return best


def _uncentred(directions: Floats, centre: Floats) -> Floats:
    """The features, which have length 1, from the directions in which they lie from the centre."""
    along = directions @ centre
    distances = np.sqrt(np.maximum(along**2 + 1 - centre @ centre, 0)) - along
    features: Floats = centre + distances[:, None] * directions
    return features
