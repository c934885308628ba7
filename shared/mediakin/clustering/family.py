"""A family is a set of media that meet on the same objects. It has one space of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from mediakin.clustering.agreement import View
from mediakin.clustering.blocks import TINY, Floats, Ints, Mask, lengths_of
from mediakin.clustering.components import Linear, principal_axes
from mediakin.clustering.filling import Bridge, fit_bridge
from mediakin.clustering.neighbours import connected

FEWEST_MEETINGS = 10
NARROWEST, USUAL_WIDTH, WIDEST = 8, 96, 256
# With more columns than this allows, each object of a small collection gets one to itself.
OBJECTS_PER_COLUMN = 8


@dataclass(frozen=True)
class Family:
    """`media` are positions among all media; `weights` and the bridges count within the family."""

    media: tuple[int, ...]
    weights: Floats
    bridges: tuple[Bridge, ...]
    shared: Linear

    def place(self, parts: Sequence[Floats], has: Mask) -> Floats:
        """Points for objects with these components and this presence (n, media), in the family."""
        return self.shared(self.joined(parts, has))

    def joined(self, parts: Sequence[Floats], has: Mask) -> Floats:
        """The media that count side by side, with the absent ones estimated."""
        counted = has * self.weights
        # A medium that was left out speaks only for an object that has nothing else.
        voices = np.where(counted.any(axis=1, keepdims=True), counted, has)
        voices /= np.maximum(voices.sum(axis=1, keepdims=True), TINY)
        filled = {m: parts[m].copy() for m in np.flatnonzero(self.weights).tolist()}
        for bridge in self.bridges:
            voice = voices[:, bridge.source]
            if (rows := ~has[:, bridge.target] & (voice > 0)).any():
                estimate = bridge(parts[bridge.source][rows])
                filled[bridge.target][rows] += voice[rows, None] * estimate
        return np.hstack([part * np.sqrt(self.weights[m]) for m, part in filled.items()])


def meets(ours: Mask, theirs: Mask) -> bool:
    """One captioned photo in a folder of photos and notes does not tie those media together."""
    shared = int(np.sum(ours & theirs))
    return shared > 0 and shared >= min(FEWEST_MEETINGS, ours.sum() / 2, theirs.sum() / 2)


def find_families(has: Mask) -> list[Ints]:
    links = np.array([[meets(ours, theirs) for theirs in has.T] for ours in has.T])
    roots = connected(len(links), *np.nonzero(links))
    return [np.flatnonzero(roots == root) for root in np.unique(roots)]


def fit_family(media: Ints, views: Sequence[View], weights: Floats, k: int | None) -> Family:
    views = [views[medium] for medium in media]
    bridges = []
    for source, target in permutations(range(len(views)), 2):
        ours, theirs = views[source], views[target]
        if weights[target] and (both := ours.has & theirs.has).any():
            bridges.append(fit_bridge(source, target, ours.points[both], theirs.points[both]))
    shares = (weights / weights.sum()).astype(np.float32)
    family = Family(tuple(media.tolist()), shares, tuple(bridges), Linear.of(np.eye(1)))
    has = np.column_stack([view.has for view in views])
    joined = family.joined([view.points for view in views], has)[has.any(axis=1)]
    # Each medium's components have about equal variance, so the directions that lead here are
    # those in which the media vary together.
    usual = np.clip(len(joined) // OBJECTS_PER_COLUMN, NARROWEST, USUAL_WIDTH)
    axes, _ = principal_axes(joined, min(max(int(usual), 3 * (k or 0)), WIDEST))
    typical_length = np.mean(lengths_of(joined @ axes.T)) or 1
    return replace(family, shared=Linear.of(axes / typical_length))
