"""A shop's "no photo yet" picture says nothing about its listings, and must not make a cluster."""

from collections.abc import Mapping

import numpy as np

from mediakin.collection.features import Features
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats, Ints, Mask, exact_directions, in_blocks
from mediakin.numeric.components import fit_scaling
from mediakin.numeric.sampling import presence

FEWEST_USES = 3  # two objects with one picture are more often a wrong photo, which should show
MANY_USES = 10  # from here on, a picture need not look out of place
SAMPLE = 1000
# Below this cosine, objects that say the same do not look alike, so no picture is out of place.
LEAST_AGREEMENT = 0.1


def find_placeholders(features: Mapping[Medium, Features]) -> Ints:
    """The marks of pictures that unrelated objects share, where most objects have their own."""
    if "image" not in features or not (rows := np.flatnonzero(_dispensable(features))).size:
        return np.empty(0, np.uint64)
    all_marks = _marks(features["image"])
    rows = rows[np.argsort(all_marks[rows], kind="stable")]
    marks, starts, uses = np.unique(all_marks[rows], return_index=True, return_counts=True)
    suspects = np.flatnonzero(uses >= FEWEST_USES)
    if not len(suspects):
        return marks[suspects]
    others = (values for medium, values in features.items() if medium != "image")
    other = max(others, key=lambda values: presence(values)[rows].sum())
    alone = rows[starts[uses == 1]]
    alone = alone[presence(other)[alone]]
    if len(alone) < FEWEST_USES:
        return marks[:0]
    peers = _Peers(features["image"], other, alone[:SAMPLE])
    found = [at for at in suspects if peers.is_placeholder(rows[starts[at] :][: uses[at]])]
    return np.asarray(marks[found if 2 * uses[found].sum() <= len(rows) else []])


class _Peers:
    """Objects with a picture of their own, which show what is usual. `other` is mostly the text."""

    def __init__(self, pictures: Features, other: Features, rows: Ints) -> None:
        self._pictures, self._other = pictures, other
        self._scalings = [fit_scaling(it[rows], standardise=False) for it in (pictures, other)]
        self._looks, self._says = self._directions(rows)
        cosines = self._says @ self._says.T
        np.fill_diagonal(cosines, -np.inf)
        alike = (self._looks * self._looks[cosines.argmax(axis=1)]).sum(axis=1)
        self._agreement = alike.mean()
        chance = 2 * alike.std() / len(rows) ** 0.5
        self._agree = self._agreement > max(LEAST_AGREEMENT, chance)

    def is_placeholder(self, rows: Ints) -> bool:
        """Whether the picture that these objects share stands in for their own."""
        many = len(rows) >= MANY_USES
        rows = rows[presence(self._other[rows, :1])]
        if len(rows) < 2:
            return False
        looks, says = self._directions(rows := rows[:: -(-len(rows) // SAMPLE)])
        among_them = (np.square(says.sum(axis=0)).sum() - len(rows)) / len(rows) / (len(rows) - 1)
        cosines = says @ self._says.T
        if among_them >= cosines.max(axis=1).mean():  # such as one shirt in several sizes
            return False
        fit = (self._looks[cosines.argmax(axis=1)] @ looks[0]).mean()
        return many or bool(self._agree and fit < self._agreement / 2)

    def _directions(self, rows: Ints) -> list[Floats]:
        media = zip(self._scalings, (self._pictures, self._other), strict=True)
        return [exact_directions(scaling(values[rows])) for scaling, values in media]


def hide_placeholders(features: Mapping[Medium, Features], placeholders: Ints) -> None:
    """Leave their objects to their other media."""
    if len(placeholders):
        pictures = features["image"]
        pictures[np.isin(_marks(pictures), placeholders) & _dispensable(features)] = np.nan


def _dispensable(features: Mapping[Medium, Features]) -> Mask:
    """The objects that have a picture and something else."""
    count = np.sum([presence(values) for values in features.values()], axis=0)
    return np.asarray(presence(features["image"]) & (count > 1))


def _marks(pictures: Features) -> Ints:
    """A hash of each row's bits. Equal content has equal features."""
    factors = np.arange(1, 2 * pictures.shape[1], 2, dtype=np.uint64) ** 5
    return in_blocks(lambda rows: pictures[rows].view(np.uint32) @ factors, len(pictures))
