"""The default's weights for soft votes: those under which the held-out labels are likeliest."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from mediakin.clustering.blocks import Floats, Ints, serial_blas

# A few labels cannot tell members apart. The weights then stay near these, which lean on the
# members that learn from unlabelled objects too.
PRIOR = {"joined-kernel": 3, "shared-prototypes": 4, "smoothed-prototypes": 2}
PULL = 0.5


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
