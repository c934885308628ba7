"""Learning from the objects that the user has put into other clusters."""

import numpy as np

from mediakin.methods.consensus.boundaries import fit_boundaries
from mediakin.methods.steering.categories import BEST_PER_CLASS, MOST_EXAMPLES, sample_with
from mediakin.methods.steering.examples import ExampleRows
from mediakin.methods.steering.partition import PinnedBoundaries, Pins
from mediakin.methods.steering.regression import gaussian_kernel, ridge_weights
from mediakin.methods.steering.spreading import Smoother, spread
from mediakin.numeric.blocks import Floats, Ints, normalise, one_hot, serial_blas
from mediakin.numeric.neighbours import largest

# Corrections are all errors, and say nothing of what was right. With a wider kernel than this,
# they together draw away more right objects than wrong ones.
NARROWNESS = 5  # per unit of cosine
RIDGE = 0.1
PRIOR_SCALE = 3  # brings memberships to standard deviations
PRIOR_SHARE = 0.6  # more than for names, or a group far from its new cluster's centre slips back


def learn_corrections(
    points: Floats, memberships: Floats, corrected: ExampleRows, settled: ExampleRows, seed: int
) -> tuple[Ints, PinnedBoundaries]:
    """The columns that still hold objects, and the boundaries between them.

    `memberships` are from before the objects were `corrected`. The `settled` ones stay in place.
    """
    with serial_blas():
        corrected = corrected.first_of_each(MOST_EXAMPLES)
        # A small cluster that the sample missed would have no boundaries, and be drawn away whole.
        wanted = [corrected.rows, largest(memberships.T, BEST_PER_CLASS)]
        everywhere = np.ones(len(points), np.float32)
        rows, sample = sample_with(points, wanted, everywhere, np.random.default_rng(seed))
        fitted, examples = np.asarray(points[rows], np.float32), corrected.within(rows)
        directions = normalise(fitted)
        # The root lets a second choice be heard.
        prior = np.sqrt(memberships[rows])
        prior /= prior.sum(axis=1, keepdims=True)
        if len(examples):
            prior += _pull(directions, prior, examples, Smoother(sample.neighbours, prior.shape[1]))
        prior *= PRIOR_SCALE
        labels = spread(directions, prior, prior, examples, prior_share=PRIOR_SHARE).argmax(axis=1)
        columns, labels = np.unique(labels, return_inverse=True)
        flat = fit_boundaries(fitted, labels)
    kept = np.isin(settled.classes, columns)
    pinned = ExampleRows(settled.rows[kept], np.searchsorted(columns, settled.classes[kept]))
    return columns, PinnedBoundaries(flat.evidence, flat.offsets, Pins.of(points, pinned))


def _pull(points: Floats, prior: Floats, examples: ExampleRows, smooth: Smoother) -> Floats:
    """Kernel ridge regression on what the prior gets wrong about the examples."""
    kernel = smooth(gaussian_kernel(points, points[examples.rows], NARROWNESS))
    errors = one_hot(examples.classes, prior.shape[1]) - prior[examples.rows]
    return kernel @ ridge_weights(kernel[examples.rows], errors, RIDGE)
