"""A finished result's files, read from its folder or from a job's store."""

from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from mediakin.arrayfile import read_array
from mediakin.collection import Collection
from mediakin.errors import MediakinError
from mediakin.matrices import Matrix, read_matrix
from mediakin.medium import MEDIA, Medium
from mediakin.objects import Skipped
from mediakin.result.folder import OutputFolder, is_result
from mediakin.result.records import FORMAT_VERSION, Assignment, Cluster, Hierarchy, RunInfo
from mediakin.spreadsheet import read_csv
from mediakin.store import Store


class _Version(msgspec.Struct):
    format_version: int


class ResultFiles:
    """Each file is read when it is first needed."""

    def __init__(self, store: Store, draft: Store | None = None) -> None:
        """Files in `draft` are about to replace those of `store`, and are read in their place."""
        self.store = store
        self._draft = draft
        self.collection = Collection(store)

    @classmethod
    def open(cls, folder: Path) -> Self:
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
        return self._holder("data/assignments.csv").read("data/assignments.csv")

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

    @cached_property
    def skipped(self) -> list[Skipped]:
        return [Skipped(**row) for row in read_csv(self.store.read("data/skipped.csv"))]

    def _forget(self) -> None:
        """After the files changed: what was read before must not mix with what is read next."""
        for name, member in vars(ResultFiles).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    def _holder(self, name: str) -> Store:
        return self._draft if self._draft and self._draft.exists(name) else self.store
