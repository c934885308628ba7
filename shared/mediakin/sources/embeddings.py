"""The user's own vectors in a manifest's cells. Each column of them is a medium of its own."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from typing import Any

from mediakin.collection import Collection
from mediakin.encoders.embeddings import EmbeddingColumn
from mediakin.errors import BadItemError, MediakinError
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.objects import Item
from mediakin.pipeline.job import Job
from mediakin.pipeline.task import Task
from mediakin.sources.unpacking import Packs
from mediakin.tables import header_key
from mediakin.tables.vectors import read_vector

_KEY = "embeddings.json"
MOST_NUMBERS = 8192  # twice the widest models'. Finding their main axes takes its square in memory


class Embeddings:
    """Those of one job. They can be read once it is finished."""

    def __init__(self, task: Task) -> None:
        self._task, job = task, task.job
        self._files = Packs(job.work)
        earlier = Collection(job.base).survey.encoders if job.spec.addition else {}
        self._columns = {
            medium: EmbeddingColumn.parse(name)
            for medium, name in earlier.items()
            if medium in EMBEDDINGS
        }

    def media(self, names: Sequence[str]) -> dict[str, Medium]:
        """By `header_key`. A new name takes the first medium that the others leave."""
        keys = list(dict.fromkeys(map(header_key, names)))
        if len(keys) > len(EMBEDDINGS):
            raise MediakinError(f"Name at most {len(EMBEDDINGS)} columns of vectors.")
        known = {header_key(column.header): medium for medium, column in self._columns.items()}
        free = (medium for medium in EMBEDDINGS if medium not in map(known.get, keys))
        return {key: known.get(key) or next(free) for key in keys}

    def items(
        self, cells: Mapping[str, str], media: Mapping[str, Medium], object_id: str, source: str
    ) -> tuple[Item, ...]:
        items: dict[Medium, Item] = {}
        for header, cell in cells.items():
            if cell and (medium := media.get(header_key(header))):
                try:
                    if (vector := read_vector(cell)).size:
                        items[medium] = self._item(medium, header, vector, source)
                except BadItemError as error:
                    self._task.skip(object_id, source, f"its {header!r} {error}")
        return tuple(items.values())

    def finish(self) -> None:
        self._files.close()
        if self._columns:
            names = {medium: str(column) for medium, column in self._columns.items()}
            self._task.job.work.write_json(_KEY, names)

    def _item(self, medium: Medium, header: str, vector: Any, source: str) -> Item:
        column = self._columns.setdefault(medium, EmbeddingColumn(header, vector.size))
        if not 2 <= vector.size <= MOST_NUMBERS:
            raise MediakinError(
                f"{source} has {vector.size:,} numbers in {header!r}. "
                f"A vector has from 2 to {MOST_NUMBERS:,}."
            )
        if vector.size != column.width:
            raise MediakinError(
                f"{source} has {vector.size:,} numbers in {header!r}, and the vectors before it "
                f"have {column.width:,}. All of a column's vectors must come from one model."
            )
        file = self._files.packed(io.BytesIO(content := vector.tobytes()), source)
        digest = hashlib.sha256(content).hexdigest()
        return Item(medium, source, digest, key=file.key, extent=file.extent)


def listed_columns(job: Job) -> dict[Medium, str]:
    """What stands for the encoder of each medium that the job has vectors of."""
    return job.work.read_json(_KEY, dict[Medium, str]) if job.work.exists(_KEY) else {}
