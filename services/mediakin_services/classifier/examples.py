"""The labelled objects, as the members learn from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediakin.numeric.blocks import Ints

FOLDS = 5
NEVER_HELD_OUT = -1


@dataclass(frozen=True)
class Examples:
    """In an order of which any beginning is a fair sample that holds each class if it can."""

    classes: tuple[str, ...]
    rows: Ints  # among the objects
    targets: Ints  # among the classes
    folds: Ints  # NEVER_HELD_OUT for the only example of a class

    def __getitem__(self, which: np.ndarray | slice) -> "Examples":
        return Examples(self.classes, self.rows[which], self.targets[which], self.folds[which])

    def __len__(self) -> int:
        return len(self.rows)


def arrange(rows: Ints, labels: Sequence[str], seed: int) -> Examples:
    """Deal each class evenly into the folds. The order of the labels given does not matter."""
    classes = sorted(set(labels))
    numbers = {label: number for number, label in enumerate(classes)}
    shuffled = np.random.default_rng(seed).permutation(np.argsort(rows))
    targets = np.array([numbers[label] for label in labels])[shuffled]
    sizes = np.bincount(targets)
    place = np.argsort(np.argsort(targets, kind="stable"))
    folds = np.where(sizes[targets] > 1, place % FOLDS, NEVER_HELD_OUT)
    rank = place - (np.cumsum(sizes) - sizes)[targets]
    # Two of each class lead, so that one is left whichever fold is held out.
    order = np.argsort(np.where(rank < 2, 0, rank / sizes[targets]), kind="stable")
    return Examples(tuple(classes), rows[shuffled], targets, folds)[order]
