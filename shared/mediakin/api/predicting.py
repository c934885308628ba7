"""Placing new objects by a result's model, with no change to the result.

They go through an addition's own stages, up to their features, in a scratch job whose base is the
result without its objects.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

from msgspec.structs import replace

from mediakin.collection import Collection
from mediakin.cores import worker_count
from mediakin.encoders.catalogue import FITTED_DECLARATIONS, fitted_key
from mediakin.errors import MediakinError
from mediakin.pipeline.addition import plan_prediction
from mediakin.pipeline.executor import ProgressCallback, execute
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.plan import LIST, plan
from mediakin.pipeline.task import run_unit
from mediakin.pipeline.units import Listed
from mediakin.result.files import ResultFiles
from mediakin.result.paths import CLUSTERS, DATA, HISTORY, MODEL, RUN
from mediakin.result.placer import Placer
from mediakin.result.records import PredictedCluster
from mediakin.sources.listing import listed_records
from mediakin.storage.store import Store

# A unit takes about a second, as does starting a process and loading its model.
FEW_UNITS = 4
OTHER_MEDIA = "has only media that the clusters were not fitted on"

Version = tuple[str | None, ...]


class PredictionOptions(TypedDict, total=False):
    """As for `mediakin.add`."""

    id_column: str | None
    text_columns: Sequence[str]
    image_columns: Sequence[str]
    audio_columns: Sequence[str]
    video_columns: Sequence[str]
    embedding_columns: Sequence[str]
    ignored_columns: Sequence[str]
    label_column: str | None
    transcribe: bool
    read_scans: bool
    subfolder_objects: bool
    max_pages: int | None
    depth: int | None
    delay: float | None
    same_host_only: bool
    include: Sequence[str]
    exclude: Sequence[str]
    cache: bool


def result_version(result: Store) -> Version:
    """Differs after any change that could alter a prediction."""
    return tuple(map(result.version, (RUN, CLUSTERS, HISTORY)))


def run_prediction(job: Job, workers: int | None, on_progress: ProgressCallback) -> None:
    """In this process for as long as there is too little work to pay for starting others."""
    while workers is None and 0 < len(ready := plan(job.receipts()).ready) <= FEW_UNITS:
        for unit in ready:
            run_unit(job.store, unit)
    if plan(job.receipts()).ready:
        execute(job, worker_count(workers), on_progress)


class Predictor:
    """For one version of a result. Threads may share it."""

    def __init__(self, result: Store) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="mediakin-")  # goes when this does
        self._base = Store(self._scratch.name) / "base"
        self._result = result
        self.version: Version = ()
        # Until no writer came between the reads, whose files would not fit each other.
        while self.version != (version := result_version(result)):
            self.version, files = version, ResultFiles(result)
            self._plain = plan_prediction(result, {})
            self._placer = Placer(files)
            self._write_base(files)

    def predict(
        self,
        workspace: Store,
        sources: tuple[str, ...],
        given: Mapping[str, object],
        access: Access,
        run: Callable[[Job], None],
    ) -> list[PredictedCluster]:
        """One for each object in the sources' order, and for each other input that was skipped."""
        if not sources:
            raise MediakinError("Name at least one source or object to place.")
        options, addition = plan_prediction(self._result, given) if given else self._plain
        job = Job.create(workspace, JobSpec(sources, options, access, addition))
        for key in self._keys:
            self._base.copy(key, job.base)
        run(job)
        return self._placed(job)

    def _placed(self, job: Job) -> list[PredictedCluster]:
        collection = Collection(job.result)
        placed = {it.id: it for it in self._placer.place(collection)}
        receipts = job.receipts()
        skipped = job.skipped() if any(it.skipped for it in receipts.values()) else []
        if not placed:
            cause = (
                f"{skipped[-1].source}: {skipped[-1].reason}" if skipped else f"It {OTHER_MEDIA}"
            )
            raise MediakinError(f"Nothing could be placed. {cause}.")
        if not skipped and len(placed) == collection.first_slots[-1]:
            return list(placed.values())

        shards = range(receipts[LIST].outcome_as(Listed).shards)
        sources = {it.id: it.source for shard in shards for it in listed_records(job.work, shard)}
        sources |= {it.id: it.source for it in collection.objects()}
        reasons, others = defaultdict(list), []
        for row in dict.fromkeys(skipped):
            if row.id in sources:
                reasons[row.id].append(f"{row.source}: {row.reason}")
            else:
                problems = (f"{row.source}: {row.reason}",)
                others.append(PredictedCluster(id=row.id, source=row.source, skipped=problems))
        return [
            replace(placed[name], skipped=tuple(reasons[name]))
            if name in placed
            else PredictedCluster(
                id=name, source=source, skipped=tuple(reasons[name] or [f"{source}: {OTHER_MEDIA}"])
            )
            for name, source in sources.items()
        ] + others

    def _write_base(self, result: ResultFiles) -> None:
        """What reading and encoding go by: the encoders, and notes such as the sites' frames."""
        self._base.clear()
        collection = result.collection
        keys = [key for key in collection.store.keys() if "/" not in key and key.endswith(".json")]  # noqa: SIM118
        for medium, encoder in collection.survey.encoders.items():
            if encoder in FITTED_DECLARATIONS:
                keys += filter(
                    collection.store.exists, [fitted_key(encoder), f"{MODEL}/{medium}.npz"]
                )
        self._keys = [RUN, *(f"{DATA}/{key}" for key in keys)]
        for key in self._keys:
            result.store.copy(key, self._base)
        Collection(self._base).write_survey(replace(collection.survey, shards=()))
