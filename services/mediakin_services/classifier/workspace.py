"""What the classifier's units pass to each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mediakin.classification.stored import Classification
from mediakin.errors import MediakinError
from mediakin.numeric.blocks import Floats, Ints
from mediakin.pipeline.job import LABELS, Job
from mediakin.result.paths import RUN
from mediakin.storage.arrayfile import read_array, read_model
from mediakin.storage.store import Store
from mediakin_services.classifier.committee import Committee
from mediakin_services.classifier.examples import Examples
from mediakin_services.classifier.views import View

INPUTS = "brief.json"


@dataclass(frozen=True)
class Inputs:
    """What the report needs of the result as it was when the job began."""

    ids: list[str]
    notes: list[str]
    basis: str


class Workspace:
    def __init__(self, job: Job) -> None:
        """A job with no training of its own is an addition, which repeats its result's last."""
        self._job = job
        self._training = training = job.spec.training
        self.settings = training.settings if training else Classification(job.result).settings
        self.seed = job.spec.options.seed
        self.store = job.work / "classifier"

    def labels(self) -> dict[str, str]:
        if self._training:
            return self._job.uploads.read_json(LABELS, dict[str, str])
        return Classification(self._job.result).labels

    def result_store(self) -> Store:
        if not self._training:
            return self._job.result
        folder, job_id = self._training.folder, self._training.job_id
        store = Store(folder) if folder else Job(self._job.store.beside(job_id)).result
        if not store.exists(RUN):
            raise MediakinError("The result that was to be classified has been moved or deleted.")
        return store

    @cached_property
    def examples(self) -> Examples:
        return read_model(self.store, "examples.npz", Examples)

    def unlabelled(self, view: View) -> Ints:
        return np.setdiff1d(np.arange(len(view.points)), self.examples.rows)

    def view(self, name: str) -> View:
        return read_model(self.store, f"views/{name}.npz", View)

    def committee(self) -> Committee:
        return read_model(self.store, "committee.npz", Committee)

    def held_out(self, member: str) -> Floats:
        return read_array(self.store, f"held-out/{member}.npy")

    def predicted(self, member: str) -> Floats:
        return read_array(self.store, f"predicted/{member}.npy")
