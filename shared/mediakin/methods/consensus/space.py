"""One space for all media, in which what they share dominates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.consensus.agreement import (
    UNRELATED_BELOW,
    Comparison,
    MediumSample,
    agreement_matrix,
    fit_comparison,
    mean_disagreement,
)
from mediakin.methods.consensus.family import Family, find_families, fit_family
from mediakin.methods.consensus.weighing import weigh
from mediakin.numeric.blocks import Floats, Ints, Mask, in_blocks, serial_blas
from mediakin.numeric.components import Projection, fit_projection
from mediakin.numeric.duplicates import HANDFUL, thin_copies
from mediakin.numeric.sampling import distinct_rows, presence

SAMPLE_SIZE = 4000
FEWEST_PER_MEDIUM = 500
COMPONENTS = 128
# The coordinate that marks a family. It puts families further apart than any two of their clusters.
FAMILY_MARK = 0.9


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
        components = [project(x) for project, x in zip(self.projections, media, strict=True)]
        return components, np.column_stack([presence(x) for x in media])

    def _place(self, media: Sequence[Floats]) -> Floats:
        components, has = self._components(media)
        # The rare object that spans families goes with the one whose media count for most.
        claims = has * (self.weights + 1e-9)
        homes = np.argmax([claims[:, family.media].sum(axis=1) for family in self.families], axis=0)
        columns = []
        for number, family in enumerate(self.families):
            own = has[:, family.media] & (homes == number)[:, None]
            lives_here = own.any(axis=1, keepdims=True)
            columns.append(family.place([components[m] for m in family.media], own) * lives_here)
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
        sample = _sample(media, has, rng)
        projections, samples = _medium_samples(sample, standardise, np.ones(len(media), bool))
        agreements = agreement_matrix(samples, rng)
        groups = find_families(np.column_stack([sampled.has for sampled in samples]))
        counted, notes = weigh(samples, has.mean(axis=0), agreements, groups, asked, rng)
        # Objects whose every medium was left out must still be placed by something.
        placing = counted.copy()
        for group in groups:
            placing[group] += not counted[group].any()
        if not placing.all():
            projections, samples = _medium_samples(sample, standardise, placing > 0)
        families = tuple(fit_family(group, samples, placing[group], k) for group in groups)
        comparisons = tuple(_comparisons(samples, agreements))
    for group in groups:
        counted[group] *= has[:, group].any(axis=1).mean()
    return SharedSpace(
        projections, families, comparisons, counted / counted.sum(), agreements, notes
    )


def _medium_samples(
    sample: Sequence[Floats], standardise: Sequence[bool], counted: Mask
) -> tuple[tuple[Projection, ...], list[MediumSample]]:
    """Each medium's components, fitted with near-copies in the `counted` media thinned out."""
    kept = thin_copies([*compress(sample, counted)], [*compress(standardise, counted)])
    kept |= ~np.any([presence(x) for x in compress(sample, counted)], axis=0)
    for features in sample:
        if not presence(features)[kept].any():
            kept |= presence(features)
    projections, samples = [], []
    for features, standard in zip((x[kept] for x in sample), standardise, strict=True):
        present = presence(features)
        projections.append(project := fit_projection(features[present], COMPONENTS, standard))
        samples.append(MediumSample(project.scaling(features), project(features), present))
    return tuple(projections), samples


def _comparisons(samples: Sequence[MediumSample], agreements: Floats) -> Iterator[Comparison]:
    for a, b in np.argwhere(np.triu(agreements >= UNRELATED_BELOW, 1)).tolist():
        both = samples[a].has & samples[b].has
        weight = float(agreements[a, b])
        yield fit_comparison(a, b, samples[a].points[both], samples[b].points[both], weight)


def _check(has: Mask, asked: Sequence[float | None]) -> None:
    if not has.any(axis=0).all():
        raise MediakinError(f"No object has medium {has.any(axis=0).argmin()}; leave it out.")
    if not all(weight is None or 0 <= weight < np.inf for weight in asked):
        raise MediakinError(f"A medium's weight must be 0 or more, but these are {asked}.")
    if all(weight == 0 for weight in asked):
        raise MediakinError("Every medium has weight 0; give at least one a weight above 0.")


def _sample(media: Sequence[Floats], has: Mask, rng: np.random.Generator) -> list[Floats]:
    """A sample of different objects, in which rare media are well represented."""
    order = rng.permutation(len(has))
    rows: Ints = distinct_rows(media, order, SAMPLE_SIZE) if len(has) > HANDFUL else np.sort(order)
    for present in has.T:
        if present[rows].sum() < min(FEWEST_PER_MEDIUM, present.sum()):
            rows = np.union1d(rows, distinct_rows(media, order[present[order]], FEWEST_PER_MEDIUM))
    return [np.asarray(features[rows], np.float32) for features in media]
