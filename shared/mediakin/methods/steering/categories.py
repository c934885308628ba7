"""Fitting a partition to the user's categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.consensus.boundaries import fit_boundaries
from mediakin.methods.consensus.fitting import cluster_sample, rows_to_fit, with_levels
from mediakin.methods.consensus.partition import NestedPartition
from mediakin.methods.consensus.sample import PointSample, emphasised
from mediakin.methods.steering.examples import ExampleRows
from mediakin.methods.steering.partition import PinnedBoundaries, Pins, SteeredPartition
from mediakin.methods.steering.priors import NameMatches, Priors
from mediakin.methods.steering.spreading import spread
from mediakin.numeric.blocks import Floats, Ints, Mask, exact_directions, normalise, serial_blas
from mediakin.numeric.duplicates import HANDFUL
from mediakin.numeric.kmeans import by_falling_size
from mediakin.numeric.neighbours import largest, renumbered
from mediakin.numeric.sampling import distinct_rows

MOST_EXAMPLES = 2000  # that are learnt from; the others are only kept in their classes
BEST_PER_CLASS = 10  # join the sample, so that a rare category is not missed
ATTEMPTS = 4  # each without the names that the last one showed to be unfounded
FEWEST_FREE = 6  # fewer objects that fit no category are not divided, nor left as a remnant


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
        own = replace(guidance, media=media, examples=examples.within(rows))
        classes, count = _categorise(sample, fitted, remoteness, own, k), len(own.categories)
        # The free clusters do better than new ones, but are too coarse in a handful of points.
        if (left := classes >= count).any() and (k or left.all() or len(rows) <= HANDFUL):
            wanted = k and max(1, k - len(np.unique(classes[~left])))
            classes[left] = count + _cluster_rest(sample, fitted, remoteness, left, wanted)
        return _partition(points, sample, fitted, classes, guidance)


def _categorise(
    sample: PointSample, fitted: Floats, remoteness: Floats, guidance: Guidance, k: int | None
) -> Ints:
    """Each point's category, or a higher number for a free cluster."""
    points, count, media = normalise(fitted), len(guidance.categories), guidance.media
    clusters = cache(lambda: cluster_sample(sample, fitted, k and min(k, len(points)), remoteness))
    kept: list[tuple[Ints, Ints]] = []
    for attempts_left in reversed(range(ATTEMPTS)):
        priors = Priors(points, media, guidance.examples, count, sample.neighbours, guidance.only)
        if not (matched := len(priors.matched)):
            if guidance.only:
                raise MediakinError(
                    "No category matches any object. Describe them in the objects' own words, give "
                    "examples (--labels), or leave --only-categories out."
                )
            classes = np.full(len(points), count)
            break
        prior, start = priors.scores, priors.smooth(priors.scores)
        if not guidance.only and (k is None or k > matched):
            prior, start = priors.beside_clusters(clusters())
        shares = spread(points, prior, start, priors.examples, priors.smooth)
        if len(points) > HANDFUL:
            sizes = np.bincount(shares.argmax(axis=1), minlength=shares.shape[1])
            shares[:, matched + np.flatnonzero(sizes[matched:] < FEWEST_FREE)] = -1
        labels = shares.argmax(axis=1)
        classes = np.append(priors.matched, count + np.arange(shares.shape[1]))[labels]
        if not (attempts_left and len(unfounded := priors.unfounded(labels))):
            break
        kept.append(priors.decisive(unfounded))
        is_dropped = np.isin(np.arange(count), unfounded)
        media = [replace(it, scores=np.where(is_dropped, np.nan, it.scores)) for it in media]
    for rows, own in reversed(kept):
        classes[rows] = own
    return classes


def sample_with(
    points: Floats, wanted: Sequence[Ints], remoteness: Floats, rng: np.random.Generator
) -> tuple[Ints, PointSample]:
    """The rows that any fit would use, and then the `wanted` ones."""
    rows = rows_to_fit(points, remoteness, 1, rng)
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
    if k == 1 or (k is None and distinct < FEWEST_FREE):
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
