import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mediakin.numeric.blocks import normalise
from mediakin.search.approximate import ApproximateVectors
from mediakin.search.index import MediumIndex, Owners
from mediakin.search.vectors import SCANNED, ExactVectors, read_vectors
from mediakin.storage.store import Store


def directions(count, seed):
    return normalise(np.random.default_rng(seed).standard_normal((count, 16), np.float32))


def test_a_growing_index_turns_approximate_and_survives_a_restart(tmp_path):
    rows = directions(2 * SCANNED, 0)
    vectors = ExactVectors(rows[:100]).extended(rows[100:SCANNED])
    assert isinstance(vectors, ExactVectors)
    vectors.extended(rows[SCANNED : SCANNED + 100]).write(Store(tmp_path))
    vectors = read_vectors(Store(tmp_path)).extended(rows[SCANNED + 100 :])
    assert isinstance(vectors, ApproximateVectors)

    some = np.array([0, 99, 100, SCANNED, len(rows) - 1])
    np.testing.assert_allclose(vectors.take(some), rows[some], atol=0.02)
    live = np.arange(len(rows)) % 3 > 0
    recalls = []
    for query in directions(20, 1):
        found = vectors.nearest(query, 30, live)
        assert live[found].all()
        recalls.append(np.isin(np.argsort(-(rows @ query) * live)[:10], found).mean())
    assert np.mean(recalls) >= 0.95


@given(st.lists(st.integers(0, 30), min_size=1, max_size=12), st.integers(1, 14), st.randoms())
def test_the_nearest_objects_are_found_however_many_parts_they_have(sizes, count, random):
    slots = np.repeat(np.arange(len(sizes)), sizes)
    rows, (query,) = directions(len(slots), 2), directions(1, 3)
    live = np.array([slot for slot in range(len(sizes)) if random.random() < 0.8], np.int64)
    index = MediumIndex(Owners(slots, slots, rows[:, :2]), ExactVectors(rows), live)

    best = {slot: (rows[slots == slot] @ query).max() for slot in live if sizes[slot]}
    found = index.nearest(query, count)
    assert set(sorted(best, key=best.get, reverse=True)[:count]) <= set(found) <= set(best)
    assert index.rows_of(live).tolist() == np.flatnonzero(np.isin(slots, live)).tolist()


def test_a_filter_that_empties_the_nearest_lists_still_gives_the_best_that_pass():
    rng, is_far = np.random.default_rng(4), np.arange(30_000) % 3 == 0
    rows = rng.standard_normal((len(is_far), 8), np.float32)
    rows[:, 0] += np.where(is_far, -6, 6)
    rows = normalise(rows)
    vectors = ApproximateVectors.trained([rows], scanned=4000)
    for query in rows[~is_far][:5]:
        for live in (is_far, np.arange(len(rows)) % 100 == 0, np.arange(len(rows)) < 12):
            best = np.flatnonzero(live)[np.argsort(-(rows @ query)[live])[:10]]
            assert np.isin(best, vectors.nearest(query, 20, live)).mean() >= 0.9
