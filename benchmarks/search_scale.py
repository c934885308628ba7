"""Speed and recall on a large result, whose features are blends of real ones."""

import time
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from mediakin.api.result import Result
from mediakin.collection import BATCH_ITEMS, SHARD_OBJECTS, Collection, Survey, batch_names
from mediakin.collection.features import read_parts, write_batch
from mediakin.encoders.base import Encoded
from mediakin.export.object_table import CurrentTable
from mediakin.numeric.blocks import normalise
from mediakin.objects import Item, MediaObject
from mediakin.result.columns import write_typed_columns
from mediakin.search.encoding import EncodedQuery
from mediakin.search.index import Index
from mediakin.search.query import DEFAULT_LEVEL, Query, Scope
from mediakin.search.query_vectors import QueryVectors
from mediakin.search.searcher import Searcher
from mediakin.storage.arrayfile import write_array
from mediakin.storage.store import Store
from mediakin_services.indexer.building import build_index
from tests.support.results import stored_shard

MEDIA = ("text", "image")
QUERIES = 100  # of each kind
KINDS = [("text", None), ("text", "image"), ("image", "image")]  # an example's medium, and --only
BRANDS = 10
# From a query's number to its conditions, which differ so that no answer can be kept.
FILTERS: dict[str, Callable[[int], tuple[str, ...]]] = {
    "no filter": lambda _: (),
    "nearly all": lambda query: (f"price > {query / 2}",),
    "a tenth": lambda query: (f"brand = Brand {query % BRANDS}",),
    "a tenth that are alike": lambda query: (f"shelf = {query % BRANDS}",),
    "a handful": lambda query: (f"stock >= {query * 5}", f"stock < {query * 5 + 5}"),
}


class Blender:
    """New objects, each a real one with some of two others. Its media are blended alike."""

    def __init__(self, results: Sequence[Result]) -> None:
        features = [np.concatenate([result.features(m) for result in results]) for m in MEDIA]
        whole = ~np.isnan(np.hstack(features)).any(axis=1)
        self._real = {medium: rows[whole] for medium, rows in zip(MEDIA, features, strict=True)}
        self._rng = np.random.default_rng(0)

    def draw(self, count: int) -> dict[str, np.ndarray]:
        rows = self._rng.integers(len(self._real["text"]), size=(count, 3))
        shares = self._rng.uniform([1, 0, 0], [1, 0.8, 0.8], (count, 3)).astype(np.float32)
        return {
            m: normalise(np.einsum("ij,ijk->ik", shares, x[rows])) for m, x in self._real.items()
        }


def scale(results: Sequence[Result], work: Path, items: int) -> bool:
    blender, store = Blender(results), Store(work / f"priced-blends-{items}")
    if not store.exists("data/search/ids.json"):
        _write_collection(Collection(store), blender, items // len(MEDIA), results[0])
        started = time.process_time()
        build_index(store, 0, None)
        print(f"{items:,} items indexed in {time.process_time() - started:.0f} CPU s")

    examples = Blender(results[::-1]).draw(QUERIES)
    table = CurrentTable(store)
    searcher = Searcher(store, "default", table.passing_slots)
    exact = _exact_scores(Collection(store), examples)
    passed = True
    for (name, conditions), (kind, (medium, only)) in product(FILTERS.items(), enumerate(KINDS)):
        seconds, busy, recalls = [], [], []
        for query, (features, truth) in enumerate(zip(examples[medium], exact[kind], strict=True)):
            encoded, scope = (
                [EncodedQuery(medium, features)],
                Scope(only=only, where=conditions(query)),
            )
            started = time.perf_counter(), time.process_time()
            hits = searcher.search(Query(("encoded",)), scope, lambda *_, s=encoded: s)
            seconds.append(time.perf_counter() - started[0])
            busy.append(time.process_time() - started[1])
            slots = np.flatnonzero(table.passing_slots(scope.where))
            best = slots[np.argsort(truth[slots])[-10:]]
            recalls.append(np.isin(best, [int(hit.id) for hit in hits]).mean())
        # The first query reads the index.
        p95, busy_p95 = (np.percentile(times[1:], 95) * 1000 for times in (seconds, busy))
        print(
            f"{name}, {medium} to {only or 'any'}: p95 {p95:.1f} ms ({busy_p95:.1f} ms of CPU), "
            f"recall@10 {np.mean(recalls):.3f}"
        )
        passed &= p95 < 25 and np.mean(recalls) >= 0.95
    return passed


def _write_collection(collection: Collection, blender: Blender, count: int, like: Result) -> None:
    items = (Item("text", "", "", text="Some words. " * 10), Item("image", "picture.jpg", ""))
    no_span = np.zeros((1, 2), np.float32)
    rng = np.random.default_rng(0)
    prices, brands = rng.uniform(0, 1000, count), rng.integers(BRANDS, size=count)
    stocks, shelves = rng.permutation(count), blender.draw(BRANDS)["image"]
    shards = []
    for shard, start in enumerate(range(0, count, SHARD_OBJECTS)):
        slots = range(start, count)[:SHARD_OBJECTS]
        drawn = blender.draw(len(slots))
        objects = []
        for n, shelf in zip(slots, (drawn["image"] @ shelves.T).argmax(axis=1), strict=True):
            cells = f"{prices[n]:.2f}", f"Brand {brands[n]}", str(stocks[n]), str(shelf)
            fields = dict(zip(("price", "brand", "stock", "shelf"), cells, strict=True))
            objects.append(MediaObject(str(n), "", items, fields=fields))
        shards.append(counts := stored_shard(collection, shard, objects))
        for position, medium in enumerate(MEDIA):
            size = BATCH_ITEMS[medium]
            for batch, name in enumerate(batch_names(shard, medium, counts[medium])):
                rows = range(counts[medium])[batch * size :][:size]
                encoded = {
                    (shard * SHARD_OBJECTS + row, position): Encoded(drawn[medium][[row]], no_span)
                    for row in rows
                }
                write_batch(collection, medium, name, encoded)
    encoders = {medium: like.collection.survey.encoders[medium] for medium in MEDIA}
    collection.write_survey(Survey(tuple(shards), "en", encoders))
    write_array(collection.store, "slots.npy", np.arange(count))
    write_typed_columns(collection, np.arange(count))


def _exact_scores(collection: Collection, examples: dict[str, np.ndarray]) -> np.ndarray:
    """(kinds, queries, objects), from every item's unquantised vector."""
    space = Index(collection).space
    compass = QueryVectors(collection, space, "default")
    scores = np.full((len(KINDS), QUERIES, collection.first_slots[-1]), -np.inf, np.float32)
    for target in MEDIA:
        query_vectors = {
            kind: np.vstack(
                [
                    compass.query_vectors(
                        [compass.example(EncodedQuery(medium, x))], [target], DEFAULT_LEVEL
                    )[target]
                    for x in examples[medium]
                ]
            )
            for kind, (medium, only) in enumerate(KINDS)
            if only in (None, target)
        }
        for parts in read_parts(collection, target):
            vectors = space.projections[target].vectors(parts.vectors)
            for kind, query in query_vectors.items():
                so_far = scores[kind, :, parts.slots[0] : parts.slots[-1] + 1]
                np.maximum(so_far, query @ vectors.T, out=so_far)
    return scores
