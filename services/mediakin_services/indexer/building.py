"""Writing a result's index, afresh or as a grown copy of an earlier one."""

import tempfile

import numpy as np

from mediakin.clustering.blocks import serial_blas
from mediakin.collection import Collection
from mediakin.encoders.catalogue import describe
from mediakin.features import Slots, read_parts, slots_with
from mediakin.medium import Medium
from mediakin.search.atlas import Atlas, Chart
from mediakin.search.experience import Experience, read_files
from mediakin.search.index import Index, MediumIndex, Owners
from mediakin.search.vectors import ExactVectors, Vectors
from mediakin.store import Store
from mediakin_services.indexer.edges import find_edges
from mediakin_services.indexer.fitting import fit_atlas
from mediakin_services.indexer.sample import draw_sample

# What was learnt from under a quarter of the objects is learnt again. The cost stays linear.
MOST_GROWTH = 4


def build_index(result: Store, seed: int, base: Store | None) -> None:
    collection = Collection(result)
    index = Index(collection)
    slots = index.live_slots.tolist()
    ids = {member.id: slot for member, slot in zip(collection.objects(slots), slots, strict=True)}
    earlier = Index(Collection(base)) if base else None
    if earlier and _has_outgrown(collection, index.live_slots, earlier.atlas):
        earlier = None
    with serial_blas():
        atlas = earlier.atlas if earlier else _learn(result, index, ids, seed)
        for medium, chart in atlas.charts.items():
            kept = earlier.medium(medium) if earlier else None
            index.write_medium(medium, *_extended(kept, collection, medium, chart))
    index.write(atlas, ids)


def _has_outgrown(collection: Collection, slots: Slots, atlas: Atlas) -> bool:
    """By its size, or by a medium that the atlas has no chart for."""
    uncharted = collection.survey.encoders.keys() - atlas.charts.keys()
    return len(slots) > MOST_GROWTH * atlas.objects or any(
        np.isin(slots_with(collection, medium), slots).any() for medium in uncharted
    )


def _learn(result: Store, index: Index, ids: dict[str, int], seed: int) -> Atlas:
    collection, experience = Collection(result), Experience(read_files(result))
    favoured = np.array([ids[name] for name in experience.queries_of if name in ids], np.int64)
    sample = draw_sample(collection, index.live_slots, favoured, seed)
    encoders = collection.survey.encoders
    standardise = {medium: describe(encoders[medium]).standardise for medium in sample.features}
    return fit_atlas(sample, find_edges(sample.nodes, experience), standardise, len(ids))


def _extended(
    kept: MediumIndex | None, collection: Collection, medium: Medium, chart: Chart
) -> tuple[Owners, Vectors]:
    """With the parts that `kept` lacks. Their vectors pass through a file, to bound memory."""
    width = len(chart.scaling.mean) + chart.axes.shape[1]
    vectors = kept.vectors if kept else ExactVectors(np.empty((0, width), np.float32))
    owners = [kept.owners] if kept else []
    last_indexed = kept.owners.slots[-1] if kept else -1
    with tempfile.TemporaryFile() as file:
        for parts in read_parts(collection, medium):
            if parts.slots[0] > last_indexed:  # an addition starts a batch of its own
                owners.append(Owners(parts.slots, parts.positions, parts.spans))
                file.write(chart.vectors(parts.vectors).astype(np.float32).tobytes())
        if file.tell():
            file.flush()
            vectors = vectors.extended(np.memmap(file, np.float32, "r").reshape(-1, width))
    columns = zip(*((part.slots, part.positions, part.spans) for part in owners), strict=True)
    return Owners(*map(np.concatenate, columns)), vectors
