"""The separator's stages: sources to records, records to objects, and a survey of them all.

The readers of pages are imported where they are used, so that other jobs do not load them.
"""

from collections import Counter
from collections.abc import Sequence
from typing import cast

from mediakin.collection import Collection, Survey
from mediakin.encoders.catalogue import FITTED_DECLARATIONS, check_installed, encoder_name
from mediakin.errors import MediakinError
from mediakin.medium import MEDIA
from mediakin.pipeline.growth import inherit
from mediakin.pipeline.ingest import LIST, separate_units
from mediakin.pipeline.job import Job
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Counts, Receipt, Unit
from mediakin_services.separator.listing import Listing, listed_records
from mediakin_services.separator.needed import files_needed as files_needed
from mediakin_services.separator.objects import NOTHING_USABLE, read_objects
from mediakin_services.separator.sources import Sources

# The language is judged on about this many texts, from this many shards across the collection.
SAMPLED_TEXTS = 1024
SAMPLED_SHARDS = 32


def list_sources(task: Task) -> Counts:
    check_installed(task.job.spec.options.preset)
    listing = Listing(task)
    Sources(listing).list_all()
    return listing.finish() | {"inherited_shards": inherit(task.job)}


def gather_pages(task: Task) -> Counts:
    from mediakin_services.separator.pages import stages as pages

    return pages.gather_pages(task)


def read_pages(task: Task) -> None:
    from mediakin_services.separator.pages import stages as pages

    pages.read_pages(task)


def find_boilerplate(task: Task) -> None:
    from mediakin_services.separator.pages import stages as pages

    pages.find_boilerplate(task)


def separate(task: Task) -> Counts:
    """The listed records fill the first shards, and pages the rest."""
    shard = int(task.unit.part)
    counts = cast(Receipt, task.job.receipt(LIST)).counts
    listed = counts["shards"]
    if shard < listed:
        objects = list(read_objects(task, listed_records(task.job.work, shard)))
    else:
        from mediakin_services.separator.pages import stages as pages

        objects = pages.page_objects(task, shard - listed)
    return task.job.collection.write_shard(counts["inherited_shards"] + shard, objects)


def survey(task: Task) -> Counts:
    """An addition keeps its base's encoders.

    The counts name the media that it inherits, and the units that are to fit an encoder.
    """
    job = task.job
    receipts = job.receipts()
    shards = tuple(receipts[unit].counts for unit in separate_units(receipts).values())
    media = [medium for medium in MEDIA if any(medium in counts for counts in shards)]
    if job.spec.sources and not media:
        raise _nothing_usable(job)
    base = Collection(job.base).survey if job.spec.growth else Survey((), "en", {})
    shards = base.shards + shards
    language, is_english = base.language, True
    if "text" in media and "text" not in base.encoders:
        from mediakin_services.separator.language import choose_language

        language, is_english = choose_language(_sampled_texts(job, shards))
    preset = job.spec.options.preset
    own = job.spec.encoders
    encoders = {
        medium: own.get(medium) or encoder_name(medium, preset, is_english) for medium in media
    }
    job.collection.write_survey(Survey(shards, language, encoders | base.encoders))
    inherited = [medium for medium in base.encoders if job.base.exists(f"data/model/{medium}.npz")]
    fitting = [
        str(Unit(medium, "fit_encoder"))
        for medium, name in encoders.items()
        if name in FITTED_DECLARATIONS and medium not in inherited
    ]
    return dict.fromkeys([*inherited, *fitting], 1)


def _sampled_texts(job: Job, shards: Sequence[Counts]) -> list[str]:
    with_text = [shard for shard, counts in enumerate(shards) if "text" in counts]
    chosen = with_text[:: -(-len(with_text) // SAMPLED_SHARDS)]
    step = -(-sum(shards[shard]["text"] for shard in chosen) // SAMPLED_TEXTS)
    return [
        text
        for shard in chosen
        for text in [each.text for each in job.collection.shard(shard) if each.text][::step]
    ]


def _nothing_usable(job: Job) -> MediakinError:
    skipped = job.skipped()
    causes = [row for row in skipped if row.reason != NOTHING_USABLE] or skipped
    if not causes:
        return MediakinError("Nothing to cluster: the sources hold no files, rows or pages.")
    examples = {row.reason: row.source for row in reversed(causes)}
    reasons = [
        f"{examples[reason]}: {reason}" + (f" (and {count - 1:,} more)" if count > 1 else "")
        for reason, count in Counter(row.reason for row in causes).most_common(3)
    ]
    return MediakinError(f"Nothing usable is left to cluster. {'; '.join(reasons)}.")
