"""Several methods on the features that a result holds. The result is left as it is."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mediakin.labels import GivenLabels
from mediakin.methods.catalogue import load_method
from mediakin.model import PRECEDENCE, channels
from mediakin.options import Options
from mediakin.result.evaluation import Examiner
from mediakin.result.reader import Result


def compare(
    result: Result, contenders: Sequence[Options], labels: GivenLabels | None = None
) -> Iterator[dict[str, str | float | None]]:
    """For each contender its method, number of clusters, seconds of fitting, and scores."""
    examiner = Examiner(result, labels)
    media = tuple(sorted(result.info.media, key=PRECEDENCE.index))
    unweighted = channels(result.collection, media, result.slots, Options())
    for options in contenders:
        method = load_method(options.method)
        inputs = [
            replace(channel, weight=options.weights.get(medium))
            for medium, channel in zip(media, unweighted, strict=True)
        ]
        started = time.perf_counter()
        _, partition, points = method.fit(inputs, options)
        memberships = partition.memberships(points)
        yield {
            "method": options.method,
            "clusters": memberships.shape[1],
            "seconds": time.perf_counter() - started,
            **examiner.scores(memberships),
        }
