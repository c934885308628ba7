"""The joint vector: every medium's features side by side, each centred and of the same length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.methods.base import Channel
from mediakin.methods.weights import LAST_RESORT, asked_weights, notes_on
from mediakin.numeric.blocks import Floats, in_blocks, normalise
from mediakin.numeric.components import Scaling, fit_scaling
from mediakin.numeric.sampling import presence

SCALING_SAMPLE = 4000


@dataclass(frozen=True)
class JointSpace:
    """Points have length 1. An absent medium counts as the average one."""

    scalings: tuple[Scaling, ...]
    weights: Floats
    notes: tuple[str, ...]

    @property
    def agreement(self) -> Floats:
        return np.full((len(self.weights),) * 2, np.nan)

    def disagreement(self, media: Sequence[Floats]) -> Floats:
        return np.full(len(media[0]), np.nan, np.float32)

    def transform(self, media: Sequence[Floats]) -> Floats:
        return in_blocks(lambda rows: self.place([x[rows] for x in media]), len(media[0]))

    def place(self, block: Sequence[Floats]) -> Floats:
        gains = np.sqrt(self.weights + LAST_RESORT).tolist()
        parts = zip(self.scalings, block, gains, strict=True)
        return normalise(np.hstack([gain * normalise(scaling(x)) for scaling, x, gain in parts]))


def fit_joint_space(channels: Sequence[Channel], seed: int) -> JointSpace:
    rng = np.random.default_rng(seed)
    scalings = []
    for channel in channels:
        rows = rng.permutation(np.flatnonzero(presence(channel.features)))[:SCALING_SAMPLE]
        sample = channel.features[np.sort(rows)]
        # The plain mean: the default method's own choice of centre is no part of the papers'.
        mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        scalings.append(Scaling(mean, fit_scaling(sample, channel.standardise).inverse_spread))
    weights = asked_weights(channels)
    notes = notes_on(channels, "joined with the others" if len(channels) > 1 else "the only medium")
    return JointSpace(tuple(scalings), weights / weights.sum(), notes)
