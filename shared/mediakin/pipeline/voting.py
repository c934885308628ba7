"""One medium's own clustering: each clusterer's last stage, and the mapper's for vectors."""

from dataclasses import dataclass

import numpy as np

from mediakin.collection import Collection
from mediakin.collection.features import Slots, slots_besides, slots_with
from mediakin.medium import ALL_MEDIA, Medium, as_medium
from mediakin.numeric.blocks import Ints
from mediakin.pipeline.job import Job
from mediakin.pipeline.plan import cluster_unit
from mediakin.pipeline.settled import settled_objects
from mediakin.pipeline.task import Task
from mediakin.result.model import ABSENT, Model, channels
from mediakin.storage.arrayfile import read_model, write_model

# In a job's work, from the mapper for the combiner, if the method uses it.
REMOTENESS = "remoteness.npy"


@dataclass(frozen=True)
class MediumLabels:
    """The objects that have a medium, and its own cluster for each."""

    slots: Slots
    labels: Ints

    def labels_of(self, slots: Slots) -> Ints:
        _, rows, own_rows = np.intersect1d(slots, self.slots, True, return_indices=True)
        labels = np.full(len(slots), ABSENT, np.int32)
        labels[rows] = self.labels[own_rows]
        return labels

    def joined(self, others: "MediumLabels") -> "MediumLabels":
        slots = np.concatenate([self.slots, others.slots])
        order = np.argsort(slots, kind="stable")
        return MediumLabels(slots[order], np.concatenate([self.labels, others.labels])[order])


def cluster(task: Task) -> None:
    collection, options = task.job.collection, task.job.spec.options
    medium = as_medium(task.unit.key if task.unit.service == "mapper" else task.unit.service)
    model, labels = Model(collection), _settled_labels(task.job, medium)
    slots = slots_with(collection, medium, slots_besides(collection, labels.slots))
    if len(slots):
        (channel,) = channels(collection, (medium,), slots, options)
        model.adopt(options.method)
        if task.job.spec.fits or not model.has(medium):
            model.write(medium, model.method.fit_voter(channel, options))
        labels = labels.joined(MediumLabels(slots, model.voter(medium).labels(channel.features)))
    elif task.job.spec.fits:  # every object that had this medium has been replaced or removed
        model.delete(medium)
    has = labels.labels != ABSENT
    labels = MediumLabels(labels.slots[has], labels.labels[has])
    write_model(task.job.work, f"ballots/{medium}.npz", labels)


def _settled_labels(job: Job, medium: Medium) -> MediumLabels:
    """As the base has them, so ABSENT for those that lack the medium."""
    settled = settled_objects(job)
    own = Model(Collection(job.base)).findings().own_clusters if len(settled.slots) else {}
    if medium not in own:
        return MediumLabels(np.empty(0, np.int64), np.empty(0, np.int32))
    return MediumLabels(settled.slots, own[medium][settled.rows])


def read_medium_labels(job: Job) -> dict[Medium, MediumLabels]:
    """For each medium of which some item could be used."""
    return {
        medium: read_model(job.work, f"ballots/{medium}.npz", MediumLabels)
        for medium in ALL_MEDIA
        if job.receipt(cluster_unit(medium))
    }
