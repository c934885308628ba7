"""Gathering a bounded picture of a result."""

from collections import Counter, defaultdict
from itertools import chain
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

from mediakin.explorer.objects import object_views, shortened
from mediakin.explorer.sample import (
    CLIPS,
    SecondChoices,
    galleries,
    playable_rows,
    second_choices,
)
from mediakin.explorer.views import ClusterView, Overview, Snapshot
from mediakin.medium import Medium
from mediakin.objects import Skipped
from mediakin.result.reader import Result

LIST_OBJECTS = 96
SKIPPED_INPUTS = 500
_CARD_OBJECTS = 12
_NEIGHBOURS = 3


def take_snapshot(result: Result) -> Snapshot:
    members = galleries(result)
    seconds = second_choices(result)
    whole_lists = {"ambiguous": seconds.ambiguous()}
    lists = {name: rows[:LIST_OBJECTS] for name, rows in whole_lists.items()}
    playable = {row for medium in CLIPS for row in playable_rows(result, members, medium)}
    overview = Overview(
        title=_title(result.info.sources),
        objects=result.info.objects,
        clusters=_cluster_views(result, seconds),
        media=result.info.media,
        k_given=result.info.options.k is not None,
        totals={name: len(rows) for name, rows in whole_lists.items()}
        | {"skipped": len(result.skipped)},
        version=result.info.mediakin_version,
    )
    return Snapshot(
        overview=overview,
        objects=list(object_views(result, chain(*members.values(), *lists.values()))),
        members=members,
        previews={
            cluster: [row for at, row in enumerate(rows) if at < _CARD_OBJECTS or row in playable]
            for cluster, rows in members.items()
        },
        lists=lists,
        skipped=[
            Skipped(shortened(entry.id), shortened(entry.source), shortened(entry.reason))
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


def _title(sources: tuple[str, ...]) -> str:
    """What to call the collection: a site's host, or the last telling part of a path."""
    first = sources[0]
    if first.startswith(("http://", "https://")):
        name = urlsplit(first).hostname or first
    else:
        path = PureWindowsPath(first)  # splits at both kinds of slash
        name = path.parent.name if path.name == "objects.jsonl" else path.name
    name = "Uploaded files" if first == "upload:" else shortened(name, 80) or "Collection"
    return name if len(sources) == 1 else f"{name} and {len(sources) - 1} more"
