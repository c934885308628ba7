"""From the network to an atlas: places for its nodes, categories, and typical vectors."""

from itertools import accumulate

import numpy as np

from mediakin.clustering.blocks import Floats, Ints, in_blocks, one_hot, unit
from mediakin.clustering.components import Scaling, fit_projection
from mediakin.clustering.neighbours import largest, rank_weights
from mediakin.medium import Medium
from mediakin.search.atlas import Atlas, Categories, Chart
from mediakin_services.indexer.categories import finest_memberships, merged_levels
from mediakin_services.indexer.edges import Edges
from mediakin_services.indexer.sample import Sample

COMPONENTS = 128
SHARED_WIDTH = 64
NODES_PER_NEIGHBOUR = 35
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 2, 50
SMOOTHING_STEPS = 3
TYPICAL_PER_CATEGORY = 12
BLOCK = 128  # nodes, whose neighbours' rows then fit in the processor's cache


def fit_atlas(sample: Sample, edges: Edges, standardise: dict[Medium, bool], objects: int) -> Atlas:
    rows = {medium: sample.rows(medium) for medium in sample.features}
    lenses = {m: _lens(features, standardise[m]) for m, features in sample.features.items()}
    points: dict[Medium, Floats] = {
        m: unit(scaling(sample.features[m])) @ lens for m, (scaling, lens) in lenses.items()
    }
    axes = _shared_axes(points, rows, edges, sample.families)

    alone = unit(np.concatenate([points[medium] @ axes[medium] for medium in points]))
    related = unit(alone + edges.gathered(alone))
    neighbours, similarities = _neighbours(related)
    memberships = finest_memberships(neighbours, similarities)
    places = related
    for _ in range(SMOOTHING_STEPS):
        places = unit(_averaged(places, neighbours))

    charts = {}
    for medium, own in rows.items():
        groups = _typical_groups(unit(points[medium]), memberships[own].argmax(axis=1))
        typical = (
            unit(groups @ unit(points[medium])),
            groups @ places[own],
            groups @ memberships[own],
        )
        charts[medium] = Chart(sample.families[medium], *lenses[medium], axes[medium], *typical)
    sums = memberships.T @ places
    levels = {
        level: Categories(labels, unit(one_hot(labels, labels.max() + 1).T @ sums))
        for level, labels in merged_levels(_averaged(memberships, neighbours)).items()
    }
    return Atlas(charts, levels, objects)


def _lens(features: Floats, standardise: bool) -> tuple[Scaling, Floats]:
    if (features == features[0]).all():  # centring would leave nothing to find the item by
        origin = np.zeros_like(features[0])
        return Scaling(origin, None), origin[:, None]
    projection = fit_projection(features, COMPONENTS, standardise)
    return projection.scaling, projection.components.axes.T * projection.components.gains


def _shared_axes(
    points: dict[Medium, Floats],
    rows: dict[Medium, Ints],
    edges: Edges,
    families: dict[Medium, int],
) -> dict[Medium, Floats]:
    """Canonical correlation over the edges between media. A lone medium keeps its components."""
    bounds = [0, *accumulate(own.shape[1] for own in points.values())]
    columns = {medium: slice(*bounds[i : i + 2]) for i, medium in enumerate(points)}
    joined = np.zeros((sum(map(len, rows.values())), bounds[-1]), np.float32)
    for medium, own in points.items():
        joined[rows[medium], columns[medium]] = own
    together = joined.T @ edges.gathered(joined)
    for medium, own in points.items():
        is_alone = list(families.values()).count(families[medium]) == 1
        together[columns[medium], columns[medium]] = own.T @ own if is_alone else 0
    strengths, directions = np.linalg.eigh(together + together.T)
    scaled = (directions * np.sqrt(np.maximum(strengths, 0)))[:, ::-1][:, :SHARED_WIDTH]
    return {medium: np.ascontiguousarray(scaled[own]) for medium, own in columns.items()}


def _neighbours(points: Floats) -> tuple[Ints, Floats]:
    count = int(np.clip(len(points) // NODES_PER_NEIGHBOUR, FEWEST_NEIGHBOURS, MOST_NEIGHBOURS))
    found = in_blocks(lambda rows: largest(points[rows] @ points.T, count), len(points), BLOCK)

    def similarities(rows: slice) -> Floats:
        return np.asarray(np.einsum("ij,ikj->ik", points[rows], points[found[rows]]))

    return found, in_blocks(similarities, len(points), BLOCK)


def _averaged(values: Floats, neighbours: Ints) -> Floats:
    """Over each node's neighbours, of which the nearest count most."""
    weights = rank_weights(neighbours.shape[1], falloff=0.5)
    return in_blocks(lambda rows: weights @ values[neighbours[rows]], len(values), BLOCK)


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
