"""A family is a set of media that meet on the same objects. It has one space of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import msgspec
import numpy as np

from mediakin.methods.consensus.agreement import MediumSample
from mediakin.numeric.blocks import TINY, Floats, Ints, Mask, exact_directions, lengths_of
from mediakin.numeric.components import Linear, principal_axes, width_for
from mediakin.numeric.neighbours import connected, largest, rank_weights

MOST_DONORS = 2000  # every object that lacks a medium is compared with them all
NEIGHBOURS = 10
FEWEST_MEETINGS = 10  # an estimate needs that many neighbours
WIDEST = 256  # however large k is


@dataclass(frozen=True)
class Imputer:
    """From medium `source` to medium `target`, learnt on objects that have both.

    The estimate is half a regression, which is steady, and half the nearest such objects, which
    keep the detail.
    """

    source: int
    target: int
    keys: Floats
    values: Floats
    regression: Linear

    def __call__(self, points: Floats) -> Floats:
        donors = largest(exact_directions(points) @ self.keys.T, NEIGHBOURS)
        estimate = self.regression(points)
        for column, weight in zip(donors.T, rank_weights(donors.shape[1]), strict=True):
            estimate += weight * self.values[column]
        return estimate / 2


def fit_imputer(source: int, target: int, ours: Floats, theirs: Floats) -> Imputer:
    # No component's variance exceeds 1, so this ridge halves the strongest; 2 undoes that.
    ridge = len(ours) * np.eye(ours.shape[1], dtype=np.float32)
    slopes = 2 * np.linalg.solve(ours.T @ ours + ridge, ours.T @ theirs)
    donors = np.linspace(0, len(ours) - 1, min(len(ours), MOST_DONORS)).astype(np.intp)
    return Imputer(
        source, target, exact_directions(ours[donors]), theirs[donors], Linear.of(slopes.T)
    )


class Family(msgspec.Struct, frozen=True, rename={"imputers": "bridges"}):
    """`media` are positions among all media; `weights` and `imputers` count within the family."""

    media: tuple[int, ...]
    weights: Floats
    imputers: tuple[Imputer, ...]
    shared: Linear

    def place(self, components: Sequence[Floats], has: Mask) -> Floats:
        """Points for objects with these components and this presence (n, media), in the family."""
        return self.shared(self.joined(components, has))

    def joined(self, components: Sequence[Floats], has: Mask) -> Floats:
        """The media that count side by side, with the absent ones estimated."""
        counted = has * self.weights
        # A medium that was left out speaks only for an object that has nothing else.
        voices = np.where(counted.any(axis=1, keepdims=True), counted, has)
        voices /= np.maximum(voices.sum(axis=1, keepdims=True), TINY)
        filled = {m: components[m].copy() for m in np.flatnonzero(self.weights).tolist()}
        for imputer in self.imputers:
            voice = voices[:, imputer.source]
            if (rows := ~has[:, imputer.target] & (voice > 0)).any():
                estimate = imputer(components[imputer.source][rows])
                filled[imputer.target][rows] += voice[rows, None] * estimate
        return np.hstack([part * np.sqrt(self.weights[m]) for m, part in filled.items()])


def meets(ours: Mask, theirs: Mask) -> bool:
    """One captioned photo in a folder of photos and notes does not tie those media together."""
    shared = int(np.sum(ours & theirs))
    return shared > 0 and shared >= min(FEWEST_MEETINGS, ours.sum() / 2, theirs.sum() / 2)


def find_families(has: Mask) -> list[Ints]:
    links = np.array([[meets(ours, theirs) for theirs in has.T] for ours in has.T])
    roots = connected(len(links), *np.nonzero(links))
    return [np.flatnonzero(roots == root) for root in np.unique(roots)]


def fit_family(
    media: Ints, samples: Sequence[MediumSample], weights: Floats, k: int | None
) -> Family:
    samples = [samples[medium] for medium in media]
    imputers = []
    for source, target in permutations(range(len(samples)), 2):
        ours, theirs = samples[source], samples[target]
        if weights[target] and (both := ours.has & theirs.has).any():
            imputers.append(fit_imputer(source, target, ours.points[both], theirs.points[both]))
    shares = (weights / weights.sum()).astype(np.float32)
    family = Family(tuple(media.tolist()), shares, tuple(imputers), Linear.of(np.eye(1)))
    has = np.column_stack([sampled.has for sampled in samples])
    joined = family.joined([sampled.points for sampled in samples], has)[has.any(axis=1)]
    # Each medium's components have about equal variance, so the directions that lead here are
    # those in which the media vary together.
    axes, _ = principal_axes(joined, min(max(width_for(len(joined)), 3 * (k or 0)), WIDEST))
    typical_length = np.mean(lengths_of(joined @ axes.T)) or 1
    return msgspec.structs.replace(family, shared=Linear.of(axes / typical_length))
