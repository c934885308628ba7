"""Gathering a bounded picture of a result."""

from collections import Counter, defaultdict
from itertools import chain

from mediakin.explorer.labels import Locations, collection_title, shortened
from mediakin.explorer.objects import object_views
from mediakin.explorer.sample import Sample, SecondChoices
from mediakin.explorer.views import ClusterView, Overview, Snapshot
from mediakin.medium import Medium
from mediakin.objects import Skipped
from mediakin.result.reader import Result

SKIPPED_INPUTS = 500
_CARD_OBJECTS = 12
_NEIGHBOURS = 3


def take_snapshot(result: Result) -> Snapshot:
    sample = Sample(result)
    playable = set(chain(*sample.playable.values()))
    located = Locations(result.info.sources)
    overview = Overview(
        title=collection_title(result.info.sources),
        objects=result.info.objects,
        clusters=_cluster_views(result, sample.second_choices),
        media=result.info.media,
        k_given=result.info.options.k is not None,
        totals=sample.totals | {"skipped": len(result.skipped)},
        version=result.info.mediakin_version,
    )
    return Snapshot(
        overview=overview,
        objects=list(object_views(result, sample.rows)),
        members=sample.members,
        previews={
            cluster: [row for at, row in enumerate(rows) if at < _CARD_OBJECTS or row in playable]
            for cluster, rows in sample.members.items()
        },
        lists=sample.lists,
        skipped=[
            Skipped(shortened(entry.id), located(entry.source), shortened(entry.reason))
            for entry in result.skipped[:SKIPPED_INPUTS]
        ],
    )


def _cluster_views(result: Result, seconds: SecondChoices) -> list[ClusterView]:
    media: dict[int, Counter[Medium]] = defaultdict(Counter)
    leanings: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    choices = zip(seconds.clusters.tolist(), seconds.ratios.tolist(), strict=True)
    for assignment, (second, ratio) in zip(result.assignments, choices, strict=True):
        media[assignment.cluster].update(assignment.votes.keys())
        if ratio:
            leanings[assignment.cluster][second] += ratio
    return [
        ClusterView(
            cluster.id,
            cluster.name,
            cluster.size,
            cluster.terms,
            media[cluster.id],
            [other for other, _ in Counter(leanings[cluster.id]).most_common(_NEIGHBOURS)],
        )
        for cluster in result.clusters
    ]
