"""A result as a DataFrame. pandas is the user's, and needs no pyarrow for this."""

from typing import Any

import numpy as np
from arro3.core import DataType

from mediakin.errors import MediakinError
from mediakin.export.columns import exported_columns
from mediakin.result.columns import OWN_TYPES
from mediakin.result.files import ResultFiles
from mediakin.tables.arrow_types import moments
from mediakin.tables.column import Column
from mediakin.tables.values import split_type


def to_pandas(result: ResultFiles) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise MediakinError("to_pandas() needs pandas: pip install pandas") from error

    frame = pandas.DataFrame({it.name: _array(pandas, it) for it in exported_columns(result)})
    if index := result.stored_columns.index:
        name = result.stored_columns.summary.index_name
        frame.index = pandas.Index(_array(pandas, index), name=name)
        # pandas cannot join on a name that is both an index and a column.
        if name is not None and (name == "id" or name not in OWN_TYPES):
            frame = frame.drop(columns=name, errors="ignore")
    return frame


def _array(pandas: Any, column: Column) -> Any:
    base, parameters = split_type(column.type)
    if base == "category":
        return pandas.Categorical.from_codes(column.codes, column.texts, column.heading.ordered)
    if base in ("date", "timestamp"):
        distinct = pandas.array(moments(column.distinct()))
        if parameters[1:]:
            distinct = distinct.tz_localize("UTC").tz_convert(parameters[1])
    elif base == "duration":
        counts = column.distinct().cast(DataType.int64()).to_numpy()
        distinct = pandas.array(counts.astype(f"m8[{parameters[0]}]"))
    elif base.startswith("float"):
        return column.values.astype(base)
    elif base.startswith(("int", "uint", "bool")):
        numbers = np.array(column.distinct().to_pylist(), base)
        if column.present.all():
            return numbers[column.codes]
        distinct = pandas.array(numbers)  # of a type that can be missing
    else:
        is_text = base == "string"
        values = column.plain_values() if base != "time" else column.distinct().to_pylist()
        return pandas.Series(column.spread(values), dtype=None if is_text else object)
    return distinct.take(column.codes, allow_fill=True)
