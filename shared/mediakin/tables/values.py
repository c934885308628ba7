"""A column's values are stored as text that spells them exactly, beside the name of their type.

The types are Arrow's: `string`, `category`, `bool`, `int8` to `uint64`, `float32`, `float64`,
`decimal[10,2]`, `date`, `time`, `timestamp[us]`, `timestamp[us,Europe/Paris]` and `duration[us]`,
which is spelt in seconds. A `list` has a line for each string, and `json` is anything nested.
"""

import datetime
import sys
from collections.abc import Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from msgspec.structs import replace

from mediakin.objects import Fact, Item

FactValue = str | float | datetime.date | None
FACT_CHARACTERS = 1000  # enough for a list of recipients; a file may hold a tag of any length
DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}  # of a second, by unit of time


def with_facts(item: Item, facts: Mapping[str, FactValue]) -> Item:
    """Give an item, and so its object, typed columns that its file states about itself.

        with_facts(body, {"sender": "Ann <ann@example.org>", "date": sent, "pages": 3})

    Any one item of the object will do. Where several state a fact, the first one counts. A value's
    Python type is the column's. None and blank text are left out. A time is kept as the clock
    showed it where the file was made, without its zone, since most files name none.

    Use one name for one thing across formats, such as `date` for taken, recorded, written and sent.
    Facts are never features, and never reach report.html.
    """
    stated = []
    for name, value in facts.items():
        if isinstance(value, datetime.datetime):
            value = value.replace(tzinfo=None)
        elif isinstance(value, str):
            words = value.encode(errors="replace").decode().replace("\0", " ").split()
            value = " ".join(words)[:FACT_CHARACTERS]
        if text := text_of(value):
            stated.append(Fact(name, text, type_of(value)))
    return replace(item, facts=(*item.facts, *stated))


def text_of(value: object) -> str:
    """Empty for None and NaN."""
    if isinstance(value, str):
        return str.__str__(value)
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        nanoseconds = value // datetime.timedelta(microseconds=1) * 1000
        return seconds_text(nanoseconds + getattr(value, "nanoseconds", 0), "ns")  # pandas has them
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def type_of(value: object) -> str:
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, Integral):
        return "int64" if -(2**63) <= int(value) < 2**63 else "string"
    if isinstance(value, Real):
        return "float64"
    if isinstance(value, Decimal) and isinstance(exponent := value.as_tuple().exponent, int):
        return f"decimal[38,{max(-exponent, 0)}]"
    if isinstance(value, datetime.datetime):
        return timestamp_type("ns" if getattr(value, "nanosecond", 0) else "us", value.tzinfo)
    if isinstance(value, datetime.date):
        return "date"
    if isinstance(value, datetime.time) and value.tzinfo is None:
        return "time"
    return "duration[us]" if isinstance(value, datetime.timedelta) else "string"


def timestamp_type(unit: str, zone: datetime.tzinfo | None) -> str:
    if zone is None:
        return f"timestamp[{unit}]"
    # The standard library's zones have a key, and pytz's a zone. Others are known by their offset.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if not name and (offset := zone.utcoffset(None)):
        name = datetime.time(tzinfo=datetime.timezone(offset)).isoformat()[8:14]
    return f"timestamp[{unit},{name or 'UTC'}]"


def seconds_text(count: int, unit: str) -> str:
    return f"{Decimal(count).scaleb(-DIGITS[unit]).normalize():f}"


def common_type(types: set[str]) -> str:
    """The one that holds the values of all. Text does, if no other."""
    if len(types) == 1:
        return next(iter(types))
    bases = {split_type(name)[0] for name in types}
    if all(base.startswith(("int", "uint")) for base in bases) and "uint64" not in bases:
        return "int64" if bases else "string"
    if all(base.startswith(("int", "uint", "float")) for base in bases):
        return "float64"
    if bases == {"decimal"}:
        return f"decimal[38,{max(int(split_type(name)[1][1]) for name in types)}]"
    if bases <= {"date", "timestamp"}:
        parameters = [split_type(name)[1] or ["s"] for name in types]
        unit = max((own[0] for own in parameters), key=DIGITS.__getitem__)
        zones = {tuple(own[1:]) for own in parameters}
        if len(zones) == 1:
            return f"timestamp[{','.join([unit, *zones.pop()])}]"
        if () not in zones:
            return f"timestamp[{unit},UTC]"
    return "duration[ns]" if bases == {"duration"} else "string"


def split_type(name: str) -> tuple[str, list[str]]:
    """`timestamp[us,UTC]` is `timestamp` with the parameters `us` and `UTC`."""
    base, _, parameters = name.removesuffix("]").partition("[")
    return base, parameters.split(",") if parameters else []


def is_vector(value: Any) -> bool:
    """Whether it is a flat list, array or tensor that starts with a number."""
    if is_a(value, "torch", "Tensor"):
        return bool(value.ndim == 1)
    is_flat = isinstance(value, list | tuple) or len(getattr(value, "shape", ())) == 1
    return is_flat and isinstance(next(iter(value), None), Real)


def is_a(value: object, module: str, *classes: str) -> bool:
    """With nothing imported: whoever holds such a value has loaded its library."""
    loaded = sys.modules.get(module)
    return isinstance(value, tuple(getattr(loaded, it) for it in classes if hasattr(loaded, it)))
