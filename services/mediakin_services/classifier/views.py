"""What the members see of the objects. No label has a part in it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from mediakin.medium import Medium
from mediakin.methods.base import Channel
from mediakin.methods.consensus.space import fit_shared_space
from mediakin.numeric.blocks import Floats, Ints, Mask, in_blocks, normalise, serial_blas
from mediakin.numeric.components import fit_scaling, principal_axes
from mediakin.numeric.graph import find_neighbours, link
from mediakin.numeric.neighbours import largest, neighbour_mean
from mediakin.numeric.sampling import presence

CROWD = 4000
COMPONENTS = 256
NEIGHBOURS = 15


@dataclass(frozen=True)
class View:
    points: Floats  # (objects, width) in float16, with zeros for an absent medium
    media: Mask  # (objects, media in this view): which each object has
    edges: tuple[int, ...]  # the columns at which its blocks start, then its width
    crowd: Ints  # a sample of the objects that it sees, labelled or not

    def at(self, rows: Ints) -> Floats:
        return self.points[rows].astype(np.float32)


def make_views(
    features: Mapping[Medium, Floats], standardise: Sequence[bool], seed: int
) -> Iterator[tuple[str, View]]:
    """One for each medium, then `joined`, `shared` and `smoothed`, which see them all.

    `features` are (objects, width), with NaN rows where the medium is absent.
    """
    media = np.column_stack([presence(values) for values in features.values()])
    order = np.random.default_rng(seed).permutation(len(media))
    blocks = []
    for column, (medium, values) in enumerate(features.items()):
        crowd = order[media[order, column]][:CROWD]
        blocks.append(block := _leading_components(values, crowd, standardise[column]))
        yield medium, View(block, media[:, [column]], (0, block.shape[1]), crowd)

    crowd = order[:CROWD]
    edges = (0, *accumulate(block.shape[1] for block in blocks))
    yield "joined", View(np.hstack(blocks), media, edges, crowd)

    arrays = list(features.values())
    space = fit_shared_space(list(map(Channel, arrays, standardise)), None, seed)
    shared = normalise(space.transform(arrays))
    for name, points in {"shared": shared, "smoothed": _smoothed(shared, crowd)}.items():
        yield name, View(points.astype(np.float16), media, (0, points.shape[1]), crowd)


def _leading_components(features: Floats, crowd: Ints, standardise: bool) -> Floats:
    scaling = fit_scaling(features[crowd], standardise)
    with serial_blas():
        axes, _ = principal_axes(normalise(scaling(features[crowd])), COMPONENTS)
    return in_blocks(
        lambda rows: normalise(scaling(features[rows]) @ axes.T).astype(np.float16), len(features)
    )


def _smoothed(points: Floats, crowd: Ints) -> Floats:
    """Each point averaged twice over its neighbours, which draws dense groups together."""
    anchors = points[crowd]
    # In a small collection, many neighbours would reach across all of its groups.
    count = int(np.clip(len(crowd) // 20, 1, NEIGHBOURS))
    averaged = link(find_neighbours(anchors, count)).average(anchors)
    nearest = in_blocks(lambda rows: largest(points[rows] @ anchors.T, count), len(points), 256)
    return normalise(neighbour_mean(averaged, nearest))
