"""Between Arrow's types and their names in `values`."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from arro3.core import Array, DataType, list_array
from numpy.typing import NDArray

from mediakin.tables.values import DIGITS, split_type

_PLAIN = {
    name: getattr(DataType, name)()
    for name in (
        *("string", "bool", "float32", "float64"),
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    )
}
_NAMES = {kind: name for name, kind in _PLAIN.items()}


def type_name(kind: DataType) -> str:
    if DataType.is_dictionary(kind):
        return "category" if (name := type_name(value_type(kind))) == "string" else name
    if DataType.is_timestamp(kind):
        return f"timestamp[{','.join(filter(None, [kind.time_unit, kind.tz]))}]"
    if DataType.is_duration(kind):
        return f"duration[{kind.time_unit}]"
    if DataType.is_decimal(kind):
        # arro3 shows the precision and the scale nowhere else.
        return f"decimal[{repr(kind).partition('(')[2].partition(')')[0].replace(' ', '')}]"
    if DataType.is_date(kind):
        return "date"
    if DataType.is_time(kind):
        return "time"
    if DataType.is_float16(kind):
        return "float32"
    if is_list(kind) and is_text(value_type(kind)):
        return "list"
    return "json" if DataType.is_nested(kind) else _NAMES.get(kind, "string")


def typed_array(texts: Sequence[str], name: str) -> Array:
    """A text that does not fit the type is null. JSON and categories stay strings."""
    base, parameters = split_type(name)
    if base == "list":
        lists = [text.split("\n") for text in texts]
        offsets = Array(np.cumsum([0, *map(len, lists)]).tolist(), DataType.int32())
        return list_array(offsets, typed_array([it for own in lists for it in own], "string"))
    unit: Any = parameters[0] if parameters else None
    if base == "duration":
        counts = [int(Decimal(text).scaleb(DIGITS[unit])) for text in texts]
        return Array(counts, DataType.int64()).cast(DataType.duration(unit))
    if base == "timestamp":
        kind = DataType.timestamp(unit, tz=parameters[1] if parameters[1:] else None)
    elif base == "decimal":
        kind = DataType.decimal128(*map(int, parameters))
    else:
        kind = {**_PLAIN, "date": DataType.date32(), "time": DataType.time64("us")}[
            "string" if base in ("category", "json") else base
        ]
    return Array(texts, DataType.large_string()).cast(kind)


def moments(array: Array) -> NDArray[np.datetime64]:
    """Dates or timestamps, of which none is null, in UTC if they have a zone."""
    if DataType.is_date(array.type):
        array = array.cast(DataType.timestamp("s"))
    return np.asarray(array.cast(DataType.int64()).to_numpy()).astype(f"M8[{array.type.time_unit}]")


def value_type(kind: DataType) -> DataType:
    """Of a list's elements or a dictionary's entries."""
    assert kind.value_type is not None
    return kind.value_type


def is_text(kind: DataType) -> bool:
    return kind in (DataType.string(), DataType.large_string(), DataType.string_view())


def is_list(kind: DataType) -> bool:
    return (
        DataType.is_list(kind) or DataType.is_large_list(kind) or DataType.is_fixed_size_list(kind)
    )


def holds_files(kind: DataType) -> bool:
    """Bytes, Hugging Face's pair of `bytes` and `path`, or lists of either."""
    if is_list(kind) or DataType.is_dictionary(kind):
        return holds_files(value_type(kind))
    if DataType.is_struct(kind):
        return "bytes" in {field.name for field in kind.fields}
    return DataType.is_fixed_size_binary(kind) or kind in (
        DataType.binary(),
        DataType.large_binary(),
        DataType.binary_view(),
    )
