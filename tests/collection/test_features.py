import errno
import io
import tempfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.collection import Collection, Survey
from mediakin.collection.features import disk_array, pooled, read_parts, slots_with, write_batch
from mediakin.encoders.base import Encoded
from mediakin.objects import Item, MediaObject
from mediakin.storage.store import Store
from tests.support.results import stored_shard

# Shards of objects, each with so many videos. Objects straddle the batches of eight.
shards = st.lists(st.lists(st.integers(0, 11), min_size=1, max_size=4), min_size=1, max_size=3)


@given(shards)
def test_pooling_is_the_mean_of_an_objects_parts_by_length(shards):
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        collection = Collection(Store(folder))
        counts = [
            stored_shard(
                collection,
                shard,
                [MediaObject("", "", (Item("video", "", ""),) * count) for count in objects],
            )
            for shard, objects in enumerate(shards)
        ]
        collection.write_survey(Survey(tuple(counts), "en", {}))
        parts = [[] for objects in shards for _ in objects]
        for name in collection.batches("video"):
            items = {}
            for slot, position, *_ in collection.batch("video", name):
                ends = rng.integers(1, 9, rng.integers(1, 4))
                vectors = rng.random((len(ends), 3), np.float32)
                items[slot, position] = Encoded(vectors, np.c_[0 * ends, ends].astype("f4"))
                parts[slot] += zip(vectors, ends, strict=True)
            write_batch(collection, "video", name, items)

        expected = [
            sum(vector * length for vector, length in own) / sum(length for _, length in own)
            if own
            else np.full(3, np.nan)
            for own in parts
        ]
        wanted = np.arange(0, len(parts), 2)
        np.testing.assert_allclose(pooled(collection, "video", wanted, 3), expected[::2], 1e-5)
        assert list(slots_with(collection, "video")) == [i for i, own in enumerate(parts) if own]


def test_an_outline_counts_more_in_pooling_and_is_no_part_to_show(tmp_path):
    collection = Collection(Store(tmp_path))
    page = MediaObject("", "", (Item("text", "", ""), Item("text", "", "", emphasis=3)))
    collection.write_survey(Survey((stored_shard(collection, 0, [page]),), "en", {}))
    vectors, spans = np.eye(2, dtype="f4"), np.array([[0, 10]], "f4")
    items = {(0, position): Encoded(vectors[[position]], spans) for position in (0, 1)}
    write_batch(collection, "text", collection.batches("text")[0], items, {(0, 1): 3})
    assert pooled(collection, "text", np.array([0]), 2).tolist() == [[0.25, 0.75]]
    assert [parts.positions.tolist() for parts in read_parts(collection, "text")] == [[0]]


def test_a_full_disk_is_an_error_before_a_disk_array_is_mapped(monkeypatch):
    class FillingDisk(io.BytesIO):
        def write(self, content):
            if len(self.getvalue()) + memoryview(content).nbytes > 1000:  # a hole takes no room
                raise OSError(errno.ENOSPC, "No space left")
            return super().write(content)

    monkeypatch.setattr(tempfile, "TemporaryFile", FillingDisk)
    with pytest.raises(OSError, match="No space"):
        disk_array(100, 10)
