"""Classes as columns: those of a manifest, and every object's label or prediction."""

from collections.abc import Container

from mediakin.classification.stored import Classification
from mediakin.collection import Collection
from mediakin.collection.features import Slots
from mediakin.errors import MediakinError
from mediakin.result.files import ResultFiles
from mediakin.storage.spreadsheet import read_columns
from mediakin.tables import header_key
from mediakin.tables.column import Column, coded, make_column
from mediakin.tables.labels import GivenLabels, as_labels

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
    # Predictions are spelt as the labels are, whatever their cluster is called now.
    spelt = {str(it.id): it.name for it in result.hierarchy[result.info.level] if not it.is_named}
    categories = {key: spelt.get(key, name) for key, name in categories.items()}
    if not (labels or is_trained or categories):
        return []
    # A label that spells a named category, in any case, is that category.
    named = {
        it.name.casefold(): categories.get(str(it.id), it.name)
        for level in result.hierarchy
        for it in level
        if it.is_named
    }
    classes = {label: named.get(label.casefold(), label) for label in set(labels.values())}
    predictions = {it.id: it for it in stored.predictions} if is_trained else {}
    suspects = {(it.id, it.label): it for it in stored.report.suspects} if is_trained else {}

    def cells(name: str, cluster: str, confidence: str) -> tuple[str, ...]:
        if label := labels.get(name):
            suspect = suspects.get((name, label))
            suggested = classes.get(suspect.suggested) if suspect else None
            return (
                classes[label],
                "given",
                "",
                *(("true", suggested) if suggested else ("false", "")),
            )
        # The last training may have had classes that no label has any more.
        if (prediction := predictions.get(name)) and (label := classes.get(prediction.label or "")):
            return label, "predicted", str(prediction.confidence), "false", ""
        if cluster in categories:
            return categories[cluster], "predicted", confidence, "false", ""
        return "", "", "", "false", ""

    table = read_columns(result.assignments_table)
    rows = map(cells, table["id"], table["cluster"], table["confidence"])
    return [
        make_column(_heading(name, taken), kind, *coded(own))
        for (name, kind), own in zip(CLASS_TYPES.items(), zip(*rows, strict=True), strict=True)
    ]


def column_labels(
    collection: Collection, slots: Slots, name: str, *, required: bool = True
) -> dict[str, str]:
    """By id, the cells of a manifest's column as they were typed. An empty one is no label."""
    labels, key = {}, header_key(name)
    is_wanted: dict[str, bool] = {}  # by header
    for member in collection.objects(slots.tolist()):
        for header, cell in member.fields.items():
            if header not in is_wanted:
                is_wanted[header] = header_key(header) == key
            if is_wanted[header]:
                labels[member.id] = cell
    if required and not labels:
        others = f" These columns do: {', '.join(is_wanted)}." if is_wanted else ""
        raise MediakinError(f"No object has a value in a column {name!r}.{others}")
    return as_labels(labels)


def labels_from(
    result: ResultFiles, labels: GivenLabels | None, column: str | None
) -> GivenLabels | None:
    """Those that are given, or else those of the result's column."""
    if labels is not None and column:
        raise MediakinError("Give either labels or a label column, not both.")
    return column_labels(result.collection, result.slots, column) if column else labels


def _heading(name: str, taken: Container[str]) -> str:
    """Many manifests have a `label` of their own, which keeps its name."""
    while name in taken:
        name = f"result_{name}"
    return name
