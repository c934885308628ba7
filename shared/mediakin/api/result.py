"""The object that users hold: a result's files, and all that can be done with them.

Each method imports what it needs, so that opening a result stays quick.
"""

import shutil
from collections.abc import Iterable
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from mediakin.cores import worker_count
from mediakin.explanation.records import DEFAULT_MISFILED, Crosstab, Explanation
from mediakin.numeric.blocks import Mask
from mediakin.options import Options, TrainingMethod, several
from mediakin.pipeline.executor import ProgressCallback, execute
from mediakin.pipeline.job import LABELS, Job, JobSpec, TrainingSpec
from mediakin.pipeline.local import local_spec
from mediakin.result.edits import (
    Merge,
    Move,
    Redo,
    Rename,
    Revision,
    Split,
    TakeLevel,
    Undo,
)
from mediakin.result.files import ResultFiles
from mediakin.result.folder import OutputFolder
from mediakin.result.history import History
from mediakin.result.paths import UNFINISHED
from mediakin.result.records import HistoryItem, PredictedCluster
from mediakin.search.query import Strings
from mediakin.search.searchable import Searchable
from mediakin.sources.frames import Given, Vectors, as_sources
from mediakin.storage.drafts import whole_folder
from mediakin.storage.store import scratch_store

if TYPE_CHECKING:
    from mediakin.api.predicting import PredictionOptions, Predictor
    from mediakin.classification.stored import Classification
    from mediakin.export.folders import Exported
    from mediakin.export.object_table import CurrentTable, ObjectTable
    from mediakin.search.searcher import Searcher
    from mediakin.tables.labels import GivenLabels


