"""The labels that a job brings to its result."""

import numpy as np

from mediakin.classification.checks import check_classes, check_labels
from mediakin.classification.columns import column_labels
from mediakin.classification.stored import Classification, relabel
from mediakin.errors import MediakinError
from mediakin.pipeline.comparison import read_comparison
from mediakin.pipeline.job import Job
from mediakin.result.files import ResultFiles
from mediakin.result.history import History, Relabelling, stored_labels


def store_given_labels(job: Job, history: History) -> dict[str, str | None]:
    """Those of the label column and of the request join the result's. Returns the changes."""
    given = _changed_cells(job) | job.spec.labels
    if job.spec.labels:
        check_classes(job.spec.labels, object_ids(ResultFiles(job.result)))
    # From the base, so that this unit does the same if it runs twice.
    earlier, addition = stored_labels(job.base), job.spec.addition
    changes = {name: label for name, label in given.items() if earlier.get(name) != label}
    if changes:
        entry = Relabelling(changes, not addition, addition.number if addition else 0)
        relabel(job.result, history, earlier, entry)
    return changes


def _changed_cells(job: Job) -> dict[str, str | None]:
    """A cell that is as it was says nothing new, and the user may have changed its label since."""
    result = ResultFiles(job.result)
    name, addition = job.spec.options.label_column, job.spec.addition
    if not name or (addition and addition.remove):
        return {}
    if not addition or (base := ResultFiles(job.base)).info.options.label_column != name:
        cells = column_labels(result.collection, result.slots, name)
        return {object_id: label for object_id, label in cells.items() if label}
    before, after = (
        column_labels(own.collection, np.setdiff1d(own.slots, other.slots), name, required=False)
        for own, other in ((base, result), (result, base))
    )
    after |= dict.fromkeys(read_comparison(job).gone)
    return {
        object_id: label for object_id, label in after.items() if before.get(object_id) != label
    }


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


def object_ids(result: ResultFiles) -> list[str]:
    """The tables are not written yet."""
    return [member.id for member in result.collection.objects(result.slots.tolist())]
