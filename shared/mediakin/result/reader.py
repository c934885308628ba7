"""The object that users hold: a result's files, and all that can be done with them.

Each method imports its own machinery, so that opening a result stays quick.
"""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from mediakin.editing.edits import Merge, Move, Rename, Request, Split
from mediakin.medium import Medium
from mediakin.result.files import ResultFiles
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

if TYPE_CHECKING:
    from mediakin.classification.records import Method
    from mediakin.classification.stored import Classification
    from mediakin.export.folders import Exported
    from mediakin.labels import GivenLabels
    from mediakin.pipeline.local import ProgressCallback
    from mediakin.search.searcher import Searcher


class Result(ResultFiles):
    """Named fuzzy clusters."""

    _searched: "tuple[str | None, Searcher] | None" = None

    def evaluate(self, labels: "GivenLabels") -> dict[str, float | None]:
        """Scores against labels by id, or against a table with the columns `id` and `label`.

        An object's several labels are a list or a set. A score that does not exist is None.
        """
        from mediakin.result.evaluation import Examiner  # loads scikit-learn

        return Examiner(self, labels).scores(self.memberships)

    @property
    def searcher(self) -> "Searcher":
        """Opened anew after an addition or a run, or its files would be of different indexes."""
        from mediakin.search.index import Index
        from mediakin.search.searcher import Searcher

        version = Index(self.collection).version
        if self._searched is None or self._searched[0] != version:
            preset = ResultFiles(self.store).info.options.preset
            self._searched = version, Searcher(self.store, preset)
        return self._searched[1]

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
        return self._anew()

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
        return self._anew()

    def undo(self) -> "Result":
        from mediakin.editing.editor import undo

        undo(self.store)
        return self._anew()

    def _anew(self) -> "Result":
        self._forget()
        return Result(self.store)
