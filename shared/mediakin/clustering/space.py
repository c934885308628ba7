"""One space for all media, in which what they share dominates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.clustering.agreement import UNRELATED_BELOW, View, agreement, agreement_matrix, weigh
from mediakin.clustering.blocks import Floats, Ints, Mask, in_blocks, serial_blas
from mediakin.clustering.components import Projection, fit_projection
from mediakin.clustering.disagreement import Comparison, fit_comparison, mean_disagreement
from mediakin.clustering.duplicates import originals
from mediakin.clustering.family import Family, find_families, fit_family
from mediakin.clustering.sampling import distinct_rows, presence
from mediakin.errors import MediakinError

SAMPLE_SIZE = 4000
FEWEST_PER_MEDIUM = 500
COMPONENTS = 128
NARROWEST, WIDEST = 96, 256
# The coordinate that marks a family. It puts families further apart than any two of their clusters.
FAMILY_MARK = 0.6


@dataclass(frozen=True)
class SharedSpace:
    """`weights` sum to 1, and `notes` give their reasons.

    `agreement` runs from 0 (unrelated) to 1, and is NaN for media that too few objects share.
    """

    projections: tuple[Projection, ...]
    families: tuple[Family, ...]
    comparisons: tuple[Comparison, ...]
    weights: Floats
    agreement: Floats
    notes: tuple[str, ...]

    def transform(self, media: Sequence[Floats]) -> Floats:
        """(n, d) points of length about 1, and shorter for objects unlike the fitted ones."""
        return in_blocks(lambda rows: self._place([x[rows] for x in media]), len(media[0]))

    def disagreement(self, media: Sequence[Floats]) -> Floats:
        """Per object: 0 where its media say the same, about 0.5 where they are strangers.

        NaN for an object that has no two media known to be related.
        """

        def measure(rows: slice) -> Floats:
            return mean_disagreement(self.comparisons, *self._components([x[rows] for x in media]))

        return in_blocks(measure, len(media[0]))

    def _components(self, media: Sequence[Floats]) -> tuple[list[Floats], Mask]:
        parts = [project(x) for project, x in zip(self.projections, media, strict=True)]
        return parts, np.column_stack([presence(x) for x in media])

    def _place(self, media: Sequence[Floats]) -> Floats:
        parts, has = self._components(media)
        # The rare object that spans families goes with the one whose media count for most.
        claims = has * (self.weights + 1e-9)
        homes = np.argmax([claims[:, family.media].sum(axis=1) for family in self.families], axis=0)
        columns = []
        for number, family in enumerate(self.families):
            own = has[:, family.media] & (homes == number)[:, None]
            lives_here = own.any(axis=1, keepdims=True)
            columns.append(family.place([parts[m] for m in family.media], own) * lives_here)
            if len(self.families) > 1:
                columns.append(np.float32(FAMILY_MARK) * lives_here)
        return np.hstack(columns)


def fit_shared_space(
    media: Sequence[Floats],
    k: int | None,
    seed: int,
    weights: Sequence[float | None] | None = None,
    standardise: Sequence[bool] | None = None,
) -> SharedSpace:
    """Fit on a sample of `media`: (n, width) arrays with NaN rows where a medium is absent.

    A weight replaces the automatic one, which is 1 for a medium that counts in full. Of two
    unrelated media the earlier is followed.
    """
    asked = list(weights or [None] * len(media))
    standardise = standardise or [False] * len(media)
    has = np.column_stack([presence(features) for features in media])
    _check(has, asked)
    rng = np.random.default_rng(seed)
    with serial_blas():
        sample = _sample(media, has, standardise, rng)
        projections, views = [], []
        for features, standard, coverage in zip(sample, standardise, has.mean(axis=0), strict=True):
            present = presence(features)
            projections.append(project := fit_projection(features[present], COMPONENTS, standard))
            coherence = _coherence(project.scaling(features[present]), rng) if len(media) > 1 else 1
            views.append(View(project(features), present, coverage, coherence))
        agreements = agreement_matrix(views, rng)
        width = int(np.clip(3 * (k or 0), NARROWEST, WIDEST))
        families, counted, notes = [], np.zeros(len(media)), [""] * len(media)
        for members in find_families(np.column_stack([view.has for view in views])):
            own = [views[m] for m in members]
            verdicts = weigh(own, agreements[np.ix_(members, members)], [asked[m] for m in members])
            for medium, (weight, note) in zip(members, verdicts, strict=True):
                counted[medium], notes[medium] = weight, note
            # Objects whose every medium was left out must still be placed by something.
            placing = counted[members] if counted[members].any() else np.ones(len(members))
            families.append(fit_family(members, own, placing, width))
            counted[members] *= has[:, members].any(axis=1).mean()
        comparisons = tuple(_comparisons(views, agreements))
    shares = counted if counted.any() else np.array([float(weight != 0) for weight in asked])
    shares /= shares.sum()
    return SharedSpace(
        tuple(projections), tuple(families), comparisons, shares, agreements, tuple(notes)
    )


def _comparisons(views: Sequence[View], agreements: Floats) -> Iterator[Comparison]:
    for a, b in np.argwhere(np.triu(agreements >= UNRELATED_BELOW, 1)).tolist():
        both = views[a].has & views[b].has
        weight = float(agreements[a, b])
        yield fit_comparison(a, b, views[a].points[both], views[b].points[both], weight)


def _check(has: Mask, asked: Sequence[float | None]) -> None:
    if not has.any(axis=0).all():
        raise MediakinError(f"No object has medium {has.any(axis=0).argmin()}; leave it out.")
    if not all(weight is None or 0 <= weight < np.inf for weight in asked):
        raise MediakinError(f"A medium's weight must be 0 or more, but these are {asked}.")
    if all(weight == 0 for weight in asked):
        raise MediakinError("Every medium has weight 0; give at least one a weight above 0.")


def _sample(
    media: Sequence[Floats], has: Mask, standardise: Sequence[bool], rng: np.random.Generator
) -> list[Floats]:
    """A sample in which rare media are well represented, and copies count once."""
    order = rng.permutation(len(has))
    rows: Ints = distinct_rows(media, order, SAMPLE_SIZE)
    for present in has.T:
        if present[rows].sum() < min(FEWEST_PER_MEDIUM, present.sum()):
            rows = np.union1d(rows, distinct_rows(media, order[present[order]], FEWEST_PER_MEDIUM))
    sample = [np.asarray(features[rows], np.float32) for features in media]
    kept = originals(sample, standardise)
    return [features[kept] for features in sample]


def _coherence(features: Floats, rng: np.random.Generator) -> float:
    if features.shape[1] < 2:
        return np.nan
    return agreement(features[:, 0::2], features[:, 1::2], rng)
