"""The columns of an export, to look up by name and to filter by."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from mediakin.errors import MediakinError
from mediakin.export.columns import exported_columns
from mediakin.numeric.blocks import Mask
from mediakin.result import paths
from mediakin.result.files import ResultFiles
from mediakin.storage.store import Store
from mediakin.tables.column import Column, column_named
from mediakin.tables.conditions import parse_condition

MOST_CONDITIONS = 100


class ObjectTable:
    def __init__(self, result: ResultFiles) -> None:
        self.result = result

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {column.name: column for column in exported_columns(self.result)}

    def column(self, name: str) -> Column:
        # A manifest's own are stored as arrays, which spares a large result reading its objects.
        return self.result.columns.get(name) or column_named(self.columns, name)

    def passing(self, where: Sequence[str]) -> Mask:
        """By row, whether an object meets all of the conditions."""
        if len(where) > MOST_CONDITIONS:
            raise MediakinError(f"Give at most {MOST_CONDITIONS} conditions, not {len(where):,}.")
        passing = np.ones(len(self.result.slots), bool)
        for text in where:
            passing &= parse_condition(text, self.column).passing()
        return passing


class CurrentTable:
    """Keeps a result's table until an edit, an addition, a label or a training changes it."""

    def __init__(self, result: Store) -> None:
        self._result = result
        self._table = lru_cache(1)(lambda _versions: ObjectTable(ResultFiles(result)))

    def get(self) -> ObjectTable:
        classifier = (self._result / paths.CLASSIFIER).versions()
        # An edit of the categories' level changes classes, whichever level is shown.
        files = map(self._result.version, (paths.OWN_ASSIGNMENTS, paths.HISTORY))
        return self._table((*files, *classifier.items()))

    def passing_slots(self, where: Sequence[str]) -> Mask:
        """By slot, up to the last that has a row."""
        table = self.get()
        slots, passing = table.result.slots, table.passing(where)
        if slots[-1] < len(slots):  # none was skipped or replaced
            return passing
        by_slot = np.zeros(slots[-1] + 1, bool)
        by_slot[slots] = passing
        return by_slot
