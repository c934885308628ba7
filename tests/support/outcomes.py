"""What the stages would tell the plan, for tests that stand in for the workers."""

from mediakin.pipeline.units import BatchEncoded, Listed, Receipt, Separated, Surveyed


def receipt_for(unit, shards, unusable=()):
    """`shards` holds each one's number of items by medium."""
    if unit.stage == "separate":
        items = shards[int(unit.key)]
        return Receipt(0, Separated(max(items.values(), default=0), items))
    outcomes = {
        "list_sources": Listed(len(shards)),
        "survey": Surveyed(),
        "encode": BatchEncoded(int(unit.service not in unusable)),
    }
    return Receipt(0, outcomes.get(unit.stage))
