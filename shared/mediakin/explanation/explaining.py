"""For each cluster, what sets it apart and how it has developed."""

from collections.abc import Mapping, Sequence

from mediakin.explanation.observations import FALSE_ALARMS, Observations
from mediakin.explanation.records import ClusterExplanation, Explanation
from mediakin.explanation.timelines import Periods
from mediakin.explanation.traits import traits_of
from mediakin.result.files import ResultFiles
from mediakin.result.records import Cluster
from mediakin.tables.column import Column


def explain(result: ResultFiles, chosen: Sequence[Column] = ()) -> Explanation:
    """By any columns of an export, or by all that the manifests and files gave."""
    by_name = {column.name: column for column in chosen}
    observed = Observations.of(result)
    return explain_clusters(result.clusters, observed, result.columns | by_name, [*by_name])


def explain_clusters(
    clusters: Sequence[Cluster],
    observed: Observations,
    columns: Mapping[str, Column],
    names: Sequence[str] = (),
) -> Explanation:
    chosen = [columns[name] for name in names or columns]
    # Shared among all columns, so that asking for one at a time finds no more than asking for all.
    searches = len(columns) + sum(column.kind == "date" for column in columns.values())
    level = FALSE_ALARMS / max(searches, 1)
    ids = [cluster.id for cluster in clusters]
    explained = [ClusterExplanation(it.id, it.name, it.size, [], []) for it in clusters]
    timelines = []
    for column in chosen:
        for at, trait in traits_of(column, observed, ids, level):
            explained[at].traits.append(trait)
        if column.kind == "date" and column.present.any():
            periods = Periods(column)
            timelines.append(periods.timeline(observed, ids))
            for at, trend in periods.trends(observed, level):
                explained[at].trends.append(trend)
    for cluster in explained:
        cluster.traits.sort(key=lambda trait: -trait.effect)
    return Explanation([column.name for column in chosen], explained, timelines)
