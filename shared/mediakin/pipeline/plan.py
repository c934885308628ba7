"""Which units can run next: a pure function of the receipts, shared by both executors."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from mediakin.collection import batch_names
from mediakin.medium import MEDIA
from mediakin.pipeline.classifying import classifying_steps
from mediakin.pipeline.ingest import SURVEY, ingest_steps, separate_units
from mediakin.pipeline.units import Receipt, Unit

SERVICES = ("crawler", "separator", *MEDIA, "mapper", "combiner", "indexer", "classifier")


@dataclass(frozen=True)
class StageProgress:
    service: str
    stage: str
    done: int  # units
    total: int  # units known so far


@dataclass(frozen=True)
class Plan:
    ready: list[Unit]  # not done, and waiting for no other; none when the job is finished
    stages: list[StageProgress]  # those reached so far, in order


def plan(receipts: Mapping[Unit, Receipt], *, training: bool = False) -> Plan:
    done: Counter[tuple[str, str]] = Counter()
    total: Counter[tuple[str, str]] = Counter()
    ready: list[Unit] = []
    for step in classifying_steps(receipts) if training else _steps(receipts):
        total.update(unit[:2] for unit in step)
        done.update(unit[:2] for unit in step if unit in receipts)
        if ready := [unit for unit in step if unit not in receipts]:
            break
    return Plan(ready, [StageProgress(*stage, done[stage], total[stage]) for stage in total])


def advanced(stages: list[StageProgress], unit: Unit) -> list[StageProgress]:
    """The progress after one more unit, without the cost of planning again."""
    return [
        replace(stage, done=stage.done + 1) if (stage.service, stage.stage) == unit[:2] else stage
        for stage in stages
    ]


def _steps(receipts: Mapping[Unit, Receipt]) -> Iterator[list[Unit]]:
    """Groups of units. A group is asked for only when all earlier ones have their receipts."""
    yield from ingest_steps(receipts)
    fitting = [Unit(medium, "fit_encoder") for medium in reversed(MEDIA)]
    yield [unit for unit in fitting if str(unit) in receipts[SURVEY].counts]

    # The dearest medium goes first, so that the workers end together on small units.
    encoding = [
        Unit(medium, "encode", batch)
        for medium in reversed(MEDIA)
        for shard, unit in separate_units(receipts).items()
        for batch in batch_names(shard, medium, receipts[unit].counts.get(medium, 0))
    ]
    yield encoding

    # The survey counts the media that an addition inherits.
    media = {unit.service for unit in encoding if receipts[unit].counts["usable"]}
    yield [
        Unit(medium, "cluster") for medium in MEDIA if medium in {*media, *receipts[SURVEY].counts}
    ]
    yield [Unit("mapper", "map_media")]
    yield [Unit("combiner", "combine")]
    yield [Unit("combiner", "report"), Unit("indexer", "index")]
