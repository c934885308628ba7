"""One space for all media, in which what they share dominates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import msgspec
import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.base import Channel
from mediakin.methods.consensus.agreement import (
    UNRELATED_BELOW,
    Comparison,
    MediumSample,
    agreement_matrix,
    fit_comparison,
    mean_disagreement,
    variety_of,
)
from mediakin.methods.consensus.family import Family, find_families, fit_family
from mediakin.methods.consensus.weighing import Evidence, weigh
from mediakin.numeric.blocks import TINY, Floats, Ints, Mask, in_blocks, lengths_of, serial_blas
from mediakin.numeric.components import Projection, fit_projection
from mediakin.numeric.duplicates import HANDFUL, thin_copies
from mediakin.numeric.sampling import distinct_rows, presence, shuffled_rows

SAMPLE_SIZE = 4000  # thirty objects for each component
FEWEST_PER_MEDIUM = 500
COMPONENTS = 128  # those beyond have faded to next to nothing
# The coordinate that marks a family. It puts families further apart than any two of their clusters.
FAMILY_MARK = 0.9


_STORED_NAMES = {"view_weights": "weights", "view_agreement": "agreement"}


class SharedSpace(msgspec.Struct, frozen=True, rename=_STORED_NAMES):
    """Each medium is one *view*, and a video's motion is another, after those of all media.

    `weights` sum to 1, and `notes` give their reasons. `agreement` runs from 0 (unrelated) to 1,
    and is NaN for media that too few objects share.
    """

    projections: tuple[Projection, ...]
    families: tuple[Family, ...]
    comparisons: tuple[Comparison, ...]
    view_weights: Floats
    view_agreement: Floats
    notes: tuple[str, ...]
    motion_from: dict[int, int] = {}  # by medium, its first column of motion
    mean_squares: tuple[float, ...] = ()  # of each view's centred features

    @property
    def weights(self) -> Floats:
        owners = [*range(len(self.notes)), *self.motion_from]
        return np.bincount(owners, self.view_weights).astype(np.float64)

    @property
    def agreement(self) -> Floats:
        return self.view_agreement[: len(self.notes), : len(self.notes)]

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

    def remoteness(self, media: Sequence[Floats]) -> Floats:
        """Per object, how far its features lie from their centre: 1 on average."""

        def measure(rows: slice) -> Floats:
            views = _views([x[rows] for x in media], self.motion_from)
            total, weights = np.zeros((2, rows.stop - rows.start), np.float32)
            for view, features in enumerate(views):
                if weight := np.float32(self.view_weights[view]):
                    squares = lengths_of(self.projections[view].scaling(features)) ** 2
                    total += weight * squares / (self.mean_squares[view] + TINY)
                    weights += weight * presence(features)
            means = np.divide(total, weights, out=np.ones_like(total), where=weights > 0)
            return np.asarray(np.sqrt(means))

        return in_blocks(measure, len(media[0]))

    def _components(self, media: Sequence[Floats]) -> tuple[list[Floats], Mask]:
        views = _views(media, self.motion_from)
        components = [project(x) for project, x in zip(self.projections, views, strict=True)]
        return components, np.column_stack([presence(x) for x in views])

    def _place(self, media: Sequence[Floats]) -> Floats:
        components, has = self._components(media)
        # The rare object that spans families goes with the one whose media count for most.
        claims = has * (self.view_weights + 1e-9)
        homes = np.argmax([claims[:, family.media].sum(axis=1) for family in self.families], axis=0)
        columns = []
        for number, family in enumerate(self.families):
            own = has[:, family.media] & (homes == number)[:, None]
            lives_here = own.any(axis=1, keepdims=True)
            columns.append(family.place([components[m] for m in family.media], own) * lives_here)
            if len(self.families) > 1:
                columns.append(np.float32(FAMILY_MARK) * lives_here)
        return np.hstack(columns)


def fit_shared_space(channels: Sequence[Channel], k: int | None, seed: int) -> SharedSpace:
    """A channel's own weight replaces the automatic one, which is 1 if it counts in full."""
    media = [channel.features for channel in channels]
    has = np.column_stack([presence(features) for features in media])
    _check(has, [channel.weight for channel in channels])
    motion_from = {at: it.motion_from for at, it in enumerate(channels) if it.motion_from}
    views = [*channels, *(_motion_view(channels[medium]) for medium in motion_from)]
    owners = np.array([*range(len(channels)), *motion_from])
    standardise, rng = [view.standardise for view in views], np.random.default_rng(seed)
    with serial_blas():
        sample = _views(_sample(media, has, rng), motion_from)
        projections, samples = _medium_samples(sample, standardise, np.ones(len(views), bool))
        agreements = agreement_matrix(samples, rng)
        groups = find_families(np.column_stack([sampled.has for sampled in samples]))
        evidence = Evidence(views, samples, owners, has.mean(axis=0)[owners], agreements)
        counted, notes = weigh(evidence, groups, rng)
        # Objects whose every medium was left out must still be placed by something.
        placing = counted.copy()
        for group in groups:
            placing[group] += not counted[group].any()
        if not placing.all():
            # What was left out must not even decide the order of the rest.
            order = shuffled_rows([*compress(sample, placing)], np.random.default_rng(seed))
            sample = [features[order] for features in sample]
            projections, samples = _medium_samples(sample, standardise, placing > 0)
        families = tuple(fit_family(group, samples, placing[group], k) for group in groups)
        comparisons = tuple(_comparisons(samples, agreements[: len(media), : len(media)]))
    for group in groups:
        counted[group] *= has[:, owners[group]].any(axis=1).mean()
    squares = tuple(float(np.square(it.centred).sum() / it.has.sum()) for it in samples)
    shares = counted / counted.sum()
    return SharedSpace(
        projections, families, comparisons, shares, agreements, notes, motion_from, squares
    )


def _views(media: Sequence[Floats], motion_from: dict[int, int]) -> list[Floats]:
    looks = [features[:, : motion_from.get(at)] for at, features in enumerate(media)]
    return [*looks, *(media[medium][:, column:] for medium, column in motion_from.items())]


def _motion_view(video: Channel) -> Channel:
    return replace(video, least_variety=0)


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
        variety = 1.0 if standard else variety_of(features[present])
        samples.append(MediumSample(project.scaling(features), project(features), present, variety))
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
    order = shuffled_rows(media, rng)
    rows: Ints = distinct_rows(media, order, SAMPLE_SIZE) if len(has) > HANDFUL else order
    for present in has.T:
        if present[rows].sum() < min(FEWEST_PER_MEDIUM, present.sum()):
            more = distinct_rows(media, order[present[order]], FEWEST_PER_MEDIUM)
            rows = np.append(rows, more[~np.isin(more, rows)])
    return [np.asarray(features[rows], np.float32) for features in media]
