"""Objects whose classes the user has given."""

from dataclasses import dataclass

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, normalise
from mediakin.numeric.kmeans import cluster_sums


@dataclass(frozen=True)
class ExampleRows:
    rows: Ints
    classes: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def first_of_each(self, most: int) -> "ExampleRows":
        """At most so many, taken from the classes in turn."""
        order = np.argsort(self.classes, kind="stable")
        ranks = np.arange(len(self)) - np.searchsorted(self.classes[order], self.classes[order])
        kept = order[np.argsort(ranks, kind="stable")[:most]]
        return ExampleRows(self.rows[kept], self.classes[kept])

    def within(self, sample_rows: Ints) -> "ExampleRows":
        """With rows that count within a sample which holds them all."""
        order = np.argsort(sample_rows)
        return ExampleRows(order[np.searchsorted(sample_rows[order], self.rows)], self.classes)

    def directions(self, points: Floats, k: int) -> Floats:
        """(k, width), with zeros for a class that has none."""
        return normalise(cluster_sums(points[self.rows], self.classes, k))
