"""A finished result, read from its folder or from a job's store."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from mediakin.arrayfile import read_array
from mediakin.collection import Collection
from mediakin.editing.edits import Merge, Move, Rename, Request, Split
from mediakin.errors import MediakinError
from mediakin.matrices import Matrix, read_matrix
from mediakin.medium import MEDIA, Medium
from mediakin.objects import Skipped
from mediakin.result.folder import OutputFolder, is_result
from mediakin.result.records import FORMAT_VERSION, Assignment, Cluster, Hierarchy, RunInfo
from mediakin.search.messages import ImportedLists
from mediakin.search.query import (
    DEFAULT_HITS,
    DEFAULT_LEVEL,
    Hit,
    Level,
    Locations,
    Query,
    Scope,
    Strings,
    several,
)
from mediakin.spreadsheet import read_csv
from mediakin.store import Store

if TYPE_CHECKING:
    from mediakin.classification.records import Method
    from mediakin.classification.stored import Classification
    from mediakin.export.folders import Exported
    from mediakin.labels import GivenLabels
    from mediakin.pipeline.local import ProgressCallback
    from mediakin.search.searcher import Searcher


class _Version(msgspec.Struct):
    format_version: int


class Result:
    """Named fuzzy clusters. Each file is read when it is first needed."""

    def __init__(self, store: Store, draft: Store | None = None) -> None:
        """Files in `draft` are about to replace those of `store`, and are read in their place."""
        self.store = store
        self._draft = draft
        self.collection = Collection(store)

    @classmethod
    def open(cls, folder: Path) -> "Result":
        OutputFolder(folder).recover()
        if not is_result(folder):
            raise MediakinError(f"{folder} is not a finished mediakin result.")
        store = Store(folder)
        if store.read_json("run.json", _Version).format_version > FORMAT_VERSION:
            raise MediakinError(f"{folder} was made by a newer mediakin. Upgrade to open it.")
        return cls(store)

    def __repr__(self) -> str:
        return f"<Result: {self.info.objects} objects in {self.info.clusters} clusters>"

    @cached_property
    def info(self) -> RunInfo:
        return self._holder("run.json").read_json("run.json", RunInfo)

    @cached_property
    def clusters(self) -> list[Cluster]:
        return self._holder("clusters.json").read_json("clusters.json", list[Cluster])

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The levels from coarse to fine, each a list of clusters."""
        return self.store.read_json("hierarchy.json", Hierarchy)

    @cached_property
    def assignments(self) -> list[Assignment]:
        return [
            Assignment(
                row["id"],
                int(row["cluster"]),
                row["name"],
                float(row["confidence"]),
                float(row["typicality"]),
                {medium: int(vote) for medium in MEDIA if (vote := row.get(f"{medium}_vote"))},
                float(row["disagreement"]) if row["disagreement"] else None,
                row["duplicate_of"] or None,
                row["fits_nowhere"] == "1",
            )
            for row in read_csv(self.assignments_table)
        ]

    @property
    def assignments_table(self) -> bytes:
        return self._holder("assignments.csv").read("assignments.csv")

    @cached_property
    def ids(self) -> list[str]:
        return [assignment.id for assignment in self.assignments]

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """(objects,): the id of each one's cluster."""
        return np.array([assignment.cluster for assignment in self.assignments], np.int64)

    @cached_property
    def memberships(self) -> Matrix:
        """(objects, clusters), in the order of `ids` and of `clusters`. Rows sum to 1.

        For the star methods it is a `scipy.sparse.csr_array`.
        """
        return read_matrix(self._holder("clusters.json"), "memberships")

    @cached_property
    def slots(self) -> NDArray[np.int64]:
        """(objects,), rising: where each one lies in `collection`."""
        return read_array(self.collection.store, "slots.npy")

    def features(self, medium: Medium) -> NDArray[np.float32]:
        """(objects, width): what the medium's encoder saw, with NaN rows where it is absent."""
        from mediakin.model import medium_features  # loads the encoders' and clustering modules

        if medium not in self.info.media:
            raise MediakinError(f"This result has no {medium}, only {', '.join(self.info.media)}.")
        return medium_features(self.collection, medium, self.slots)

    def evaluate(
        self, labels: Mapping[str, object] | str | PathLike[str]
    ) -> dict[str, float | None]:
        """Scores against labels by id, or against a table with the columns `id` and `label`.

        An object's several labels are a list or a set. A score that does not exist is None.
        """
        from mediakin.result.evaluation import Examiner  # loads scikit-learn

        return Examiner(self, labels).scores(self.memberships)

    @cached_property
    def skipped(self) -> list[Skipped]:
        return [Skipped(**row) for row in read_csv(self.store.read("skipped.csv"))]

    @cached_property
    def searcher(self) -> "Searcher":
        from mediakin.search.searcher import Searcher

        return Searcher(self.store, self.info.options.preset)

    def search(
        self,
        text: Strings = (),
        *,
        files: Locations = (),
        like: Strings = (),
        only: Medium | None = None,
        n: int = DEFAULT_HITS,
        level: Level = DEFAULT_LEVEL,
    ) -> list[Hit]:
        """The best objects for any mix of texts, media files and ids of objects."""
        return self.searcher.search(Query.of(text, files, like), Scope(only=only, n=n, level=level))

    def give_feedback(
        self,
        text: Strings = (),
        *,
        files: Locations = (),
        like: Strings = (),
        opened: Strings = (),
        saved: Strings = (),
    ) -> None:
        """Note the ids of the objects that were opened or saved for a query."""
        key = Query.of(text, files, like).key
        self.searcher.give_feedback(key, several(opened), several(saved))

    def import_lists(self, table: str | PathLike[str]) -> ImportedLists:
        """Learn from another search engine's results: `query`, `id`, maybe `rank` and `label`."""
        return self.searcher.import_lists(Path(table).expanduser())

    def export(self, out: str | PathLike[str], *, links: bool = False) -> "Exported":
        """Write a table if `out` ends in .csv, .jsonl or .parquet, else a folder per cluster."""
        from mediakin.export import export

        return export(self, Path(out).expanduser(), links=links)

    @property
    def classification(self) -> "Classification":
        """The stored labels, and the last training's report and predictions."""
        from mediakin.classification.stored import Classification

        return Classification(self.store)

    def classify(
        self,
        labels: "GivenLabels | None" = None,
        *,
        method: "Method | None" = None,
        size: int | None = None,
        workers: int | None = None,
        on_progress: "ProgressCallback" = lambda _: None,
    ) -> "Classification":
        """Learn from labels, by id or in a table, and predict every other object.

        They replace the stored labels. Without them, the last training is repeated.
        """
        from mediakin.classification.training import train_here

        return train_here(Result(self.store), labels, method, size, workers, on_progress)

    # Each of these rewrites the result's files, and returns it read anew.

    def take_level(self, level: int) -> "Result":
        from mediakin.editing.editor import take_level

        take_level(self.store, level)
        return Result(self.store)

    def rename(self, cluster: int, name: str) -> "Result":
        return self.edit(Rename(int(cluster), name))

    def merge(self, clusters: Iterable[int]) -> "Result":
        """The first of the clusters takes in the others."""
        return self.edit(Merge(tuple(map(int, clusters))))

    def split(self, cluster: int, parts: int = 2) -> "Result":
        return self.edit(Split(int(cluster), parts))

    def move(self, objects: Iterable[str], to: int | str) -> "Result":
        """`to` is a cluster's id, or the name of a new cluster."""
        ids = (objects,) if isinstance(objects, str) else tuple(map(str, objects))
        return self.edit(Move(ids, name=to) if isinstance(to, str) else Move(ids, int(to)))

    def edit(self, request: Request) -> "Result":
        from mediakin.editing.editor import edit

        edit(self.store, request)
        return Result(self.store)

    def undo(self) -> "Result":
        from mediakin.editing.editor import undo

        undo(self.store)
        return Result(self.store)

    def _holder(self, name: str) -> Store:
        return self._draft if self._draft and self._draft.exists(name) else self.store