class Result(ResultFiles, Searchable):
    """Named fuzzy clusters."""

    entry: HistoryItem | None = None  # what the call that returned this made, undid or redid
    _predictor: "Predictor | None" = None
    _searched: "tuple[str | None, Searcher] | None" = None

    def __fspath__(self) -> str:
        """So that a result can stand for its folder, as in `mediakin.add(result, more)`."""
        return str(self.store.folder)

    def _repr_html_(self) -> str:
        from mediakin.explorer.notebook import notebook_html

        return notebook_html(self)

    def to_pandas(self) -> Any:
        """A row for each object, with the columns of an export in their types.

        Objects from a frame have its index, so `frame.join(result.to_pandas().cluster)` fits.
        """
        from mediakin.export.to_pandas import to_pandas

        return to_pandas(self)

    def save(self, out: str | PathLike[str]) -> "Result":
        """Copy the result into a new folder, and return the copy."""
        folder = Path(out).expanduser().absolute()
        with OutputFolder(Path(self)).claimed(), whole_folder(folder) as draft:
            ignored = shutil.ignore_patterns(UNFINISHED)
            shutil.copytree(self, draft, ignore=ignored, dirs_exist_ok=True)
        return Result.open(folder)

    def evaluate(
        self, labels: "GivenLabels | None" = None, *, label_column: str | None = None
    ) -> dict[str, float | None]:
        """Scores against labels by id, a table of `id` and `label`, or a manifest's column.

        An object's several labels are a list or a set. A score that does not exist is None.
        """
        from mediakin.classification.columns import labels_from
        from mediakin.result.evaluation import Evaluator  # loads scikit-learn

        return Evaluator(self, labels_from(self, labels, label_column)).scores(self.memberships)

    @property
    def searcher(self) -> "Searcher":
        """Opened anew after an addition or a run, or its files would be of different indexes."""
        from mediakin.search.index import Index
        from mediakin.search.searcher import Searcher

        version = Index(self.collection).version
        if self._searched is None or self._searched[0] != version:
            preset = ResultFiles(self.store).info.options.preset
            self._searched = (
                version,
                Searcher(self.store, preset, self._current_table.passing_slots),
            )
        return self._searched[1]

    @property
    def table(self) -> "ObjectTable":
        """The columns of an export. Read anew after any change, whoever made it."""
        return self._current_table.get()

    @cached_property
    def _current_table(self) -> "CurrentTable":
        from mediakin.export.object_table import CurrentTable

        return CurrentTable(self.store)

    def where(self, *conditions: str) -> Mask:
        """In the order of `ids`, whether an object meets all conditions, such as "price < 20"."""
        return self.table.passing(conditions)

    def explain(self, columns: Strings = ()) -> Explanation:
        """What sets each cluster apart in these columns, or in all, and its size over time."""
        from mediakin.explanation.explaining import explain

        table = self.table
        return explain(table.result, [table.column(name) for name in several(columns)])

    def crosstab(self, column: str, *, n: int = DEFAULT_MISFILED) -> Crosstab:
        """A column's categories by cluster, and up to `n` objects that seem misfiled in it."""
        from mediakin.explanation.crosstab import crosstab

        table = self.table
        return crosstab(table.result, table.column(column), n)

    def export(
        self, out: str | PathLike[str], *, links: bool = False, where: Strings = ()
    ) -> "Exported":
        """Write a table if `out` ends in .csv, .jsonl or .parquet, else a folder per cluster."""
        from mediakin.export import export

        return export(self.table, Path(out).expanduser(), links=links, where=several(where))

    def predict(
        self,
        sources: Given,
        *,
        embeddings: Vectors = None,
        workers: int | None = None,
        allow_hosts: Iterable[str] = (),
        on_progress: ProgressCallback = lambda _: None,
        **options: "Unpack[PredictionOptions]",
    ) -> list[PredictedCluster]:
        """Where an addition without a refit would place these objects. Nothing is changed.

        Without `workers`, a few objects are encoded in this process, whose models stay loaded.
        """
        from mediakin.api.predicting import Predictor, result_version, run_prediction

        if self._predictor is None or self._predictor.version != result_version(self.store):
            self._predictor = Predictor(self.store)
        run = partial(run_prediction, workers=workers, on_progress=on_progress)
        with as_sources(sources, embeddings) as named, scratch_store() as workspace:
            spec = local_spec(named, Options(), several(allow_hosts))
            return self._predictor.predict(workspace, spec.sources, options, spec.access, run)

    @property
    def classification(self) -> "Classification":
        """The stored labels, and the last training's report and predictions."""
        from mediakin.classification.stored import Classification

        return Classification(self.store)

    def classify(
        self,
        labels: "GivenLabels | None" = None,
        *,
        label_column: str | None = None,
        method: TrainingMethod | None = None,
        size: int | None = None,
        workers: int | None = None,
        on_progress: ProgressCallback = lambda _: None,
    ) -> "Classification":
        """Learn from labels, by id, in a table or in a column, and predict every other object.

        They replace the stored labels. Without them, the last training is repeated.
        """
        from mediakin.classification.checks import accept_training
        from mediakin.classification.columns import labels_from

        processes = worker_count(workers)
        current = ResultFiles(self.store)
        labels = labels_from(current, labels, label_column)
        wanted, settings = accept_training(self.classification, current.ids, labels, method, size)
        spec = JobSpec(
            (), self.info.options, training=TrainingSpec(settings, str(self.store.folder))
        )
        with scratch_store() as workspace:
            job = Job.create(workspace, spec)
            job.uploads.write_json(LABELS, wanted)
            execute(job, processes, on_progress)
        return self.classification

    @property
    def history(self) -> list[HistoryItem]:
        """Every edit, change of labels and addition, the oldest first."""
        from mediakin.editing.undoing import history_items

        return history_items(ResultFiles(self.store), History(self.store))

    # Each of these rewrites the result's files, and returns it read anew.

    def take_level(self, level: int) -> "Result":
        return self.edit(TakeLevel(level))

    def rename(self, cluster: int, name: str) -> "Result":
        return self.edit(Rename(int(cluster), name))

    def merge(self, clusters: Iterable[int]) -> "Result":
        """The first of the clusters takes in the others."""
        return self.edit(Merge(tuple(map(int, clusters))))

    def split(self, cluster: int, parts: int = 2) -> "Result":
        return self.edit(Split(int(cluster), parts))

    def move(self, objects: Iterable[str], to: int | str) -> "Result":
        """`to` is a cluster's id, or the name of a new cluster."""
        ids = several(objects)
        return self.edit(Move(ids, name=to) if isinstance(to, str) else Move(ids, int(to)))

    def remove(
        self, ids: Iterable[str], *, on_progress: ProgressCallback = lambda _: None
    ) -> "Result":
        """Erase objects from every file. Neither this nor an earlier addition can be undone."""
        from mediakin.editing.removing import remove_objects

        run = partial(execute, workers=1, on_progress=on_progress)
        return self._after(remove_objects(self.store, several(ids), run))

    def undo(self, entry: int | None = None) -> "Result":
        """Take back an entry of `history`, by its id, or else the last one that shows."""
        return self.edit(Undo(entry))

    def redo(self, entry: int | None = None) -> "Result":
        """Put an entry in force again, by its id, or else the one that was undone last."""
        return self.edit(Redo(entry))

    def edit(self, request: Revision) -> "Result":
        from mediakin.editing.editor import revise

        return self._after(revise(self.store, request))

    def _after(self, entry: HistoryItem | None) -> "Result":
        revised = Result(self.store)
        revised.entry = entry
        self._forget()
        return revised
