"""Groups of objects that are nearly the same in every medium, found in near-linear time."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, Mask, exact_directions, in_blocks, normalise
from mediakin.numeric.components import Scaling, fit_scaling
from mediakin.numeric.neighbours import connected
from mediakin.numeric.sampling import medium_sample, presence

# The cosine, after centring, from which two items are copies.
SAME = 0.98
COPIES_KEPT = 3
# In so small a collection, a few copies are one of its plain groups and no distortion.
HANDFUL = 50
SCALING_SAMPLE = 2000
SIGNATURE_WORDS = 4
# At that cosine, copies differ in 16 of 256 bits on average and seldom in more than this.
MOST_DIFFERING_BITS = 28
SORTS = 16
WINDOW = 3


def near_duplicates(media: Sequence[Floats], standardise: Sequence[bool] | None = None) -> Ints:
    """For each object, the first row of its group of near-duplicates: its own if it has none."""
    rng = np.random.default_rng(0)
    scaled = []
    for features, standard in zip(media, standardise or [False] * len(media), strict=True):
        if len(sample := medium_sample(features, SCALING_SAMPLE, rng)):
            scaled.append((features, fit_scaling(sample, standard)))
    return _join_neighbours(_signatures(scaled, rng), partial(_are_copies, scaled), rng)


def thin_copies(media: Sequence[Floats], standardise: Sequence[bool]) -> Mask:
    """The first few of each group of near-duplicates, so that a crowd cannot sway a fit.

    Where most groups are crowds, that closeness is what the clusters look like, and all stay.
    """
    kept = np.ones(len(media[0]), bool)
    if len(kept) <= HANDFUL:
        return kept
    roots = near_duplicates(media, standardise)
    _, sizes = np.unique(roots, return_counts=True)
    if np.mean(sizes == 1) > 0.5:
        places = np.arange(len(roots)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        kept[np.argsort(roots, kind="stable")] = places < COPIES_KEPT
    return kept


def _signatures(media: Sequence[tuple[Floats, Scaling]], rng: np.random.Generator) -> Ints:
    """Which side of each of 256 random planes an object lies on, as (n, 32) bytes."""
    planes = [
        exact_directions(rng.standard_normal((64 * SIGNATURE_WORDS, features.shape[1])))
        for features, _ in media
    ]

    def sign(rows: slice) -> Ints:
        sides = [
            exact_directions(scaling(features[rows])) @ normals.T * features.shape[1] ** 0.5
            for (features, scaling), normals in zip(media, planes, strict=True)
        ]
        return np.packbits(np.sum(sides, axis=0) > 0, axis=1)

    return in_blocks(sign, len(media[0][0]))


def _join_neighbours(
    signatures: Ints, confirm: Callable[[Ints, Ints], Mask], rng: np.random.Generator
) -> Ints:
    """Sort by different parts of the signature, and compare objects that land side by side."""
    count = len(signatures)
    words = signatures.view(np.uint64)
    roots: Ints = np.arange(count)
    for _ in range(SORTS):
        keys = signatures.take(rng.permutation(signatures.shape[1])[:8], axis=1).view(">u8")
        order = np.argsort(keys[:, 0].astype(np.uint64))
        ordered = words[order]
        for step in range(1, min(WINDOW + 1, count)):
            differing = np.bitwise_count(ordered[step:] ^ ordered[:-step]).sum(axis=1)
            close = np.flatnonzero(differing <= MOST_DIFFERING_BITS)
            left, right = order[close], order[close + step]
            apart = roots[left] != roots[right]
            if apart.any():
                left, right = left[apart], right[apart]
                same = confirm(left, right)
                roots = connected(count, roots[left[same]], roots[right[same]])[roots]
    return roots


def _are_copies(media: Sequence[tuple[Floats, Scaling]], left: Ints, right: Ints) -> Mask:
    def compare(pairs: slice) -> Mask:
        same = np.ones(len(left[pairs]), bool)
        for features, scaling in media:
            ours, theirs = features[left[pairs]], features[right[pairs]]
            gap = normalise(scaling(ours)) - normalise(scaling(theirs))
            same &= np.square(gap).sum(axis=1) <= 2 * (1 - SAME)
            same &= presence(ours) == presence(theirs)
        return same

    return in_blocks(compare, len(left))
