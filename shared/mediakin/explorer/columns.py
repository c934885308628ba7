"""Columns as arrays that the explorer filters, sorts and colours by in the browser."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediakin.explanation.timelines import Periods, local_clock
from mediakin.explorer.exploration import Exploration
from mediakin.explorer.payloads import ColumnHeading, ColumnPayload
from mediakin.numeric.blocks import Mask
from mediakin.tables.column import Column, coded, make_column
from mediakin.tables.conditions import zone_of
from mediakin.words.shortening import shortened

BINS = 24  # about as many bars as can be hit in a narrow panel
CELL_CHARACTERS = 200
_STRAY = 0.01  # the share at each end that does not widen the bins
_SKEWED = 8  # if the high values are this many times the median, even bins would leave one bar
_EVEN_STEPS, _GROWING_STEPS = (1, 2, 5), (1, 1.5, 2, 3, 5, 7)

Doubles = NDArray[np.float64]


def column_headings(explored: Exploration) -> list[ColumnHeading]:
    """The user's columns and the files' facts, and then mediakin's own."""
    own = [ColumnHeading(name, "number", is_own=True) for name in _scores(explored)]
    if explored.classes.exist:
        own.insert(0, ColumnHeading(_label_name(explored), "category", is_own=True))
    return [*map(heading_of, explored.result.columns.values()), *own]


def heading_of(column: Column) -> ColumnHeading:
    return ColumnHeading(column.name, column.kind, column.type == "list", column.heading.ordered)


def named_payload(explored: Exploration, name: str) -> ColumnPayload | None:
    if column := explored.result.columns.get(name):
        return column_payload(column)
    if name == _label_name(explored):
        labels = (explored.classes.of(object_id)[0] or "" for object_id in explored.ids)
        return column_payload(make_column(name, "category", *coded(labels)))
    scores = _scores(explored).get(name)
    return None if scores is None else _number_payload(scores)


def column_payload(column: Column, among: Mask | bool = True) -> ColumnPayload:
    """Objects that are not `among` those given count as having no value."""
    present = column.present & among
    values = np.full(len(present), np.nan)
    if not present.any():
        return ColumnPayload(_packed(values))
    if column.kind == "number":
        return _number_payload(np.where(present, column.values, values))
    if column.kind == "date":
        values[present] = _milliseconds(local_clock(column.values[present], zone_of(column)))
        starts = Periods(column).starts
        edges = _milliseconds(np.array(starts, "M8[ms]")).tolist()
        return ColumnPayload(_packed(values), edges=edges, periods=starts)
    used, values[present] = np.unique(column.codes[present], return_inverse=True)
    texts = [column.texts[code] for code in used.tolist()]
    if column.kind == "text":
        texts = [shortened(text, CELL_CHARACTERS) for text in texts]
    return ColumnPayload(_packed(values), texts)


def bin_edges(values: Doubles) -> list[float]:
    """Where each bin starts, at round numbers. The first starts at the least value."""
    distinct = np.unique(finite := values[np.isfinite(values)])
    if len(distinct) <= BINS:
        return list(distinct.tolist())
    low, median, high = np.quantile(finite, [_STRAY, 0.5, 1 - _STRAY]).tolist()
    if low == high:
        low, high = distinct[0], distinct[-1]
    if low >= 0 and high > _SKEWED * median > 0:
        low = max(low, median / 1000)
        fit = len(_GROWING_STEPS) * np.log10(high / low) < BINS
        cuts = _round_numbers(low, high, _GROWING_STEPS if fit else _EVEN_STEPS)
    else:
        least = (high - low) / BINS
        step = next(it for it in _round_numbers(least, 10 * least, _EVEN_STEPS) if it >= least)
        cuts = (count * step for count in range(int(low // step), int(high // step) + 1))
    rounded = (float(f"{cut:.15g}") for cut in cuts)  # 3 * 0.1 is not 0.3
    return sorted({float(distinct[0]), *(cut for cut in rounded if low < cut <= high)})


def _round_numbers(low: float, high: float, steps: tuple[float, ...]) -> Iterator[float]:
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    return (step * 10.0**power for power, step in product(powers, steps))


def _number_payload(values: Doubles) -> ColumnPayload:
    return ColumnPayload(_packed(values), edges=bin_edges(values))


def _packed(values: Doubles) -> bytes:
    """In four bytes each, if that changes none of them."""
    with np.errstate(over="ignore"):
        narrow = values.astype("<f4")
    exact = np.array_equal(narrow, values, equal_nan=True)
    return (narrow if exact else values.astype("<f8")).tobytes()


def _milliseconds(moments: NDArray[Any]) -> Doubles:
    return moments.astype("M8[ms]").astype(np.int64).astype(np.float64)


def _scores(explored: Exploration) -> dict[str, Doubles]:
    scores = {
        "confidence": explored.confidence,
        "typicality": explored.typicality,
        "disagreement": explored.disagreement,
    }
    return {name: values for name, values in scores.items() if not np.isnan(values).all()}


def _label_name(explored: Exploration) -> str:
    return "result_label" if "label" in explored.result.columns else "label"
