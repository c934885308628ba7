"""The separator's stages: sources to records, records to objects, and a survey of them all.

The readers of pages are imported where they are used, so that other jobs do not load them.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from msgspec.structs import replace

from mediakin.collection import Collection, Survey
from mediakin.collection.originals import keep_originals
from mediakin.collection.whole_texts import keep_whole_texts
from mediakin.encoders.catalogue import FITTED_DECLARATIONS, check_installed, encoder_name
from mediakin.errors import MediakinError
from mediakin.medium import ALL_MEDIA, EMBEDDINGS, Medium
from mediakin.pipeline.addition import inherit
from mediakin.pipeline.comparison import read_comparison
from mediakin.pipeline.deriving import read_derived
from mediakin.pipeline.job import Job
from mediakin.pipeline.own_encoders import own_encoders, pin_own_encoders
from mediakin.pipeline.plan import COMPARE, LIST, SURVEY, separated_shards
from mediakin.pipeline.steering import (
    check_names_readable,
    check_steering,
    has_examples,
    keeps_space,
)
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import (
    Compared,
    Divided,
    Listed,
    Receipt,
    Separated,
    Surveyed,
    TextsAttached,
)
from mediakin.result.model import Model
from mediakin.result.replaced import erase_leaving
from mediakin.sources.dispatch import Sources
from mediakin.sources.earlier import EarlierObjects
from mediakin.sources.embeddings import listed_columns
from mediakin.sources.listing import Listing, listed_records
from mediakin_services.separator.attaching import attach
from mediakin_services.separator.comparing import Sync, compare_removal, summary, write_draft
from mediakin_services.separator.contents import ContentReader
from mediakin_services.separator.embeddings import encodes_text, store_embeddings
from mediakin_services.separator.objects import NOTHING_USABLE, read_objects

# The language is judged on about this many texts, from this many shards across the collection.
SAMPLED_TEXTS = 1024
SAMPLED_SHARDS = 32
TOO_LONG_TO_SEARCH = "is clustered, but too long for search to cover its end: split it"


def list_sources(task: Task) -> Listed:
    check_installed(task.job.spec.options.preset)
    check_steering(task.job)
    pin_own_encoders(task.job)
    earlier = EarlierObjects(task, ContentReader(task.job).read) if task.job.spec.addition else None
    listing = Listing(task, earlier)
    Sources(listing).list_all()
    seeds = listing.seeds
    listed = Listed(listing.finish(), inherit(task.job), seeds.has_urls, seeds.has_pages)
    if addition := task.job.spec.addition:
        listed = replace(listed, keeps_space=keeps_space(task.job))
        return replace(listed, compares=addition.compares, predicts=addition.predicts)
    return listed


def gather_pages(task: Task) -> Divided:
    from mediakin_services.separator.pages import stages as pages

    return pages.gather_pages(task)


def read_pages(task: Task) -> None:
    from mediakin_services.separator.pages import stages as pages

    pages.read_pages(task)


def find_boilerplate(task: Task) -> None:
    from mediakin_services.separator.pages import stages as pages

    pages.find_boilerplate(task)


def separate(task: Task) -> Separated:
    """The listed records fill the first shards, and pages the rest."""
    shard = int(task.unit.key)
    listed = cast(Receipt, task.job.receipt(LIST)).outcome_as(Listed)
    if shard < listed.shards:
        objects = list(read_objects(task, listed_records(task.job.work, shard)))
    else:
        from mediakin_services.separator.pages import stages as pages

        objects = pages.page_objects(task, shard - listed.shards)
    keep_originals(objects, task.job.work, task.job.collection)
    keep_whole_texts(objects, task.job.work, task.job.collection)
    for member in objects:
        for item in member.items:
            if item.truncated:
                task.skip(member.id, item.source, TOO_LONG_TO_SEARCH)
    if listed.compares:
        write_draft(task.job, task.unit.key, objects)
    else:
        task.job.collection.write_shard(listed.inherited_shards + shard, objects)
    return summary(objects)


def compare(task: Task) -> Compared:
    """Find what a sync or a removal keeps of its base."""
    addition = task.job.spec.addition
    assert addition
    if addition.remove:
        return compare_removal(task.job, addition.remove)
    return Sync(task, addition.number).compare()


def survey(task: Task) -> Surveyed:
    """An addition keeps its base's encoders."""
    job = task.job
    shards = {
        shard: dict([("objects", each.objects), *each.items.items()])
        for shard, each in separated_shards(job.receipts()).items()
    }
    media = _media_in(shards.values())
    if job.spec.sources and not media and COMPARE not in job.receipts():
        raise _nothing_usable(job)
    base = _base_survey(job)
    with_text = encodes_text(task, base, shards)
    encoders = _write_survey(job, (*base.shards, *shards.values()), with_text).encoders
    store_embeddings(task, list(shards))
    # Only now, so that the content which new objects share with them is known to be needed.
    erase_leaving(job.collection, read_comparison(job).leaving)
    base_model = Model(Collection(job.base))
    inherited = tuple(medium for medium in base.encoders if base_model.has(medium))
    fitted = [medium for medium in media if encoders.get(medium) in FITTED_DECLARATIONS]
    to_fit = tuple(medium for medium in fitted if medium not in inherited)
    may_derive_text = any(map(job.spec.options.derives_text_from, media))
    if job.spec.fits and job.spec.options.categories and not (may_derive_text or has_examples(job)):
        check_names_readable(Collection(job.result).survey)
    embeddings = tuple(medium for medium in media if medium in EMBEDDINGS)
    return Surveyed(inherited, to_fit, may_derive_text, embeddings, with_text)


def attach_texts(task: Task) -> TextsAttached:
    """The survey is made again, since the language of the new texts chooses the text's model."""
    collection = task.job.collection
    texts = {shard: attach(collection, shard, it) for shard, it in read_derived(task.job)}
    shards = list(collection.survey.shards)
    for shard, count in texts.items():
        if count:
            shards[shard] = shards[shard] | {"text": count}
    surveyed = cast(Receipt, task.job.receipt(SURVEY)).outcome_as(Surveyed)
    _write_survey(task.job, tuple(shards), surveyed.encodes_text)
    return TextsAttached(texts)


def _base_survey(job: Job) -> Survey:
    return Collection(job.base).survey if job.spec.addition else Survey((), "en", {})


def _media_in(shards: Iterable[Mapping[str, int]]) -> list[Medium]:
    found = {medium for counts in shards for medium in counts}
    return [medium for medium in ALL_MEDIA if medium in found]


def _write_survey(job: Job, shards: tuple[dict[str, int], ...], with_text: bool) -> Survey:
    """Unless `with_text`, texts only tell the language."""
    base, has_text = _base_survey(job), "text" in _media_in(shards)
    language, is_english = base.language, True
    if has_text and "text" not in base.encoders and not base.has_unencoded_text:
        from mediakin_services.separator.language import choose_language

        language, is_english = choose_language(_sampled_texts(job, shards))
    if not with_text:
        shards = tuple({name: it[name] for name in it if name != "text"} for it in shards)
    preset, own = job.spec.options.preset, own_encoders(job) | listed_columns(job) | base.encoders
    encoders = {it: encoder_name(it, preset, is_english, own) for it in _media_in(shards)}
    is_unencoded = base.has_unencoded_text or (has_text and not with_text)
    made = Survey(shards, language, encoders | base.encoders, is_unencoded)
    job.collection.write_survey(made)
    return made


def _sampled_texts(job: Job, shards: Sequence[Mapping[str, int]]) -> list[str]:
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
