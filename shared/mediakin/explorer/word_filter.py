"""Filtering objects by the words that they hold."""

import numpy as np

from mediakin.numeric.blocks import Ints
from mediakin.result.files import ResultFiles
from mediakin.tables.column import folded


class WordFilter:
    """Over each object's id, title, text and cells. A part of a word counts."""

    def __init__(self, result: ResultFiles) -> None:
        members = result.collection.objects(result.slots.tolist())
        self._texts = [
            folded("\n".join([it.id, it.title, it.text, *it.fields.values()])) for it in members
        ]

    def rows_with(self, words: str) -> Ints:
        """Those that have all of the words."""
        rows: list[int] | range = range(len(self._texts))
        for word in folded(words).split():
            rows = [row for row in rows if word in self._texts[row]]
        return np.array(rows, np.int64)
