"""Which members vote and with what weight, and counting their votes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from mediakin.medium import ALL_MEDIA, Medium
from mediakin.numeric.blocks import TINY, Floats, Ints, Mask, one_hot, serial_blas, softmax
from mediakin.options import TrainingOptions
from mediakin_services.classifier.examples import FOLDS, NEVER_HELD_OUT, Examples
from mediakin_services.classifier.members import view_of
from mediakin_services.classifier.rules import RULES

# A few labels cannot tell members apart. The weights then stay near these, which lean on the
# members that learn from unlabelled objects too.
PRIOR = {"joined-kernel": 3, "shared-prototypes": 4, "smoothed-prototypes": 2}
PULL = 0.5
ABSTAINS = -1
MOST_JUDGED = 5000
MOST_JUDGED_SCORES = 1_000_000
# Under a rule, ties go to the side with the more accurate members.
TIE_BREAK = 0.01
# Under a rule, each medium's best member decides where all of the chosen ones abstain.
STANDBY = 1e-4


def blend_weights(members: Sequence[str], scores: Floats, targets: Ints) -> Floats:
    """None is negative. `scores` are (members, examples, classes), out of fold."""
    prior = np.array([PRIOR.get(member, 0) for member in members], np.float64)
    if not len(targets):
        return prior
    flat = scores.reshape(len(members), -1).astype(np.float64)
    own = np.arange(len(targets)), targets
    support = scores[:, *own].sum(axis=1, dtype=np.float64)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax((weights @ flat).reshape(len(targets), -1), axis=1)
        shift = weights - prior
        slope = flat @ np.exp(logs).ravel() - support + PULL * shift
        return float(PULL / 2 * shift @ shift - logs[own].sum()), slope

    with serial_blas():
        fitted = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(prior))
    return np.asarray(fitted.x)


@dataclass(frozen=True)
class Committee:
    members: tuple[str, ...]  # the whole pool
    soft: bool
    accuracies: Floats  # (members,), out of fold; an abstention is a miss
    weights: Floats  # (members,)
    fold_weights: Floats  # (folds, members): chosen without sight of that fold
    speakers: dict[Medium, str]  # each medium's most accurate member, which casts its vote

    @property
    def voters(self) -> list[str]:
        counted = {self.members[member] for member in np.flatnonzero(self.weights)}
        return [member for member in self.members if member in {*counted, *self.speakers.values()}]

    def shares(self, scores: Callable[[str], Floats]) -> Floats:
        """(objects, classes), from each voter's scores. A row is zero where none votes."""
        return self._count(scores, self.weights[None, :])

    def held_out_shares(self, scores: Callable[[str], Floats], examples: Examples) -> Floats:
        """The same for the examples, each judged by weights that it had no part in choosing."""
        return self._count(scores, self.fold_weights[examples.folds])

    def _count(self, scores: Callable[[str], Floats], weights: Floats) -> Floats:
        total: Floats = np.zeros((1, 1), np.float32)
        for member in np.flatnonzero(weights.any(axis=0)):
            said = scores(self.members[member])
            ballots = said if self.soft else one_hot(choices(said), said.shape[1])
            total = total + weights[:, [member]].astype(np.float32) * ballots
        if self.soft:
            shares: Floats = softmax(total) * total.any(axis=1, keepdims=True)
        else:
            shares = total / np.maximum(total.sum(axis=1, keepdims=True), TINY)
        return shares


def choices(scores: Floats) -> Ints:
    """Each row's class, or ABSTAINS."""
    return np.where(scores.any(axis=1), scores.argmax(axis=1), ABSTAINS)


def elect(
    members: Sequence[str],
    held_out: Callable[[str], Floats],
    examples: Examples,
    how: TrainingOptions,
) -> Committee:
    """`held_out` gives a member's out-of-fold scores for all of the examples."""
    most = min(MOST_JUDGED, MOST_JUDGED_SCORES // len(examples.classes))
    rows = np.flatnonzero(examples.folds != NEVER_HELD_OUT)[:most]
    judged = examples[rows]
    scores = np.stack([held_out(member)[rows] for member in members])
    wrong = np.stack([choices(said) != judged.targets for said in scores])

    def weigh(which: Mask) -> Floats:
        if how.method == "blend":
            return blend_weights(members, scores[:, which], judged.targets[which])
        accuracies = _accuracies(wrong[:, which])
        weights = np.zeros(len(members))
        for speaker in _speakers(members, accuracies).values():
            weights[members.index(speaker)] = STANDBY
        chosen = RULES[how.method](wrong[:, which], how.size)
        weights[chosen] = 1 + TIE_BREAK * accuracies[chosen]
        return weights

    accuracies = _accuracies(wrong)
    return Committee(
        tuple(members),
        how.method == "blend",
        accuracies,
        weigh(np.ones(len(rows), bool)),
        np.stack([weigh(judged.folds != fold) for fold in range(FOLDS)]),
        _speakers(members, accuracies),
    )


def _accuracies(wrong: Mask) -> Floats:
    accuracies: Floats = (~wrong).sum(axis=1) / max(wrong.shape[1], 1)
    return accuracies


def _speakers(members: Sequence[str], accuracies: Floats) -> dict[Medium, str]:
    ranked = [members[member] for member in np.argsort(-accuracies, kind="stable")]
    best = {view_of(member): member for member in reversed(ranked)}
    return {medium: best[medium] for medium in ALL_MEDIA if medium in best}
