"""What the votes say of the labels: how they are confused, which look wrong, which are wanted."""

import numpy as np

from mediakin.classification.committee import ABSTAINS, choices
from mediakin.classification.examples import NEVER_HELD_OUT, Examples
from mediakin.classification.views import View
from mediakin.clustering.blocks import Floats, Ints

MOST_SUSPECTS = 100
# By how much another class must lead an example's own for its label to look wrong.
DOUBT = 0.4
SUGGESTIONS = 20
CANDIDATES = 2000


def accuracy(held_out: Floats, examples: Examples) -> float | None:
    right = (choices(held_out) == examples.targets)[examples.folds != NEVER_HELD_OUT]
    return float(right.mean()) if len(right) else None


def confusion(held_out: Floats, examples: Examples) -> Ints:
    """(given, predicted). Examples on which every member abstains are not counted."""
    chosen, k = choices(held_out), len(examples.classes)
    pairs = (examples.targets * k + chosen)[chosen != ABSTAINS]
    return np.bincount(pairs, minlength=k * k).reshape(k, k)


def suspects(held_out: Floats, examples: Examples) -> Ints:
    """Places among the examples, the most doubtful first."""
    lead = held_out.max(axis=1) - held_out[np.arange(len(examples)), examples.targets]
    ranked = np.argsort(-lead, kind="stable")[:MOST_SUSPECTS]
    return ranked[: np.count_nonzero(lead > DOUBT)]


def worth_labelling(shares: Floats, rows: Ints, view: View) -> list[int]:
    """Of `rows`, those that are closest to a tie and least like each other."""
    second, first = np.partition(shares, -2, axis=1)[:, -2:].T
    candidates = np.argsort(first - second, kind="stable")[:CANDIDATES]
    doubt = 1 - (first - second)[candidates]
    points = view.at(rows[candidates])
    novelty = np.ones(len(candidates))
    picked: list[int] = []
    for _ in range(min(SUGGESTIONS, len(candidates))):
        worth = doubt * novelty
        worth[picked] = -np.inf
        picked.append(best := int(worth.argmax()))
        novelty = np.minimum(novelty, 1 - points @ points[best])
    return [int(row) for row in rows[candidates[picked]]]
