"""The user's weights for the media, in methods that have no say in them or add their own."""

from collections.abc import Sequence

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.base import Channel
from mediakin.numeric.blocks import Floats

# What a medium that is left out still counts for, so that it places objects that have no other.
LAST_RESORT = 1e-9


def asked_weights(channels: Sequence[Channel]) -> Floats:
    weights = np.array([1.0 if each.weight is None else each.weight for each in channels], float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise MediakinError(f"Weights must be 0 or more, and not all 0, but these are {weights}.")
    return weights


def notes_on(channels: Sequence[Channel], usual: str) -> tuple[str, ...]:
    return tuple(usual if each.weight is None else "weight set by you" for each in channels)
