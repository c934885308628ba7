"""Whether an object matches a query's words well, or is merely the nearest that there is.

Scores cannot tell: they are centred on the collection. The encoders' own cosines can.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from mediakin.collection.features import Slots
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats, Mask, normalise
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


def match_well(
    indexes: Mapping[Medium, MediumIndex],
    space: SearchSpace,
    encoders: Mapping[Medium, str],
    texts: Sequence[EncodedQuery],
    slots: Slots,
) -> tuple[Mask, Mask]:
    """For rising `slots`: whether any part is close to any of the texts, and if only by sight.

    An object that only the network ties to words passes only if none can be judged.
    """
    judged, by_text, by_sight = np.zeros((3, len(slots)), bool)
    for medium, parts in indexes.items():
        if (limit := GOOD_COSINES.get(encoders[medium])) is None:
            continue
        good = by_text if medium == "text" else by_sight
        for text in texts:
            cosines = _best_cosines(parts, space.projections[medium], medium, text, slots)
            good |= (cosines >= BESIDE_GOOD * limit) & (cosines >= limit).any()
            judged |= ~np.isnan(cosines)
    return by_text | by_sight | (not judged.any()), by_sight & ~by_text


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
