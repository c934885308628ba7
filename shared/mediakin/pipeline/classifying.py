"""The plan of a job that learns from a result's labels."""

from collections.abc import Iterator, Mapping

from mediakin.pipeline.units import Receipt, Unit

PREPARE = Unit("classifier", "prepare")
SELECT = Unit("classifier", "select")


def classifying_steps(receipts: Mapping[Unit, Receipt]) -> Iterator[list[Unit]]:
    """The receipt of `prepare` names the pool's members, and that of `select` those that vote."""
    yield [PREPARE]
    yield [Unit("classifier", "validate", member) for member in receipts[PREPARE].counts]
    yield [SELECT]
    yield [Unit("classifier", "predict", member) for member in receipts[SELECT].counts]
    yield [Unit("classifier", "vote")]
