"""Each object's class, whether it was given or predicted, as typed columns."""

from collections.abc import Container

from mediakin.classification.stored import Classification
from mediakin.result.files import ResultFiles
from mediakin.storage.spreadsheet import read_columns
from mediakin.tables.column import Column, coded, make_column

CLASS_TYPES = {
    "label": "category",
    "label_source": "category",
    "label_confidence": "float64",
    "label_suspected": "bool",
    "label_suggested": "category",
}


def class_columns(result: ResultFiles, taken: Container[str]) -> list[Column]:
    """There are none if the result has neither labels nor categories.

    An object with no label has the classifier's prediction, or else its cluster's category.
    """
    stored = Classification(result.store)
    labels, is_trained = stored.labels, stored.trained
    categories = {str(it.id): it.name for it in result.clusters if it.is_category}
    if not (labels or is_trained or categories):
        return []
    predictions = {it.id: it for it in stored.predictions} if is_trained else {}
    suspects = {(it.id, it.label): it for it in stored.report.suspects} if is_trained else {}

    def cells(name: str, cluster: str, confidence: str) -> tuple[str, ...]:
        if label := labels.get(name):
            suspect = suspects.get((name, label))
            doubt = ("true", suspect.suggested) if suspect else ("false", "")
            return label, "given", "", *doubt
        if (prediction := predictions.get(name)) and prediction.label:
            return prediction.label, "predicted", str(prediction.confidence), "false", ""
        if cluster in categories:
            return categories[cluster], "predicted", confidence, "false", ""
        return "", "", "", "false", ""

    table = read_columns(result.assignments_table)
    rows = map(cells, table["id"], table["cluster"], table["confidence"])
    return [
        make_column(_heading(name, taken), kind, *coded(own))
        for (name, kind), own in zip(CLASS_TYPES.items(), zip(*rows, strict=True), strict=True)
    ]


def _heading(name: str, taken: Container[str]) -> str:
    """Many manifests have a `label` of their own, which keeps its name."""
    while name in taken:
        name = f"result_{name}"
    return name
