"""Fitting a partition to the user's categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.consensus.boundaries import fit_boundaries
from mediakin.methods.consensus.fitting import cluster_sample, sample_rows, with_levels
from mediakin.methods.consensus.partition import NestedPartition
from mediakin.methods.consensus.sample import PointSample, emphasised
from mediakin.methods.steering.examples import ExampleRows
from mediakin.methods.steering.partition import PinnedBoundaries, Pins, SteeredPartition
from mediakin.methods.steering.priors import NameMatches, Priors
from mediakin.methods.steering.spreading import spread
from mediakin.numeric.blocks import Floats, Ints, Mask, exact_directions, normalise, serial_blas
from mediakin.numeric.kmeans import by_falling_size
from mediakin.numeric.neighbours import largest, renumbered
from mediakin.numeric.sampling import distinct_rows

MOST_EXAMPLES = 2000  # that are learnt from; the others are only kept in their classes
BEST_PER_CLASS = 10  # join the sample, so that a rare category is not missed
FEWEST_TO_DIVIDE = 6  # fewer objects that fit no category stay together


@dataclass(frozen=True)
class Guidance:
    categories: tuple[str, ...]
    media: Sequence[NameMatches]
    examples: ExampleRows
    only: bool = False  # whether to make no other cluster


def fit_steered(
    points: Floats, guidance: Guidance, k: int | None, seed: int, remoteness: Floats | None = None
) -> SteeredPartition:
    """`k` counts all clusters that hold objects. It never takes a category away."""
    rng = np.random.default_rng(seed)
    remoteness = np.ones(len(points), np.float32) if remoteness is None else remoteness
    with serial_blas():
        examples = guidance.examples.first_of_each(MOST_EXAMPLES)
        best = (
            largest(np.nan_to_num(it.scores.T, nan=-np.inf), BEST_PER_CLASS)[
                np.any(it.scores > 1, 0)
            ]
            for it in guidance.media
        )
        rows, sample = sample_with(points, [examples.rows, *best], remoteness, rng)
        fitted, remoteness = np.asarray(points[rows], np.float32), remoteness[rows]
        media = [replace(it, scores=it.scores[rows]) for it in guidance.media]
        count = len(guidance.categories)
        priors = Priors(
            normalise(fitted), media, examples.within(rows), count, sample.neighbours, guidance.only
        )
        matched = len(priors.matched)
        if guidance.only and not matched:
            raise MediakinError(
                "No category matches any object. Describe them in the objects' own words, give "
                "examples (--labels), or leave --only-categories out."
            )
        labels: Ints = np.zeros(len(rows), np.intp)
        if matched:
            prior, start = priors.scores, priors.smooth(priors.scores)
            if not guidance.only and (k is None or k > matched):
                prior, start = priors.beside_clusters(
                    cluster_sample(sample, fitted, k and min(k, len(rows)), remoteness)
                )
            labels = spread(normalise(fitted), prior, start, priors.examples, priors.smooth)
        if (left := labels >= matched).any():
            wanted = k and max(1, k - len(np.unique(labels[~left])))
            labels[left] = matched + _cluster_rest(sample, fitted, remoteness, left, wanted)
        classes = np.append(priors.matched, count + np.arange(labels.max() + 1))[labels]
        return _partition(points, sample, fitted, classes, guidance)


def sample_with(
    points: Floats, wanted: Sequence[Ints], remoteness: Floats, rng: np.random.Generator
) -> tuple[Ints, PointSample]:
    """The rows that any fit would use, and then the `wanted` ones."""
    rows = sample_rows(points, remoteness, 1, rng)
    rows = np.append(rows, np.setdiff1d(np.concatenate([it.ravel() for it in wanted]), rows))
    return rows, PointSample(*emphasised(np.asarray(points[rows], np.float32)), rng)


def _cluster_rest(
    sample: PointSample, fitted: Floats, remoteness: Floats, left: Mask, k: int | None
) -> Ints:
    """About their own centre, as if they were the whole collection."""
    rows = np.flatnonzero(left)
    points, families = fitted[rows], renumbered(sample.families[rows])
    distinct = len(distinct_rows([points], np.arange(len(rows)), len(rows), exact_directions))
    k = k and min(k, distinct)
    if k == 1 or (k is None and distinct < FEWEST_TO_DIVIDE):
        return np.zeros(len(rows), np.intp)
    for family in range(families.max() + 1):
        points[families == family] -= points[families == family].mean(axis=0)
    rest = PointSample(emphasised(points)[0], families, sample.rng, k or 1)
    return cluster_sample(rest, points, k, remoteness[rows])


def _partition(
    points: Floats, sample: PointSample, fitted: Floats, classes: Ints, guidance: Guidance
) -> SteeredPartition:
    """`classes` count through the categories, and then through the other clusters."""
    held, labels = np.unique(classes, return_inverse=True)
    examples = ExampleRows(guidance.examples.rows, np.searchsorted(held, guidance.examples.classes))
    flat = fit_boundaries(fitted, labels)
    boundaries = PinnedBoundaries(flat.evidence, flat.offsets, Pins.of(points, examples))
    inhabited = np.unique(boundaries.labels(fitted))
    sizes = np.bincount(boundaries.select(inhabited).labels(points))
    columns = inhabited[order := by_falling_size(sizes)]
    partition = NestedPartition(boundaries.select(columns))
    partition = with_levels(partition, sample, points, fitted, sizes[order])

    by_class = dict(enumerate(guidance.categories))
    names = [by_class.pop(it, None) for it in held[columns].tolist()]
    return SteeredPartition(**vars(partition), categories=(*names, *by_class.values()))
