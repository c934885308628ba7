"""What goes into run.json."""

from collections import Counter

import numpy as np

import mediakin
from mediakin.encoders.catalogue import describe
from mediakin.medium import MEDIA, Medium
from mediakin.model import Model
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import plan
from mediakin.result.records import MediumSummary, RunInfo
from mediakin.result.tables import DECIMALS


def run_info(job: Job, skipped: int, own_seconds: float) -> RunInfo:
    receipts = job.receipts()
    seconds = {f"{stage.service}.{stage.stage}": 0.0 for stage in plan(receipts).stages}
    items: Counter[str] = Counter()
    for unit, receipt in receipts.items():
        seconds[f"{unit.service}.{unit.stage}"] += receipt.seconds
        if unit.stage == "encode":
            items.update(receipt.counts)
    seconds["combiner.combine"] = own_seconds
    model = Model(job.collection)
    partition = model.partition()
    return RunInfo(
        mediakin_version=mediakin.__version__,
        sources=job.spec.sources,
        options=job.spec.options,
        level=partition.level,
        next_cluster_id=sum(partition.level_sizes),
        skipped=skipped,
        language=job.collection.survey.language,
        media=_summaries(job),
        quality={name: _rounded(value) for name, value in model.method.indices(partition).items()},
        items_encoded=items["encoded"],
        items_from_cache=items["cached"],
        seconds={stage: _rounded(value) for stage, value in seconds.items()},
    )


def _summaries(job: Job) -> dict[Medium, MediumSummary]:
    model = Model(job.collection)
    mapping = model.mapping()
    summaries = {}
    for index, medium in enumerate(mapping.media):
        encoder = describe(job.collection.survey.encoders[medium])
        summaries[medium] = MediumSummary(
            encoder=encoder.name,
            model=f"{encoder.model}@{encoder.revision}",
            weight=_rounded(mapping.space.weights[index]),
            note=mapping.space.notes[index],
            quality=_rounded(model.voter(medium).quality),
            agreement={
                other: _rounded(value)
                for other, value in zip(mapping.media, mapping.space.agreement[index], strict=True)
                if other != medium and np.isfinite(value)
            },
        )
    return {medium: summaries[medium] for medium in MEDIA if medium in summaries}


def _rounded(value: float | np.floating) -> float:
    return round(float(value), DECIMALS)
