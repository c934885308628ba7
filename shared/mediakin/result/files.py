"""A finished result's files, read from its folder or from a job's store."""

from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from mediakin.collection import Collection
from mediakin.errors import MediakinError
from mediakin.medium import ALL_MEDIA, Medium
from mediakin.numeric.matrices import Matrix
from mediakin.objects import Skipped
from mediakin.result import paths
from mediakin.result.columns import StoredColumns, read_typed_columns
from mediakin.result.folder import OutputFolder, is_result
from mediakin.result.losses import Loss, result_loss
from mediakin.result.records import (
    COPY_COLUMNS,
    FORMAT_VERSION,
    Assignment,
    Cluster,
    Copy,
    Hierarchy,
    RunInfo,
)
from mediakin.storage.arrayfile import read_array, read_matrix
from mediakin.storage.spreadsheet import read_columns, read_csv
from mediakin.storage.store import Store
from mediakin.tables.column import Column


class _Version(msgspec.Struct):
    format_version: int


class ResultFiles:
    """Each file is read when it is first needed."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.collection = Collection(store)

    @classmethod
    def open(cls, folder: Path) -> Self:
        OutputFolder(folder).recover()
        if not is_result(folder):
            raise MediakinError(f"{folder} is not a finished mediakin result.")
        store = Store(folder)
        if store.read_json(paths.RUN, _Version).format_version > FORMAT_VERSION:
            raise MediakinError(f"{folder} was made by a newer mediakin. Upgrade to open it.")
        return cls(store)

    def __repr__(self) -> str:
        parts = [f"{self.info.objects} objects in {self.info.clusters} clusters"]
        if loss := self.loss:
            parts = [*filter(None, [loss.warning]), *parts, f"{loss.summary} (see .skipped)"]
        return f"<Result: {'; '.join(parts)}>"

    @cached_property
    def info(self) -> RunInfo:
        return self.store.read_json(paths.RUN, RunInfo)

    @cached_property
    def clusters(self) -> list[Cluster]:
        return self.store.read_json(paths.CLUSTERS, list[Cluster])

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The levels from coarse to fine, each a list of clusters."""
        return self.store.read_json(paths.HIERARCHY, Hierarchy)

    @cached_property
    def assignments(self) -> list[Assignment]:
        return [
            Assignment(
                row["id"],
                int(row["cluster"]),
                row["name"],
                float(row["confidence"]),
                float(row["typicality"]),
                {medium: int(vote) for medium in ALL_MEDIA if (vote := row.get(f"{medium}_vote"))},
                float(row["disagreement"]) if row["disagreement"] else None,
                row["duplicate_of"] or None,
                row["fits_nowhere"] == "1",
                tuple(
                    Copy(row["id"], medium, row[copy_of], float(row[similarity]))
                    for medium, (copy_of, similarity) in COPY_COLUMNS.items()
                    if row.get(copy_of)
                ),
            )
            for row in read_csv(self.assignments_table)
        ]

    @property
    def copies(self) -> list[Copy]:
        """Each medium in which an object copies an earlier one, in the order of the objects."""
        return [copy for assignment in self.assignments for copy in assignment.copies]

    @property
    def assignments_table(self) -> bytes:
        return self.store.read(paths.OWN_ASSIGNMENTS)

    @cached_property
    def ids(self) -> list[str]:
        return read_columns(self.assignments_table)["id"]

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """(objects,): the id of each one's cluster."""
        return np.array(read_columns(self.assignments_table)["cluster"], np.int64)

    @cached_property
    def memberships(self) -> Matrix:
        """(objects, clusters), in the order of `ids` and of `clusters`. Rows sum to 1.

        For the star methods it is a `scipy.sparse.csr_array`.
        """
        return read_matrix(self.store, paths.MEMBERSHIPS)

    @cached_property
    def slots(self) -> NDArray[np.int64]:
        """(objects,), rising: where each one lies in `collection`."""
        return read_array(self.collection.store, paths.SLOTS)

    @property
    def columns(self) -> dict[str, Column]:
        """The manifests' other columns and the files' facts, as arrays in the order of `ids`."""
        return self.stored_columns.by_name

    @cached_property
    def stored_columns(self) -> StoredColumns:
        return read_typed_columns(self.collection, self.slots)

    def features(self, medium: Medium) -> NDArray[np.float32]:
        """(objects, width): what the medium's encoder saw, with NaN rows where it is absent."""
        from mediakin.result.model import medium_features  # loads the encoders and methods

        if medium not in self.info.media:
            raise MediakinError(f"This result has no {medium}, only {', '.join(self.info.media)}.")
        return medium_features(self.collection, medium, self.slots)

    @cached_property
    def skipped(self) -> list[Skipped]:
        return [
            Skipped(**row) for row in read_csv(self.store.read(f"{paths.DATA}/{paths.SKIPPED}"))
        ]

    @cached_property
    def loss(self) -> Loss | None:
        """`skipped` in short, and whether that is much. None if nothing was skipped."""
        return result_loss(self.info, self.skipped) if self.info.skipped else None

    def _forget(self) -> None:
        """After the files changed: what was read before must not mix with what is read next."""
        for name, member in vars(ResultFiles).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)
