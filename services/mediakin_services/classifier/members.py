"""The pool: its members, and what each says of labelled and of other objects.

A member is named `VIEW-KIND`. It abstains with a row of zeros.
"""

from collections.abc import Iterable

import numpy as np

from mediakin.classification.records import MOST_EXAMPLES
from mediakin.medium import Medium
from mediakin.numeric.blocks import Floats, Ints, in_blocks, serial_blas
from mediakin.options import TrainingMethod
from mediakin_services.classifier import learners
from mediakin_services.classifier.examples import FOLDS, Examples
from mediakin_services.classifier.views import View

_OWN: dict[str, learners.Learner] = {
    "kernel": learners.kernel,
    "prototypes": learners.prototypes,
    "neighbours": learners.neighbours,
}
_BLENDED_KINDS = ("kernel", "prototypes")
_BLENDED_OVER_ALL_MEDIA = (
    "joined-kernel",
    "shared-prototypes",
    "shared-neighbours",
    "smoothed-prototypes",
)
_VOTING_KINDS = (
    *("kernel", "svm", "linear_svm", "logistic", "neighbours"),
    *("nearest", "bayes", "forest", "tree", "rules"),
)
_BLOCK_ROWS = 256


def member_names(method: TrainingMethod, media: Iterable[Medium]) -> list[str]:
    kinds = _BLENDED_KINDS if method == "blend" else _VOTING_KINDS
    own = [f"{medium}-{kind}" for medium in media for kind in kinds]
    return [*_BLENDED_OVER_ALL_MEDIA, *own] if method == "blend" else own


def view_of(member: str) -> str:
    return member.partition("-")[0]


def member_scores(member: str, view: View, examples: Examples, rows: Ints, seed: int) -> Floats:
    """(rows, classes) in float16, after learning from the examples."""
    found = np.zeros((len(rows), len(examples.classes)), np.float16)
    usable = examples[np.flatnonzero(view.media[examples.rows].any(axis=1))[:MOST_EXAMPLES]]
    # Of an object that shares no medium with any example, nothing has been learnt.
    voting = view.media[rows][:, view.media[usable.rows].any(axis=0)].any(axis=1)
    if voting.any():
        with serial_blas():
            score = _learner(member)(view, usable, seed)
        judged = rows[voting]
        found[voting] = in_blocks(
            lambda block: score(view.at(judged[block])).astype(np.float16), len(judged), _BLOCK_ROWS
        )
    return found


def held_out_scores(member: str, view: View, examples: Examples, seed: int) -> Floats:
    """(examples, classes): each example as judged after learning from the other folds."""
    found = np.zeros((len(examples), len(examples.classes)), np.float16)
    for fold in range(FOLDS):
        held = examples.folds == fold
        found[held] = member_scores(member, view, examples[~held], examples.rows[held], seed)
    return found


def _learner(member: str) -> learners.Learner:
    kind = member.partition("-")[2]
    if kind in _OWN:
        return _OWN[kind]
    # Imported here, since scikit-learn takes a second to load.
    from mediakin_services.classifier.standard import STANDARD

    return STANDARD[kind]
