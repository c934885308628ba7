"""What names and examples say of a sample's points, and which points they leave to others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.methods.steering.examples import ExampleRows
from mediakin.methods.steering.regression import gaussian_kernel, ridge_weights
from mediakin.methods.steering.spreading import Smoother, scaled, standardised
from mediakin.numeric.blocks import TINY, Floats, Ints, Mask, one_hot
from mediakin.numeric.kmeans import cluster_sums
from mediakin.numeric.neighbours import neighbour_mean

BEST_FEW, COMPANY = 3, 9  # a name is judged by so many objects, each with so many neighbours
LONE_MATCH = 0.5  # or by this much of its single best, which chance alone makes higher
# In a narrow collection any abstract word beats chance, but not by nearly as much as true names do.
LEAST_OF_USUAL, BEYOND_DOUBT = 0.45, 2.5
LEAST_IF_ONLY = 0.8  # with no other clusters, a vague name's objects would have nowhere to go
# The objects that a name has drawn must on average match it by such a share of their best other
# name, and by so much more. The vaguest true names of the tuning corpora just do.
FOUNDED, FOUNDED_IF_ONLY = (0.5, 0.25), (0.7, -0.05)
CERTAIN = 3  # such a match is kept even if the name has no group around it
# A category takes the clusters whose mean prior reaches a share of its best cluster's. The higher
# that is, the narrower the category, so the share grows with its cube, and would be 1 at so many
# standard deviations. Examples cover only part of their class, so their share is smaller.
NARROWEST, NARROWEST_WITH_EXAMPLES, LARGEST_SHARE = 3.5, 6, 0.85
LOWEST_BAR = 0.5
OTHERS_WEIGHT = 0.7  # of the median category in each one's bar, since one name's best is noisy
# A cluster that matches a name less, beside the name's best objects, merely holds those few.
LEAST_OF_BEST = 0.15
NEARLY_AS_WELL = 0.9  # as a name's best cluster: where most objects are of one category
FITS_ALL = 0.5  # the same, for the worst cluster, if a name describes the whole collection
SEED_SHARE = 0.8  # of a category's best priors: such objects start in it, whatever their cluster
NAME_WORTH = 0.1  # a standard deviation of a name's scores, where an example counts 1
DECISIVE = 10  # standard deviations


@dataclass(frozen=True)
class NameMatches:
    """How well one medium of each object matches each name, where 1 is just beyond chance."""

    scores: Floats  # (objects, categories); NaN for an absent medium, or a category of examples
    weight: float


class Priors:
    """`scores` are (points, categories), for those that `matched` by name or have examples."""

    def __init__(
        self,
        points: Floats,
        media: Sequence[NameMatches],
        examples: ExampleRows,
        k: int,
        neighbours: Ints,
        only: bool,
    ) -> None:
        self._neighbours, self.smooth = neighbours, Smoother(neighbours, k)
        named, media = self._matching(media, k, LEAST_IF_ONLY if only else 1)
        self.matched = np.flatnonzero(named | np.isin(np.arange(k), examples.classes))
        self.examples = ExampleRows(examples.rows, np.searchsorted(self.matched, examples.classes))
        self._has_examples = np.isin(self.matched, examples.classes)

        shape = (len(points), len(self.matched))
        by_name, self._matches, weights = np.zeros((3, *shape), np.float32)
        for medium in media:
            scores = np.where(named, medium.scores, np.nan)[:, self.matched]
            by_name += medium.weight * standardised(scores)
            self._matches += medium.weight * np.nan_to_num(scores)
            weights += medium.weight * ~np.isnan(scores)
        self._matches /= weights + TINY
        self._is_read, self._only = weights.sum(axis=1, keepdims=True) > 0, only
        by_name = standardised(np.where(weights > 0, by_name / (weights + TINY), np.nan))
        likeness = points @ self.examples.directions(points, len(self.matched)).T
        by_example = standardised(np.where(self._has_examples, likeness, np.nan))
        sources = named[self.matched].astype(np.float32) + self._has_examples
        self.scores = standardised((by_name + by_example) / sources)
        if len(examples):
            self._tell_apart(points, by_name)

    def _tell_apart(self, points: Floats, by_name: Floats) -> None:
        """Likeness says how near a point is to the examples' classes, and regression to which."""
        rows, own = self.examples.rows, self._has_examples
        expected = NAME_WORTH * by_name[:, own] + 1 / np.count_nonzero(own)
        errors = one_hot(self.examples.classes, len(own))[:, own] - expected[rows]
        kernel = gaussian_kernel(points, points[rows])
        apart = scaled(expected + kernel @ ridge_weights(kernel[rows], errors))
        nearest = self.scores[:, own].max(axis=1, keepdims=True)
        self.scores[:, own] = apart - apart.max(axis=1, keepdims=True) + nearest

    def _matching(
        self, media: Sequence[NameMatches], k: int, least: float
    ) -> tuple[Mask, list[NameMatches]]:
        """The names that match something, and the media that understand most names."""
        passing = np.zeros((len(media), k), bool)
        for passes, medium in zip(passing, media, strict=True):
            best = self._best(np.nan_to_num(medium.scores))
            usual = np.median(best[best >= 1]) if best.max() >= 1 else 0
            passes[:] = best >= np.clip(LEAST_OF_USUAL * usual, least, BEYOND_DOUBT)
        counts = passing.sum(axis=1)
        # Pictures make nothing of names in another language, and would only add noise.
        understanding = [
            it for it, count in zip(media, counts, strict=True) if 2 * count >= counts.max()
        ]
        return passing.sum(axis=0) > 0, understanding

    def _best(self, scores: Floats) -> Floats:
        company = self._neighbours[:, : int(np.clip(len(scores) // 5, 1, COMPANY))]
        means = neighbour_mean(scores, np.column_stack([np.arange(len(scores)), company]), 0)
        together = np.sort(means, axis=0)[-BEST_FEW:].mean(axis=0)
        return np.asarray(np.maximum(together, LONE_MATCH * scores.max(axis=0)))

    def unfounded(self, labels: Ints) -> Ints:
        """The names whose objects hardly match them, or match another name much better.

        Any name draws some objects, however little it has to do with them.
        """
        k, (share, least) = len(self.matched), FOUNDED_IF_ONLY if self._only else FOUNDED
        members = one_hot(np.minimum(labels, k), k + 1)[:, :k] * self._is_read
        means = members.T @ self._matches / (members.sum(axis=0)[:, None] + TINY)
        rivals = (means * (1 - np.eye(k))).max(axis=1)
        is_weak: Mask = means.diagonal() < share * rivals + least
        return self.matched[is_weak & ~self._has_examples]

    def decisive(self, categories: Ints) -> tuple[Ints, Ints]:
        """The points that match one of these names beyond doubt and best of all, and that name."""
        best = self.matched[self._matches.argmax(axis=1)]
        rows = np.flatnonzero((self._matches.max(axis=1) >= CERTAIN) & np.isin(best, categories))
        rows = np.setdiff1d(rows, self.examples.rows)
        return rows, best[rows]

    def beside_clusters(self, clusters: Ints) -> tuple[Floats, Floats]:
        """Priors and first scores, with further columns for the clusters that no category takes.

        `clusters` are those that the points form when nothing is said of them.
        """
        k, sizes = len(self.matched), np.bincount(clusters)[:, None]
        means = cluster_sums(self.scores, clusters, len(sizes)) / sizes
        peaks = means.max(axis=0)
        usual = (1 - OTHERS_WEIGHT) * peaks + OTHERS_WEIGHT * np.median(peaks)
        shares = (usual / np.where(self._has_examples, NARROWEST_WITH_EXAMPLES, NARROWEST)) ** 3
        bars = np.maximum(usual * np.minimum(shares, LARGEST_SHARE), LOWEST_BAR)
        bars = np.minimum(bars, peaks).astype(np.float32)

        matches = cluster_sums(self._matches, clusters, len(sizes)) / sizes
        as_well = (matches >= NEARLY_AS_WELL * matches.max(axis=0)) & (matches >= 1)
        as_well |= matches.min(axis=0) >= np.maximum(FITS_ALL * matches.max(axis=0), LEAST_IF_ONLY)
        is_broad = matches.max(axis=0) >= LEAST_OF_BEST * self._best(self._matches)
        is_broad |= self._has_examples
        bars = np.where(is_broad, bars, SEED_SHARE * self._best(self.scores))
        taken = (((means >= bars) | as_well) & is_broad).any(axis=1)
        taken[clusters[self.examples.rows]] = True

        smoothed = self.smooth(self.scores)
        seeds = taken[clusters] | (smoothed >= SEED_SHARE * self._best(self.scores)).any(axis=1)
        left, numbers = np.unique(clusters[~seeds], return_inverse=True)
        labels = smoothed.argmax(axis=1)
        labels[~seeds] = k + numbers
        # Against a free cluster, an object must reach the bar of its likeliest category.
        against = np.tile(bars[self.scores.argmax(axis=1), None], len(left))
        against[as_well.any(axis=1)[clusters]] -= DECISIVE
        return np.hstack([self.scores, against]), DECISIVE * one_hot(labels, k + len(left))
