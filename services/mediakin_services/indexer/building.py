"""Writing a result's index, afresh or as a grown copy of an earlier one."""

import tempfile
from itertools import compress

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots, read_parts, slots_besides, slots_with
from mediakin.encoders.catalogue import describe
from mediakin.medium import Medium
from mediakin.numeric.blocks import serial_blas
from mediakin.search.feedback import FeedbackLog, read_files
from mediakin.search.file_rows import FileRows
from mediakin.search.index import Index, MediumIndex, Owners
from mediakin.search.space import MediumProjection, SearchSpace
from mediakin.search.vectors import ExactVectors, Vectors
from mediakin.storage.store import Store
from mediakin_services.indexer.edges import find_edges
from mediakin_services.indexer.fitting import fit_search_space
from mediakin_services.indexer.sample import draw_sample

# What was learnt from under a quarter of the objects is learnt again. The cost stays linear.
MOST_GROWTH = 4


def build_index(result: Store, seed: int, base: Store | None) -> None:
    collection = Collection(result)
    index = Index(collection)
    earlier = Index(Collection(base)) if base else None
    ids = _slots_by_id(collection, index.live_slots, earlier)
    if earlier and _has_outgrown(collection, index.live_slots, earlier.space):
        earlier = None
    with serial_blas():
        space = earlier.space if earlier else _learn(result, index, ids, seed)
        for medium, projection in space.projections.items():
            kept = earlier.medium(medium) if earlier else None
            index.write_medium(medium, *_extended(kept, index, collection, medium, projection))
    for medium in collection.survey.encoders.keys() - space.projections.keys():
        (index.store / medium).clear()  # its last object has gone
    index.write(space, ids)


def _slots_by_id(collection: Collection, slots: Slots, earlier: Index | None) -> dict[str, int]:
    known = earlier.slots_by_id if earlier else {}
    known_slots = np.fromiter(known.values(), np.int64)
    ids = dict(compress(known.items(), np.isin(known_slots, slots).tolist()))
    new = slots[~np.isin(slots, known_slots)].tolist()
    return ids | {it.id: slot for it, slot in zip(collection.objects(new), new, strict=True)}


def _has_outgrown(collection: Collection, slots: Slots, space: SearchSpace) -> bool:
    """By its size, or by a medium that the search space has no projection for."""
    unprojected = collection.survey.encoders.keys() - space.projections.keys()
    return len(slots) > MOST_GROWTH * space.objects or any(
        np.isin(slots_with(collection, medium), slots).any() for medium in unprojected
    )


def _learn(result: Store, index: Index, ids: dict[str, int], seed: int) -> SearchSpace:
    collection, feedback = Collection(result), FeedbackLog(read_files(result))
    favoured = np.array([ids[name] for name in feedback.queries_of if name in ids], np.int64)
    sample = draw_sample(collection, index.live_slots, favoured, seed)
    encoders = collection.survey.encoders
    standardise = {medium: describe(encoders[medium]).standardise for medium in sample.features}
    return fit_search_space(sample, find_edges(sample.nodes, feedback), standardise, len(ids))


def _extended(
    kept: MediumIndex | None,
    index: Index,
    collection: Collection,
    medium: Medium,
    projection: MediumProjection,
) -> tuple[Owners, Vectors]:
    """With the parts that `kept` lacks. Their vectors pass through a file, to bound memory."""
    width = len(projection.scaling.mean) + projection.axes.shape[1]
    vectors = kept.vectors if kept else ExactVectors(np.empty((0, width), np.float32))
    owners = [kept.owners] if kept else []
    if kept:
        rowless = slots_besides(collection, index.live_slots)
        erased = np.setdiff1d(rowless, slots_with(collection, medium, rowless))
        if len(rows := np.flatnonzero(np.isin(kept.owners.slots, erased))):
            vectors.erase(rows)
    last_indexed = kept.owners.slots[-1] if kept else -1
    with tempfile.TemporaryFile() as file:
        later = np.arange(last_indexed + 1, collection.first_slots[-1])
        for parts in read_parts(collection, medium, later):
            if parts.slots[0] > last_indexed:  # an addition starts a batch of its own
                owners.append(Owners(parts.slots, parts.positions, parts.spans))
                file.write(projection.vectors(parts.vectors).astype(np.float32).tobytes())
        if file.tell():
            file.flush()
            vectors = vectors.extended(FileRows(file, width))
    columns = zip(*((part.slots, part.positions, part.spans) for part in owners), strict=True)
    return Owners(*map(np.concatenate, columns)), vectors
