"""The user's categories and labels, from the job to the partition."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from mediakin.classification.checks import check_classes, check_labels, listed
from mediakin.classification.columns import column_labels
from mediakin.classification.stored import Classification, relabel
from mediakin.errors import MediakinError
from mediakin.methods.steering.examples import ExampleRows
from mediakin.methods.steering.partition import SteeredPartition
from mediakin.pipeline.job import Job
from mediakin.pipeline.steering import NEEDS_CATEGORIES, check_names_readable
from mediakin.result.edits import Merging, Moving
from mediakin.result.files import ResultFiles
from mediakin.result.history import History, stored_labels
from mediakin.result.placement import read_points
from mediakin.result.records import Hierarchy

if TYPE_CHECKING:
    from mediakin.methods.steering.categories import Guidance


def store_given_labels(job: Job, history: History) -> None:
    """Those of the label column and of the request join the result's, as an entry."""
    result, name = ResultFiles(job.result), job.spec.options.label_column
    base = ResultFiles(job.base) if job.spec.addition else None
    given: dict[str, str] = {}
    if name:
        # The earlier objects' labels may have been changed or taken away since.
        is_known = base and base.info.options.label_column == name
        slots = np.setdiff1d(result.slots, base.slots) if base and is_known else result.slots
        given = column_labels(result.collection, slots, name, required=not is_known)
    given |= job.spec.labels
    if job.spec.labels:
        check_classes(job.spec.labels, _ids(result))
    # From the base, so that this unit does the same if it runs twice.
    earlier = stored_labels(job.base)
    changes = {name: label for name, label in given.items() if earlier.get(name) != label}
    if changes:
        relabel(job.result, history, earlier, changes, with_run=not base)


def fit_categories(job: Job) -> tuple[SteeredPartition | None, list[str]]:
    """With notes. There is no partition if nothing steers it."""
    options, labels = job.spec.options, stored_labels(job.result)
    ids = _ids(ResultFiles(job.result)) if labels else []
    examples = {row: labels[name] for row, name in enumerate(ids) if name in labels}
    if not (examples or options.categories):
        if options.only_categories:
            raise MediakinError(NEEDS_CATEGORIES)
        return None, []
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
    return fit_steered(points, guidance, options.k, options.seed), notes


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


def can_train_again(job: Job) -> bool:
    """Whether the job has added to a classified result, whose labels can still be learnt from."""
    stored = Classification(job.result)
    if not (job.spec.sources and stored.trained):
        return False
    try:
        check_labels(stored.labels, ResultFiles(job.result).ids, stored.settings)
    except MediakinError:
        return False
    return True


def _ids(result: ResultFiles) -> list[str]:
    """The tables are not written yet."""
    return [member.id for member in result.collection.objects(result.slots.tolist())]
