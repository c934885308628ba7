"""How well a clustering suits the sample, whatever its number of clusters, and the best one.

A score has three terms. Retention falls when a real cluster is cut, cohesion when two are joined,
and the elbow marks a scale beyond which more clusters explain little more. Unlike modularity,
the score has no resolution limit: two clusters are not joined merely because both are small.
"""

import numpy as np

from mediakin.methods.consensus.sample import PointSample
from mediakin.numeric.blocks import Floats, Ints
from mediakin.numeric.kmeans import cluster_sums
from mediakin.numeric.ward import Dendrogram

# Beside retention. Fitted to the true classes of 90 collections, made from twelve corpora.
COHESION_WEIGHT = 0.45
ELBOW_WEIGHT = 1.5
ELBOW_SPAN = 1.6  # an elbow is judged against so many times more and fewer clusters
DOUBT = 0.015  # a score that is this much lower is e times less likely to be the right one
STEP = 1.13  # between the numbers of clusters that are tried; their ARI is then about 0.9
ALIKE = 0.85  # as ARI: clusterings a step or two apart
SHARP = 0.1  # made-up groups have elbows above this, and real collections below
# Random starts find tighter clusters than Ward's only while these are few.
STARTS, STARTS_UP_TO = 6, 20
STARTS_FOR_GIVEN_K = 12  # one k can afford more


def score(sample: PointSample, labels: Ints, elbow: float) -> float:
    sizes, cohesion = _sizes_and_cohesion(sample, labels)
    # Weighed by size, small clusters would not count; unweighed, one stray handful would decide.
    retention = np.average(sample.retention(labels), weights=np.sqrt(sizes))
    tight = np.average(np.sqrt(cohesion), weights=sizes)
    return float(retention + COHESION_WEIGHT * tight + ELBOW_WEIGHT * elbow)


def cluster_into(sample: PointSample, k: int) -> Ints:
    starts = STARTS_FOR_GIVEN_K * STARTS_UP_TO // max(k, STARTS_UP_TO)
    return sample.cells_for(k).cluster(k, sample.rng, starts)


def find_clusters(sample: PointSample) -> Ints:
    """Of clusterings at all scales, one that scores well and is like the others that do.

    The highest score alone jumps between distant numbers of clusters from one seed to the next.
    """
    fine, families = sample.fine, len(np.unique(sample.families))
    fewest, most = max(2, families), len(fine.sums) // 2
    if most < fewest:
        return cluster_into(sample, families)
    by_ward = explained_by_cuts(sample, fine.of_point, fine.tree)
    # Even steps can miss a sharp elbow.
    ward_elbows = elbows(by_ward)[fewest - 1 : most]
    sharpest = fewest + int(ward_elbows.argmax())
    if ward_elbows.max() < SHARP:
        # Clusters that are far smaller than a neighbourhood cannot be told from chance pairs.
        most = int(np.clip(3 * len(sample) // (2 * sample.judges.shape[1]), fewest, most))
    steps = np.geomspace(fewest, most, 2 + int(np.log(most / fewest) / np.log(STEP)))
    counts = sorted({min(sharpest, most), *np.rint(steps).astype(int).tolist()})
    tried = [
        sample.cells_for(k).cluster(k, sample.rng, STARTS * (k <= STARTS_UP_TO)) for k in counts
    ]

    explained = [np.dot(*_sizes_and_cohesion(sample, labels)) / len(sample) for labels in tried]
    curve = by_ward.copy()
    curve[fewest - 1 : most] = np.interp(np.log(range(fewest, most + 1)), np.log(counts), explained)
    bends = elbows(curve)[np.subtract(counts, 1)]
    scores = np.array([score(sample, *each) for each in zip(tried, bends, strict=True)])
    return _most_central(tried, scores)


def explained_by_cuts(sample: PointSample, of_point: Ints, tree: Dendrogram) -> Floats:
    """The points' mean cohesion at each cut, into 1, 2 ... clusters, of a tree of their groups."""
    sums = tree.totals(cluster_sums(sample.points, of_point, len(tree.order)))
    sizes = tree.totals(np.bincount(of_point))
    return tree.cut_totals(sizes * _cohesion(sums, sizes)) / len(sample)


def elbows(explained: Floats, times: float = ELBOW_SPAN) -> Floats:
    """How sharply that curve bends at 1, 2 ... clusters, on a logarithmic scale."""
    scales, span = np.log(np.arange(1, len(explained) + 1)), np.log(times)
    # Towards single points the curve falls, since these have no cohesion. That is no elbow.
    rising = np.maximum.accumulate(explained)
    sides = [np.interp(scales + step, scales, rising) for step in (-span, span)]
    return np.asarray(2 * explained - sides[0] - sides[1])


def _sizes_and_cohesion(sample: PointSample, labels: Ints) -> tuple[Ints, Floats]:
    sizes = np.bincount(labels)
    return sizes, _cohesion(cluster_sums(sample.points, labels, len(sizes)), sizes)


def _cohesion(sums: Floats, sizes: Floats | Ints) -> Floats:
    """The mean cosine between two different members. With the centre, tiny clusters would win."""
    return np.asarray(
        np.maximum(np.square(sums).sum(axis=1) - sizes, 0) / np.maximum(sizes * (sizes - 1), 1)
    )


def _most_central(tried: list[Ints], scores: Floats) -> Ints:
    """Near the one with the highest expected ARI, the finest that scores about as well as any.

    Of two such, the coarser more often joins real clusters than the finer cuts one.
    """
    odds = np.exp((scores - scores.max()) / DOUBT)
    likely = np.flatnonzero(odds > 0.01)
    likeness = np.eye(len(likely))
    for a, b in zip(*np.triu_indices(len(likely), 1), strict=True):
        likeness[a, b] = likeness[b, a] = _ari(tried[likely[a]], tried[likely[b]])
    alike = likely[likeness[np.argmax(likeness @ odds[likely])] >= ALIKE]
    return tried[int(alike[scores[alike] >= scores[alike].max() - DOUBT].max())]


def _ari(ours: Ints, theirs: Ints) -> float:
    """The adjusted Rand index. scikit-learn's would cost every run half a second to import."""

    def pairs(labels: Ints) -> float:
        sizes = np.bincount(labels)
        return float(sizes @ (sizes - 1))

    both, mine, yours = pairs(ours * (theirs.max() + 1) + theirs), pairs(ours), pairs(theirs)
    chance = mine * yours / max(1, len(ours) * (len(ours) - 1))
    return 1.0 if mine == yours == both else (both - chance) / ((mine + yours) / 2 - chance)
