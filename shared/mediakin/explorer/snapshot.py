"""Gathering a bounded picture of a result."""

from itertools import chain

import numpy as np
from msgspec.structs import replace

from mediakin.explanation.explaining import explain
from mediakin.explorer.clips import CLIP_TYPES, clip_key, clip_store
from mediakin.explorer.columns import column_payload, heading_of
from mediakin.explorer.exploration import Exploration
from mediakin.explorer.objects import data_url, object_payloads, skipped_payloads
from mediakin.explorer.overview import CARD_OBJECTS, map_records, overview
from mediakin.explorer.payloads import ObjectPayload, Overview, Snapshot
from mediakin.explorer.sample import ReportSample
from mediakin.objects import Item
from mediakin.result.columns import given_name
from mediakin.result.files import ResultFiles
from mediakin.tables.column import Column
from mediakin.words.shortening import shortened

SKIPPED_INPUTS = 500
MAP_OBJECTS = 20_000
CLIP_BYTES = 8_000_000


def take_snapshot(result: ResultFiles) -> Snapshot:
    explored = Exploration(result)
    sample = ReportSample(explored)
    playable = set(chain(*sample.playable.values()))
    # A report gets passed on, and a column may hold anything, such as where a photo was taken.
    asked = set(
        chain(*map(result.stored_columns.summary.named, result.info.options.report_columns))
    )
    cells = set(map(given_name, asked))
    payloads = object_payloads(
        explored, sample.rows, _InlinedClips(result).url, lambda name: name in cells
    )
    drawn = np.random.default_rng(0).permutation(len(explored.ids))[:MAP_OBJECTS]
    mapped = np.union1d(drawn, sample.rows)
    columns = [it for it in result.columns.values() if it.name in asked]
    is_held = np.isin(mapped, sample.rows)
    return Snapshot(
        overview=_explained(overview(explored), result, columns),
        map=map_records(explored, mapped),
        objects=[replace(payload, id=_short_id(payload)) for payload in payloads],
        neighbours=explored.neighbours(sample.rows, among=np.array(sample.rows)),
        members=sample.members,
        previews={
            cluster: [row for at, row in enumerate(rows) if at < CARD_OBJECTS or row in playable]
            for cluster, rows in sample.members.items()
        },
        other_members=explored.other_levels.members_among(
            sorted(sample.rows, key=lambda row: -explored.typicality[row])
        ),
        # Texts are long, and only the objects that the report holds show them.
        columns=[
            (heading_of(it), column_payload(it.take(mapped), is_held | (it.kind != "text")))
            for it in columns
        ],
        lists=sample.lists,
        skipped=skipped_payloads(result.skipped[:SKIPPED_INPUTS], result.info.all_sources),
    )


def _short_id(payload: ObjectPayload) -> str:
    """An address names an object by its id, so long ids that begin alike must stay apart."""
    short = shortened(payload.id)
    return short if short == payload.id else f"{short} ({payload.row})"


def _explained(whole: Overview, result: ResultFiles, columns: list[Column]) -> Overview:
    if not columns:
        return whole
    clusters = [
        replace(payload, traits=it.sentences)
        for payload, it in zip(whole.clusters, explain(result, columns).clusters, strict=True)
    ]
    return replace(whole, clusters=clusters)


class _InlinedClips:
    """Hands out stored clips within a budget, which many copies of one recording could exceed."""

    def __init__(self, result: ResultFiles) -> None:
        self._store = clip_store(result)
        self._keys = set(self._store.keys())
        self._bytes_left = CLIP_BYTES

    def url(self, _row: int, _position: int, item: Item) -> str:
        if clip_key(item) not in self._keys or self._bytes_left <= 0:
            return ""
        clip = self._store.read(clip_key(item))
        self._bytes_left -= len(clip)
        return data_url(CLIP_TYPES[item.medium], clip)
