"""The objects that an addition without a refit leaves where they are, and so need not place."""

from dataclasses import dataclass

import numpy as np

from mediakin.collection.features import Slots
from mediakin.numeric.blocks import Ints
from mediakin.pipeline.comparison import read_comparison
from mediakin.pipeline.job import Job
from mediakin.result.files import ResultFiles
from mediakin.result.records import FORMAT_VERSION


@dataclass(frozen=True)
class Settled:
    slots: Slots
    rows: Ints  # in the base

    def among(self, slots: Slots) -> "Settled":
        kept = np.isin(self.slots, slots)
        return Settled(self.slots[kept], self.rows[kept])


def settled_objects(job: Job) -> Settled:
    """None in format 1, whose stored places may differ a little from the model's."""
    base = ResultFiles(job.base)
    if job.spec.fits or base.info.format_version != FORMAT_VERSION:
        return Settled(np.empty(0, np.int64), np.empty(0, np.int64))
    rows = np.flatnonzero(~np.isin(base.slots, read_comparison(job).leaving))
    return Settled(base.slots[rows], rows)
