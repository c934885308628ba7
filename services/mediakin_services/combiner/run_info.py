"""What goes into run.json."""

from collections.abc import Iterator

import numpy as np

import mediakin
from mediakin.collection import Collection
from mediakin.encoders.catalogue import describe, text_tower
from mediakin.encoders.phrases import SIGLIP_TEXT
from mediakin.medium import ALL_MEDIA, Medium
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import plan
from mediakin.pipeline.units import BatchEncoded
from mediakin.pipeline.unread import unread_notes
from mediakin.result.model import Model
from mediakin.result.paths import SLOTS
from mediakin.result.records import MediumSummary, RunInfo
from mediakin.result.tables import DECIMALS
from mediakin.sources.frames import recorded
from mediakin.storage.arrayfile import read_array
from mediakin.web.fetched import NOTES
from mediakin.words.counting import counted


def run_info(job: Job, skipped: int, own_seconds: float) -> RunInfo:
    receipts = job.receipts()
    seconds = {f"{stage.service}.{stage.stage}": 0.0 for stage in plan(receipts).stages}
    batches = [each.outcome for each in receipts.values() if isinstance(each.outcome, BatchEncoded)]
    for unit, receipt in receipts.items():
        seconds[f"{unit.service}.{unit.stage}"] += receipt.seconds
    seconds["combiner.combine"] = own_seconds
    model = Model(job.collection)
    partition = model.partition()
    crawl_notes = job.work.read_json(NOTES, tuple[str, ...]) if job.work.exists(NOTES) else ()
    return RunInfo(
        mediakin_version=mediakin.__version__,
        sources=tuple(map(recorded, job.spec.sources)),
        options=job.spec.options,
        level=partition.level,
        next_cluster_id=sum(partition.level_sizes),
        skipped=skipped,
        notes=(
            *crawl_notes,
            *unread_notes(job.work),
            *_speech_notes(job),
            *_scan_notes(job),
            *_text_notes(job),
        ),
        language=job.collection.survey.language,
        media=_summaries(job),
        quality={name: _rounded(value) for name, value in model.method.indices(partition).items()},
        items_encoded=sum(batch.encoded for batch in batches),
        items_from_cache=sum(batch.cached for batch in batches),
        seconds={stage: _rounded(value) for stage, value in seconds.items()},
    )


def _text_notes(job: Job) -> Iterator[str]:
    if job.collection.survey.has_unencoded_text:
        yield "Beside your vectors, texts only name the clusters. With --weight text=1 they count."


def _speech_notes(job: Job) -> Iterator[str]:
    collection = job.collection
    if not (job.spec.options.derives_text_from("audio") and "audio" in collection.survey.encoders):
        return
    members = collection.objects(read_array(collection.store, SLOTS).tolist())
    recordings = transcripts = 0
    for member in members:
        recordings += sum(item.medium == "audio" for item in member.items)
        transcripts += sum(item.is_transcript for item in member.items)
    if transcripts:
        yield f"Speech was transcribed in {transcripts:,} of {counted(recordings, 'recording')}."
    if _counts_beside_words(collection, "audio"):
        yield "Those that say enough count by their words, and the others by their sound."


def _scan_notes(job: Job) -> Iterator[str]:
    collection = job.collection
    encoder = collection.survey.encoders.get("image")
    if not (job.spec.options.derives_text_from("image") and encoder):
        return
    members = collection.objects(read_array(collection.store, SLOTS).tolist())
    if texts := sum(item.is_read for member in members for item in member.items):
        yield f"Text was read on {counted(texts, 'page')}."
    if _counts_beside_words(collection, "image"):
        yield "Those count by their words, and the other pictures by their look."
    if text_tower(encoder) != SIGLIP_TEXT:
        yield "With your own image encoder, only pictures with a plain background count as scans."


def _counts_beside_words(collection: Collection, medium: Medium) -> bool:
    """Whether it gives way on some objects, and has a say on the others."""
    mapping = Model(collection).mapping()
    return medium in mapping.lead.hidden and mapping.space.weights[mapping.media.index(medium)] > 0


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
            note=mapping.lead.notes.get(medium, mapping.space.notes[index]),
            quality=_rounded(model.voter(medium).quality),
            agreement={
                other: _rounded(value)
                for other, value in zip(mapping.media, mapping.space.agreement[index], strict=True)
                if other != medium and np.isfinite(value)
            },
        )
    return {medium: summaries[medium] for medium in ALL_MEDIA if medium in summaries}


def _rounded(value: float | np.floating) -> float:
    return round(float(value), DECIMALS)
