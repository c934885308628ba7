"""A result scored against known labels."""

from collections.abc import Mapping
from dataclasses import asdict

from mediakin.clustering.metrics import score
from mediakin.errors import MediakinError
from mediakin.result.records import Assignment


def evaluate(assignments: list[Assignment], labels: Mapping[str, object]) -> dict[str, float]:
    scored = [assignment for assignment in assignments if assignment.id in labels]
    if not scored:
        theirs = next(iter(labels), None)
        raise MediakinError(
            f"No labelled id is in the result: the labels have ids such as {theirs!r}, "
            f"the result such as {assignments[0].id!r}."
        )
    truth = [str(labels[assignment.id]) for assignment in scored]
    return asdict(score(truth, [assignment.cluster for assignment in scored])) | {
        "objects_scored": len(scored),
        "objects_without_label": len(assignments) - len(scored),
        "labels_without_object": len(labels) - len(scored),
    }
