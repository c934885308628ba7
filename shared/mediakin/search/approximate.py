"""Many vectors in a Faiss inverted file, which grows without training again.

They are kept in half precision. A byte per number reorders close hits, and clips later vectors.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import faiss as _faiss
import numpy as np

from mediakin.numeric.blocks import Floats, Ints, Mask
from mediakin.search.file_rows import FileRows
from mediakin.storage.store import Store

faiss: Any = _faiss  # its stubs lack the callbacks and the keyword constructors

KEY = "vectors.faiss"
TRAINING_PER_LIST = 48
TRAINING_STEPS = 8
FEWEST_PROBES = 64
ADDED_AT_ONCE = 16_384
COUNTED = 16_384  # rows that tell how many of a list are live, to a few per cent of a whole scan


class ApproximateVectors:
    def __init__(self, index: Any, scanned: int) -> None:
        self._index = index
        self._scanned = scanned  # how many vectors a query reads

    @classmethod
    def trained(cls, groups: Sequence[Floats | FileRows], scanned: int) -> Self:
        """An index of the groups' rows, one group after another."""
        count, width = sum(map(len, groups)), groups[0].shape[1]
        lists = round(math.sqrt(count))
        index = faiss.index_factory(width, f"IVF{lists},SQfp16", faiss.METRIC_INNER_PRODUCT)
        index.cp.niter = TRAINING_STEPS
        rng, share = np.random.default_rng(0), lists * TRAINING_PER_LIST / count
        sample = [group[rng.random(len(group)) < share] for group in groups]
        index.train(np.concatenate(sample, dtype=np.float32))
        index.make_direct_map()
        vectors = cls(index, scanned)
        for group in groups:
            vectors.extended(group)
        return vectors

    @classmethod
    def read(cls, store: Store, scanned: int) -> Self:
        with store.open(KEY) as file:
            return cls(faiss.read_index(faiss.PyCallbackIOReader(file.read)), scanned)

    def nearest(self, query: Floats, count: int, live: Mask) -> Ints:
        index = self._index
        if (live_count := int(np.count_nonzero(live))) <= count:
            return np.flatnonzero(live)
        probes = self._probes(query, max(self._scanned, 4 * count), live, live_count)
        bitmap = np.packbits(live, bitorder="little")
        selector = faiss.IDSelectorBitmap(bitmap)
        parameters = faiss.SearchParametersIVF(nprobe=probes, sel=selector)
        _, found = index.search(query[None], min(count, index.ntotal), params=parameters)
        rows: Ints = found[found >= 0]
        return rows

    def _probes(self, query: Floats, scanned: int, live: Mask, live_count: int) -> int:
        """How many of the nearest lists to read, for about the time that `scanned` rows take.

        Scattered rows take longer to read, so a list costs the geometric mean of its size and its
        live rows. A filter may empty the very lists that are near the query, so those are counted.
        """
        index = self._index
        even_cost = math.sqrt(live_count * index.ntotal)  # of all lists, if they are filtered alike
        probes = max(FEWEST_PROBES, int(index.nlist * scanned / even_cost))
        if live_count < index.ntotal and probes < index.nlist:
            rows, lists = self._sample
            sizes, kept = (np.bincount(lists, it, index.nlist) for it in (None, live[rows]))
            costs = np.sqrt(sizes * kept) * index.ntotal / len(rows)
            _, [nearest] = index.quantizer.search(query[None], index.nlist)
            probes = max(probes, int(np.searchsorted(costs[nearest].cumsum(), scanned)) + 1)
        return int(min(probes, index.nlist))

    @cached_property
    def _sample(self) -> tuple[Ints, Ints]:
        """Some rows, and the list of each."""
        places = faiss.vector_to_array(self._index.direct_map.array)
        rows = np.sort(np.random.default_rng(0).integers(len(places), size=COUNTED))
        return rows, places[rows] >> 32  # the lower half is the place in that list

    def take(self, rows: Ints) -> Floats:
        return np.asarray(self._index.reconstruct_batch(rows))

    def extended(self, vectors: Floats | FileRows) -> Self:
        for start in range(0, len(vectors), ADDED_AT_ONCE):
            self._index.add(vectors[start : start + ADDED_AT_ONCE].astype(np.float32))
        vars(self).pop("_sample", None)
        return self

    def erase(self, rows: Ints) -> None:
        self._index.update_vectors(rows, np.zeros((len(rows), self._index.d), np.float32))

    def write(self, store: Store) -> None:
        with store.writing(KEY) as file:
            faiss.write_index(self._index, faiss.PyCallbackIOWriter(file.write))
