"""Scoring a result's clusters, or other methods' on its features, with and without labels."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields, replace

import numpy as np

from mediakin.errors import MediakinError
from mediakin.methods.catalogue import load_method
from mediakin.methods.joint import fit_joint_space
from mediakin.numeric.matrices import Matrix, is_sparse
from mediakin.numeric.metrics import Scores, crisp, score, topic_scores, xie_beni
from mediakin.options import Options
from mediakin.result.files import ResultFiles
from mediakin.result.leading import apply_rule, choose_rule, find_derived_words
from mediakin.result.model import PRECEDENCE, channels
from mediakin.tables.labels import GivenLabels, label_sets

XIE_BENI_SAMPLE = 10_000


class Evaluator:
    """Xie-Beni is taken on the joint vector of all media, so that methods can be compared by it."""

    def __init__(self, result: ResultFiles, labels: GivenLabels | None) -> None:
        self._labels = None if labels is None else label_sets(labels)
        self._ids = result.ids
        if self._labels is not None and self._labels.keys().isdisjoint(self._ids):
            raise MediakinError(
                "No labelled id is in the result: the labels have ids such as "
                f"{next(iter(self._labels), None)!r}, the result such as {self._ids[0]!r}."
            )
        self._sample = np.sort(
            np.random.default_rng(0).permutation(len(self._ids))[:XIE_BENI_SAMPLE]
        )
        slots = result.slots[self._sample]
        media = channels(result.collection, tuple(result.info.media), slots, Options())
        media = [each for each in media if not np.isnan(each.features[:, 0]).all()]
        self._points = fit_joint_space(media, 0).transform([each.features for each in media])

    def scores(self, memberships: Matrix) -> dict[str, float | None]:
        internal = {"xie_beni": xie_beni(self._points, memberships[self._sample])}
        if self._labels is None:
            return internal
        rows = [row for row, object_id in enumerate(self._ids) if object_id in self._labels]
        truth = [self._labels[self._ids[row]] for row in rows]
        clusters = np.asarray(memberships.argmax(axis=1))[rows]
        # Sparse memberships list the clusters that an object is in. Dense ones are all above 0.
        members = memberships[rows] if is_sparse(memberships) else crisp(clusters)
        single = [at for at, labels in enumerate(truth) if len(labels) == 1]
        by_pairs: dict[str, float | None] = dict.fromkeys(field.name for field in fields(Scores))
        if single:
            by_pairs = asdict(score([min(truth[at]) for at in single], clusters[single]))
        counts = {
            "objects_scored": len(rows),
            "objects_with_several_labels": len(rows) - len(single),
            "objects_without_label": len(self._ids) - len(rows),
            "labels_without_object": len(self._labels) - len(rows),
        }
        return by_pairs | asdict(topic_scores(truth, members)) | internal | counts


def compare(
    result: ResultFiles, contenders: Sequence[Options], labels: GivenLabels | None = None
) -> Iterator[dict[str, str | float | None]]:
    """For each contender its method, number of clusters, seconds of fitting, and scores."""
    evaluator = Evaluator(result, labels)
    media = tuple(sorted(result.info.media, key=PRECEDENCE.index))
    unweighted = channels(result.collection, media, result.slots, Options())
    features = {medium: it.features for medium, it in zip(media, unweighted, strict=True)}
    derived = find_derived_words(result.collection, result.slots, features)
    for options in contenders:
        method = load_method(options.method)
        weighted = {
            medium: replace(channel, weight=options.weights.get(medium))
            for medium, channel in zip(media, unweighted, strict=True)
        }
        inputs = apply_rule(choose_rule(derived, features, options.weights), derived, weighted)
        started = time.perf_counter()
        _, partition, points = method.fit(inputs, options)
        memberships = partition.memberships(points)
        yield {
            "method": options.method,
            "clusters": memberships.shape[1],
            "seconds": time.perf_counter() - started,
            **evaluator.scores(memberships),
        }
