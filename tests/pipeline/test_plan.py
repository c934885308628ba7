from hypothesis import given
from hypothesis import strategies as st

from mediakin.collection import BATCH_ITEMS
from mediakin.medium import MEDIA
from mediakin.pipeline.plan import plan
from mediakin.pipeline.units import Unit
from tests.support.outcomes import receipt_for

shards = st.lists(st.dictionaries(st.sampled_from(MEDIA), st.integers(1, 150)), max_size=3)
STAGES = ["list_sources", "separate", "survey", "encode", "cluster", "map_media", "combine"]
# These need only what `combine` wrote, so they run side by side.
LAST = [Unit("combiner", "report"), Unit("indexer", "index"), Unit("indexer", "index_words")]


def run_in_any_order(shards, random, unusable=()):
    receipts = {}
    while ready := plan(receipts).ready:
        assert not set(ready) & set(receipts)
        unit = random.choice(ready)
        receipts[unit] = receipt_for(unit, shards, unusable)
    return receipts


@given(shards, st.randoms(use_true_random=False))
def test_every_batch_is_encoded_once_and_stages_keep_their_order(shards, random):
    receipts = run_in_any_order(shards, random)

    assert sorted(list(receipts)[-len(LAST) :]) == LAST
    order = [STAGES.index(unit.stage) for unit in list(receipts)[: -len(LAST)]]
    assert order == sorted(order)
    for medium in MEDIA:
        batches = sum(-(-shard.get(medium, 0) // BATCH_ITEMS[medium]) for shard in shards)
        assert sum(unit[:2] == (medium, "encode") for unit in receipts) == batches
        assert (Unit(medium, "cluster") in receipts) == (batches > 0)
    assert all(stage.done == stage.total for stage in plan(receipts).stages)
    assert all(Unit.parse(str(unit)) == unit for unit in receipts)


@given(st.randoms(use_true_random=False))
def test_a_medium_with_nothing_usable_is_not_clustered(random):
    receipts = run_in_any_order([{"video": 9, "audio": 9}], random, unusable=["audio"])
    assert [unit.service for unit in receipts if unit.stage == "cluster"] == ["video"]
