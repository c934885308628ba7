"""Copies by their features alone, where there is nothing else to compare."""

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, Mask, in_blocks, normalise
from mediakin.numeric.components import fit_scaling
from mediakin.numeric.duplicates import SAME, SCALING_SAMPLE
from mediakin_services.mapper.copies.candidates import Pairs, nearest_earlier
from mediakin_services.mapper.copies.matching import Matches, match

DIMENSIONS = 128  # of a random projection, which moves a cosine of 0.9 by about 0.02


class VectorMatcher:
    def __init__(self, features: Floats, standardise: bool) -> None:
        self._features = features
        self._scaling = fit_scaling(features[:: -(-len(features) // SCALING_SAMPLE)], standardise)

    def matches(self, known: Matches | None = None) -> Matches:
        known = known or Matches.pending(len(self._features))
        return match(known, self.candidates(SAME - 0.02, known.is_pending), self.compare)

    def candidates(self, least: float, pending: Mask) -> Pairs:
        count, width = self._features.shape
        axes = np.random.default_rng(0).standard_normal((width, DIMENSIONS), np.float32)
        sketches = in_blocks(lambda rows: self._scaling(self._features[rows]) @ axes, count)
        return nearest_earlier(sketches, least, pending)

    def compare(self, later: Ints, earlier: Ints) -> Floats:
        def block(pairs: slice) -> Floats:
            ours, theirs = (self._scaling(self._features[it[pairs]]) for it in (later, earlier))
            cosines = np.einsum("ij,ij->i", normalise(ours), normalise(theirs))
            return np.where(cosines >= SAME, cosines.clip(max=1), 0)

        return in_blocks(block, len(later))
