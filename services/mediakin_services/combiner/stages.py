"""The combiner's stages."""

import time
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from msgspec.structs import replace

from mediakin.collection import Collection
from mediakin.explorer.layout import store_layout
from mediakin.explorer.report import write_report
from mediakin.numeric.blocks import Floats
from mediakin.objects import WAITS_FOR_REFIT, Skipped
from mediakin.options import Options
from mediakin.pipeline.comparison import read_comparison
from mediakin.pipeline.job import Job
from mediakin.pipeline.steering import keeps_space
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import Combined
from mediakin.pipeline.voting import REMOTENESS
from mediakin.result.columns import write_typed_columns
from mediakin.result.describing import Namer
from mediakin.result.files import ResultFiles
from mediakin.result.history import Adding, History, describe_addition
from mediakin.result.model import Model
from mediakin.result.part_names import name_parts_afresh
from mediakin.result.paths import HIERARCHY, LESSON, SLOTS
from mediakin.result.placement import read_points
from mediakin.result.records import Addition, write_readable
from mediakin.result.replaced import erase_from
from mediakin.result.space_inputs import space_inputs
from mediakin.result.tables import write_skipped
from mediakin.result.undo_files import MOST_UNDOABLE, keep_undo_files, write_undo_files
from mediakin.result.writing import write_level
from mediakin.storage.arrayfile import read_array, write_array
from mediakin_services.combiner.addition import carry_over, continued_info
from mediakin_services.combiner.categories import empty_category_notes, fit_categories, pin_added
from mediakin_services.combiner.clips import store_clips
from mediakin_services.combiner.edits import anchor_anew, anchor_names
from mediakin_services.combiner.hierarchy import describe_levels, structure_notes
from mediakin_services.combiner.labels import can_train_again, store_given_labels
from mediakin_services.combiner.run_info import run_info
from mediakin_services.combiner.stale_names import has_stale_parts, without_replaced
from mediakin_services.combiner.teaching import teach

_LABELS = "labels.npy"  # in a job's work, for the map: each object's cluster at every level


def combine(task: Task) -> Combined:
    """Cluster the shared space, and write every file of the result but the report."""
    started = time.perf_counter()
    job, options = task.job, task.job.spec.options
    history = History(job.base if job.spec.addition else None)
    relabelled = store_given_labels(job, history)
    fit_notes = _fit(job) if job.spec.fits else pin_added(job, relabelled)
    earlier = ResultFiles(job.base).info if job.spec.addition else None
    sources = (*(earlier.all_sources if earlier else ()), *job.spec.sources)
    namer = Namer(job.collection, sources, options.stop_words)
    renames = job.spec.fits or not earlier or earlier.options.stop_words != options.stop_words
    known = None if renames else without_replaced(job, namer)
    hierarchy, labels = describe_levels(namer, known, {it.name for it in options.named_categories})
    write_array(job.work, _LABELS, np.array(labels))
    skipped = _all_skipped(job)
    info = run_info(job, len(skipped), time.perf_counter() - started)
    if job.spec.addition:
        base = ResultFiles(job.base)
        carried = carry_over(base, job, hierarchy, labels)
        hierarchy = carried.hierarchy
        anchor_anew(base, history, set(read_comparison(job).gone))
        if job.spec.fits:
            anchor_names(base, history)
        if renames or has_stale_parts(job, history):
            name_parts_afresh(namer, hierarchy, history)
        drawn = (
            teach(job, hierarchy[carried.level], carried.level, history) if job.spec.fits else ()
        )
        added = replace(carried.addition, drawn=drawn, teaching=len(history.entries) * bool(drawn))
        info = continued_info(base.info, info, carried, added)
        is_removal = bool(job.spec.addition.remove)
        description = describe_addition(added, is_removal)
        history.record(Adding(added.number, is_removal), description)
    columns = write_typed_columns(job.collection, ResultFiles(job.result).slots)
    notes = (*columns.notes, *columns.absent(options.report_columns))
    info = replace(
        info,
        notes=(
            *empty_category_notes(hierarchy, history),
            *fit_notes,
            *structure_notes(job.collection, hierarchy),
            *info.notes,
            *notes,
            *namer.notes(hierarchy[info.level]),
        ),
    )
    write_readable(job.result, HIERARCHY, hierarchy)
    write_skipped(job.result, skipped)
    write_level(job.result, hierarchy, info, history)
    if history.entries:
        history.write(job.result)
    if job.spec.addition:
        erase_from(ResultFiles(job.result))
    return Combined(can_train_again(job))


def _fit(job: Job) -> list[str]:
    """Store the partition, and return notes on it."""
    model = Model(job.collection)
    job.collection.store.delete(LESSON)
    remoteness = _remoteness(job)
    steered, notes = fit_categories(job, remoteness)
    model.write_partition(
        steered
        or model.method.fit_partition(read_points(job.collection), job.spec.options, remoteness)
    )
    return notes


def _remoteness(job: Job) -> Floats | None:
    """The mapper's. It has had no work if only the categories change."""
    if job.work.exists(REMOTENESS):
        return read_array(job.work, REMOTENESS)
    return model_remoteness(job.collection, job.spec.options) if keeps_space(job) else None


def model_remoteness(collection: Collection, options: Options) -> Floats | None:
    model, slots = Model(collection), read_array(collection.store, SLOTS)
    mapping = model.mapping()
    inputs = space_inputs(collection, mapping.media, slots, options, mapping)
    return model.method.remoteness(mapping.space, inputs.channels)


def keep_for_undo(task: Task) -> None:
    """An addition's last stage. A refit erases what was replaced, so it may be for good."""
    job = task.job
    additions = ResultFiles(job.result).info.additions
    kept = additions[-MOST_UNDOABLE:]
    is_removal = job.spec.addition and job.spec.addition.remove
    if is_removal or not kept[-1].number or (job.spec.fits and _drops_replaced(additions)):
        kept = ()
    keep_undo_files(job.result, [addition.number for addition in kept])
    if kept:
        write_undo_files(job.base, job.result, kept[-1].number)


def _drops_replaced(additions: Sequence[Addition]) -> bool:
    """Whether the last one, a refit, or any since the refit before it has dropped objects."""
    # A refit in format 1 erased nothing.
    since = takewhile(lambda it: not (it.refitted and it.number), reversed(additions[:-1]))
    return any(it.replaced or (it.sync and it.removed) for it in (additions[-1], *since))


def report(task: Task) -> None:
    result = ResultFiles(task.job.result)
    is_kept = task.job.work.exists(_LABELS)  # not if an earlier release began the job
    store_layout(result.collection, list(read_array(task.job.work, _LABELS)) if is_kept else ())
    store_clips(task, result)
    write_report(result.store)


def _all_skipped(job: Job) -> list[Skipped]:
    """This job's, after those of its base that it did not set right."""
    if not job.spec.addition:
        return job.skipped()
    base = ResultFiles(job.base)
    new_slots = range(base.collection.first_slots[-1], job.collection.first_slots[-1])
    given_again = {member.id for member in job.collection.objects(new_slots)}
    outdated = set(read_comparison(job).outdated)
    standing = [
        entry
        for entry in base.skipped
        if entry.id not in given_again
        and entry not in outdated
        and entry.source not in job.spec.sources
        and entry.reason != WAITS_FOR_REFIT
    ]
    own = dict.fromkeys(job.skipped())
    return [*(entry for entry in dict.fromkeys(standing) if entry not in own), *own]
