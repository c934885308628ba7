"""From the network to a search space: places for its nodes, categories, and typical vectors."""

from functools import partial
from itertools import accumulate

import numpy as np

from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats, Ints, in_blocks, normalise, one_hot
from mediakin.numeric.components import Scaling, fit_projection
from mediakin.numeric.neighbours import CACHED_ROWS, largest, neighbour_mean, smooth
from mediakin.search.space import Categories, MediumProjection, SearchSpace
from mediakin_services.indexer.categories import finest_memberships, merged_levels
from mediakin_services.indexer.edges import Edges
from mediakin_services.indexer.sample import NodeSample

COMPONENTS = 128
SHARED_WIDTH = 64
NODES_PER_NEIGHBOUR = 35
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 2, 50
SMOOTHING_STEPS = 3
TYPICAL_PER_CATEGORY = 12
FALLOFF = 0.5  # of a neighbour's weight with its rank


def fit_search_space(
    sample: NodeSample, edges: Edges, standardise: dict[Medium, bool], objects: int
) -> SearchSpace:
    rows = {medium: sample.rows(medium) for medium in sample.features}
    fitted = {
        m: _fit_components(features, standardise[m]) for m, features in sample.features.items()
    }
    points: dict[Medium, Floats] = {
        m: normalise(scaling(sample.features[m])) @ components
        for m, (scaling, components) in fitted.items()
    }
    axes = _shared_axes(points, rows, edges)

    alone = normalise(np.concatenate([points[medium] @ axes[medium] for medium in points]))
    related = normalise(alone + edges.gathered(alone))
    neighbours, similarities = _neighbours(related)
    memberships = finest_memberships(neighbours, similarities)
    average = partial(neighbour_mean, neighbours=neighbours, falloff=FALLOFF)
    places = smooth(related, average, SMOOTHING_STEPS)

    projections = {}
    for medium, own in rows.items():
        groups = _typical_groups(normalise(points[medium]), memberships[own].argmax(axis=1))
        typical = (
            normalise(groups @ normalise(points[medium])),
            groups @ places[own],
            groups @ memberships[own],
        )
        projections[medium] = MediumProjection(
            sample.families[medium],
            *fitted[medium],
            axes[medium],
            *typical,
            sample.with_text[medium],
        )
    sums = memberships.T @ places
    levels = {
        level: Categories(labels, normalise(one_hot(labels, labels.max() + 1).T @ sums))
        for level, labels in merged_levels(average(memberships)).items()
    }
    return SearchSpace(projections, levels, objects)


def _fit_components(features: Floats, standardise: bool) -> tuple[Scaling, Floats]:
    if (features == features[0]).all():  # centring would leave nothing to find the item by
        origin = np.zeros_like(features[0])
        return Scaling(origin, None), origin[:, None]
    projection = fit_projection(features, COMPONENTS, standardise)
    return projection.scaling, projection.components.axes.T * projection.components.gains


def _shared_axes(
    points: dict[Medium, Floats], rows: dict[Medium, Ints], edges: Edges
) -> dict[Medium, Floats]:
    """Canonical correlation over the edges between media.

    Nodes with no such edge keep their own components, the more so the more of them there are.
    Otherwise a few captions would decide the axes of all pictures.
    """
    bounds = [0, *accumulate(own.shape[1] for own in points.values())]
    columns = {medium: slice(*bounds[i : i + 2]) for i, medium in enumerate(points)}
    joined = np.zeros((sum(map(len, rows.values())), bounds[-1]), np.float32)
    for medium, own in points.items():
        joined[rows[medium], columns[medium]] = own
    together = joined.T @ edges.gathered(joined)
    for medium, own in points.items():
        is_alone = ~np.isin(rows[medium], edges.left[~np.isin(edges.right, rows[medium])])
        alone = own[is_alone] * is_alone.mean(dtype=np.float32)
        together[columns[medium], columns[medium]] = alone.T @ alone
    strengths, directions = np.linalg.eigh(together + together.T)
    scaled = (directions * np.sqrt(np.maximum(strengths, 0)))[:, ::-1][:, :SHARED_WIDTH]
    return {medium: np.ascontiguousarray(scaled[own]) for medium, own in columns.items()}


def _neighbours(points: Floats) -> tuple[Ints, Floats]:
    count = int(np.clip(len(points) // NODES_PER_NEIGHBOUR, FEWEST_NEIGHBOURS, MOST_NEIGHBOURS))
    found = in_blocks(
        lambda rows: largest(points[rows] @ points.T, count), len(points), CACHED_ROWS
    )

    def similarities(rows: slice) -> Floats:
        return np.asarray(np.einsum("ij,ikj->ik", points[rows], points[found[rows]]))

    return found, in_blocks(similarities, len(points), CACHED_ROWS)


def _typical_groups(points: Floats, categories: Ints) -> Floats:
    """(groups, points): the matrix that averages a few tight groups within each category."""
    labels = np.empty(len(points), np.intp)
    for category in np.unique(categories):
        members = np.flatnonzero(categories == category)
        similarity = points[members] @ points[members].T
        # Farthest first from the most central, so that each kind of member has one of its own.
        seeds = [similarity.sum(axis=1).argmax()]
        for _ in range(min(TYPICAL_PER_CATEGORY, len(members)) - 1):
            seeds.append(similarity[seeds].max(axis=0).argmin())
        labels[members] = members[seeds][similarity[seeds].argmax(axis=0)]
    groups = (np.unique(labels)[:, None] == labels).astype(np.float32)
    averages: Floats = groups / groups.sum(axis=1, keepdims=True)
    return averages
