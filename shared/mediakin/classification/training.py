"""Starting the job that trains on a result's labels."""

import tempfile

from mediakin.classification.checks import check_labels
from mediakin.classification.records import Settings, checked_settings
from mediakin.classification.stored import Classification
from mediakin.labels import GivenLabels, as_labels
from mediakin.pipeline.job import Job, JobSpec, Training
from mediakin.pipeline.local import ProgressCallback, execute, worker_count
from mediakin.result.reader import Result
from mediakin.store import Store

# Among a job's uploads: the labels as they were at its start.
LABELS = "labels.json"


def accept(
    result: Result, labels: GivenLabels | None, method: str | None, size: int | None
) -> tuple[dict[str, str], Settings]:
    """Check what is asked, then store any new labels. Without them, the last training repeats."""
    stored = result.classification
    settings = checked_settings(method, size, stored.settings if labels is None else Settings())
    wanted = stored.labels if labels is None else as_labels(labels)
    check_labels(wanted, result.ids, settings)
    if labels is not None:
        stored.replace_labels(wanted)
    return wanted, settings


def train_here(
    result: Result,
    labels: GivenLabels | None,
    method: str | None,
    size: int | None,
    workers: int | None,
    on_progress: ProgressCallback,
) -> Classification:
    processes = worker_count(workers)
    wanted, settings = accept(result, labels, method, size)
    training = Training(settings, str(result.store.folder))
    with tempfile.TemporaryDirectory(prefix="mediakin-") as scratch:
        job = Job.create(Store(scratch), JobSpec((), result.info.options, training=training))
        job.uploads.write_json(LABELS, wanted)
        execute(job, processes, on_progress)
    return result.classification
