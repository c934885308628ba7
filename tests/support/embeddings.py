"""Made-up embeddings with known topics, for the clustering tests."""

import numpy as np

from mediakin.methods.base import Channel
from mediakin.methods.consensus.space import fit_shared_space


def topic_media(sizes, media=2, noise=0.5, width=48, seed=0):
    """Shuffled objects of `len(sizes)` topics, each medium a noisy view of the topic."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    views = [
        rng.normal(size=(len(sizes), width))[labels] + noise * rng.normal(size=(len(labels), width))
        for _ in range(media)
    ]
    return [view.astype(np.float32) for view in views], labels


def without(features, rows):
    """A copy in which these objects lack the medium."""
    lacking = features.copy()
    lacking[rows] = np.nan
    return lacking


def grouped_vectors(groups, width):
    """A noisy copy of its group's centre for each of `groups`."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(max(groups) + 1, width))
    return np.float32(centres[groups] + 0.3 * rng.normal(size=(len(groups), width)))


def same_partition(one, other):
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def space_of(media, k=None, weights=None, standardise=None):
    absent = [None] * len(media)
    channels = map(Channel, media, standardise or absent, weights or absent)
    return fit_shared_space(list(channels), k, 0)
