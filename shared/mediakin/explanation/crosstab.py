"""A column of existing categories beside the clusters, and the objects that it seems to misfile."""

from collections import Counter

from mediakin.errors import MediakinError
from mediakin.explanation.records import CrossRow, Crosstab, Misfiled
from mediakin.result.files import ResultFiles
from mediakin.result.misfiled import misfiled_in
from mediakin.tables.column import MISSING, Column

MOST_VALUES = 10_000


def crosstab(result: ResultFiles, column: Column, most: int) -> Crosstab:
    """With the `most` surest of the misfiled objects."""
    if most < 0:
        raise MediakinError(f"The number of misfiled objects to list cannot be {most}.")
    if len(column.texts) > MOST_VALUES:
        raise MediakinError(
            f"{column.name} has {len(column.texts):,} different values, and a cross-table takes "
            f"{MOST_VALUES:,}. Name a column of categories."
        )
    labels, texts = result.labels.tolist(), column.texts
    counts: dict[int, dict[str, int]] = {cluster.id: {} for cluster in result.clusters}
    totals = Counter[str]()
    for (label, code), count in Counter(
        zip(labels, column.codes.tolist(), strict=True)
    ).most_common():
        if code != MISSING:
            counts[label][texts[code]] = count
            totals[texts[code]] += count
    crossed = [
        CrossRow(it.id, it.name, counts[it.id], it.size - sum(counts[it.id].values()))
        for it in result.clusters
    ]
    rows, suggested, support = misfiled_in(result.collection, column.codes)
    misfiled = [
        Misfiled(result.ids[row], labels[row], texts[column.codes[row]], texts[code], share)
        for row, code, share in zip(
            rows[:most].tolist(), suggested.tolist(), support.round(4).tolist(), strict=False
        )
    ]
    return Crosstab(column.name, dict(totals.most_common()), crossed, len(rows), misfiled)
