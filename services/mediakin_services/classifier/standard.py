"""The textbook kinds of classifier, from scikit-learn. Each casts one whole vote."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from mediakin.numeric.blocks import Floats, one_hot
from mediakin_services.classifier.examples import Examples
from mediakin_services.classifier.learners import Learner, Scorer
from mediakin_services.classifier.views import View


@dataclass(frozen=True)
class _Standard:
    build: Callable[[int, int], Any]  # from the number of classes and the seed
    width: int  # how many leading components it sees: later ones only mislead a tree

    def __call__(self, view: View, examples: Examples, seed: int) -> Scorer:
        k = len(examples.classes)
        if np.ptp(examples.targets) == 0:
            return lambda points: one_hot(np.full(len(points), examples.targets[0]), k)
        known = view.at(examples.rows)[:, : self.width]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of too few examples, which the folds will show
            model = self.build(k, seed).fit(known, examples.targets)

        def score(points: Floats) -> Floats:
            with np.errstate(all="ignore"):  # Bayes divides by zero if all examples are alike
                return one_hot(model.predict(points[:, : self.width]), k)

        return score


STANDARD: dict[str, Learner] = {
    "tree": _Standard(lambda _, seed: DecisionTreeClassifier(random_state=seed), 32),
    # Each leaf of so small a tree is a rule, and there are two for a class.
    "rules": _Standard(
        lambda k, seed: DecisionTreeClassifier(max_leaf_nodes=2 * k, random_state=seed), 32
    ),
    "forest": _Standard(
        lambda _, seed: RandomForestClassifier(30, max_leaf_nodes=1000, random_state=seed), 32
    ),
    "bayes": _Standard(lambda *_: GaussianNB(var_smoothing=0.01), 64),
    "logistic": _Standard(lambda *_: LogisticRegression(C=5, tol=1e-3), 256),
    "linear_svm": _Standard(lambda _, seed: LinearSVC(C=0.5, tol=0.01, random_state=seed), 128),
    "svm": _Standard(lambda *_: SVC(C=3), 64),
    "nearest": _Standard(lambda *_: KNeighborsClassifier(1, algorithm="brute"), 64),
}
