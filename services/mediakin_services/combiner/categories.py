"""The user's categories and labels, from the job to the partition."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from mediakin.classification.checks import check_classes, listed
from mediakin.errors import MediakinError
from mediakin.methods.steering.examples import ExampleRows
from mediakin.methods.steering.partition import FREE, PinnedBoundaries, SteeredPartition
from mediakin.numeric.blocks import Floats
from mediakin.pipeline.job import Job
from mediakin.pipeline.steering import NEEDS_CATEGORIES, check_names_readable
from mediakin.result.edits import Merging, Moving
from mediakin.result.files import ResultFiles
from mediakin.result.history import History, stored_labels
from mediakin.result.lesson import read_lesson
from mediakin.result.model import Model
from mediakin.result.paths import LESSON
from mediakin.result.placement import read_points
from mediakin.result.records import Hierarchy
from mediakin.storage.arrayfile import write_model
from mediakin_services.combiner.labels import object_ids

if TYPE_CHECKING:
    from mediakin.methods.steering.categories import Guidance


def pin_added(job: Job, changes: Container[str]) -> list[str]:
    """Without a fit, an added object whose label is a category goes there. Returns notes."""
    model, labels = Model(job.collection), stored_labels(job.result)
    if not (labels or changes) or not isinstance(partition := model.partition(), SteeredPartition):
        return []
    base, slots = ResultFiles(job.base), ResultFiles(job.result).slots
    rows = np.flatnonzero(~np.isin(slots, base.slots))
    added = {
        row: labels.get(it.id, "")
        for row, it in zip(rows.tolist(), job.collection.objects(slots[rows].tolist()), strict=True)
        if it.id in labels or it.id in changes
    }
    fitted = base.hierarchy[partition.level][: partition.k]
    ids = {it.name: it.id for it in fitted if it.is_category}
    by_case = {it.name.casefold(): it.id for it in fitted if it.is_named}
    homes = [by_case.get(label.casefold(), ids.get(label)) for label in added.values()]
    points = read_points(job.collection)

    def pinning(boundaries: PinnedBoundaries, clusters: Sequence[int]) -> PinnedBoundaries:
        columns = [clusters.index(it) if it in clusters else FREE for it in homes]
        return boundaries.pinning(points, ExampleRows(np.array([*added]), np.array(columns)))

    if added:
        boundaries = pinning(partition.boundaries, [it.id for it in fitted])
        model.write_partition(replace(partition, boundaries=boundaries))
    if added and (lesson := read_lesson(job.collection)):
        boundaries = pinning(lesson.boundaries, lesson.clusters)
        write_model(job.collection.store, LESSON, replace(lesson, boundaries=boundaries))
    waiting = {
        label for label, it in zip(added.values(), homes, strict=True) if label and it is None
    }
    if not waiting:
        return []
    return [
        f"No cluster holds the category {listed(sorted(waiting))} yet, so the added objects with "
        "that label were placed by their content. To make it, refit (--refit)."
    ]


def fit_categories(
    job: Job, remoteness: Floats | None
) -> tuple[SteeredPartition | None, list[str]]:
    """With notes. There is no partition if nothing steers it."""
    options, labels = job.spec.options, stored_labels(job.result)
    ids = object_ids(ResultFiles(job.result)) if labels else []
    examples = {row: labels[name] for row, name in enumerate(ids) if name in labels}
    if not (examples or options.categories):
        if options.only_categories:
            raise MediakinError(NEEDS_CATEGORIES)
        return None, []
    if options.no_categories:
        return None, ["The labels make no categories, until a refit with --with-categories."]
    if options.method != "consensus":
        return None, [f"The method {options.method} does not use labels. The default one does."]
    # These load SciPy and the encoders.
    from mediakin.methods.steering.categories import Guidance, fit_steered
    from mediakin_services.combiner.matching import name_matches

    notes = check_classes(labels, ids) if examples else []
    named = options.named_categories
    names, classes = _classes([it.name for it in named], examples)
    media = list(name_matches(job.collection, options, named, len(names))) if named else []
    if named and not examples:
        check_names_readable(job.collection.survey)
    guidance = Guidance(names, media, classes, options.only_categories)
    points = read_points(job.collection)
    notes += _unread_notes(guidance)
    return fit_steered(points, guidance, options.k, options.seed, remoteness), notes


def _unread_notes(guidance: "Guidance") -> list[str]:
    if len(guidance.examples) or not guidance.media:
        return []
    unread = np.all([np.isnan(it.scores[:, 0]) for it in guidance.media], axis=0)
    if not unread.any():
        return []
    fate = "be in categories by chance" if guidance.only else "form other clusters"
    return [
        f"Objects with nothing that names can be matched to ({unread.sum():,}, such as sounds "
        f"without speech) may {fate}. Give examples of them (--labels)."
    ]


def _classes(names: list[str], labels: Mapping[int, str]) -> tuple[tuple[str, ...], ExampleRows]:
    """The named categories, then those that only have examples. A name holds in any case."""
    by_case = {name.casefold(): at for at, name in enumerate(names)}
    others = sorted({label for label in labels.values() if label.casefold() not in by_case})
    numbers = {label: at for at, label in enumerate(others, len(names))}
    classes = [by_case.get(label.casefold(), numbers.get(label)) for label in labels.values()]
    return (*names, *others), ExampleRows(np.array([*labels], np.intp), np.array(classes, np.intp))


def empty_category_notes(hierarchy: Hierarchy, history: History) -> Iterator[str]:
    """For those that the user has not filled or merged either."""
    edits = [entry.edit for entry in history.entries if not entry.undone]
    edited = {it.cluster for it in edits if isinstance(it, Moving)}
    edited.update(*(it.clusters for it in edits if isinstance(it, Merging)))
    categories = (it for level in hierarchy for it in level if it.is_category)
    if empty := [it.name for it in categories if not it.size and it.id not in edited]:
        yield (
            f"Nothing matches {listed(empty)}. To fill a category, describe it in the objects' "
            "own words and language (English for pictures), or give examples (--labels), and refit."
        )
