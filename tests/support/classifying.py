"""Made-up media with known classes, and the classifier's steps in one process."""

import numpy as np

from mediakin.options import TrainingOptions
from mediakin_services.classifier import members as pool
from mediakin_services.classifier.committee import elect
from mediakin_services.classifier.examples import arrange
from mediakin_services.classifier.views import make_views


def blobs(truth, noise, seed, width=24):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(truth.max() + 1, width))
    return (centres[truth] + noise * rng.normal(size=(len(truth), width))).astype(np.float32)


class Trained:
    """Classes must be numbers below 10, each with a label, so that they keep their order."""

    def __init__(self, features, rows, labels, **settings):
        how = TrainingOptions(**settings)
        self.views = dict(make_views(features, [False] * len(features), seed=0))
        self.examples = arrange(np.asarray(rows), [str(label) for label in labels], seed=0)
        self.others = np.setdiff1d(np.arange(len(self.views["joined"].points)), rows)
        self.held, self.predicted = {}, {}
        for member in pool.member_names(how.method, features):
            view = self.views[pool.view_of(member)]
            self.held[member] = pool.held_out_scores(member, view, self.examples, 0)
            self.predicted[member] = pool.member_scores(member, view, self.examples, self.others, 0)
        self.committee = elect(list(self.held), self.held.get, self.examples, how)
        self.shares = self.committee.shares(self.predicted.get)
        self.held_out = self.committee.held_out_shares(self.held.get, self.examples)
