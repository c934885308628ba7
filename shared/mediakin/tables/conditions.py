"""Conditions such as `price < 20`: parsed into a column, an operator and values, and never run."""

import datetime
import math
import re
import zoneinfo
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mediakin.errors import MediakinError
from mediakin.numeric.blocks import Mask
from mediakin.tables.column import Column, folded
from mediakin.tables.values import split_type

MOST_CHARACTERS = 100_000  # enough for a list of some thousand ids
_NAME_CHARACTERS = 1000  # within which the operator is sought
_ORDERS = ("<", "<=", ">", ">=")
_NEGATED = {
    "!=": "=",
    "not in": "in",
    "not contains": "contains",
    "is not missing": "is missing",
}
_OPERATOR = re.compile(
    r"[=!<>~]+|(?<=\s)(?:(?:not\s+)?(?:in|contains)(?=[\s(\[]|$)|is\s+(?:not\s+)?missing\b)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""(["'`])((?:(?!\1).|\1\1)*)\1""", re.DOTALL)
_LISTED = re.compile(rf"\s*({_QUOTED.pattern.replace('1', '2')}(?=\s*(?:,|$))|[^,]+)", re.DOTALL)
_JOINED = re.compile(
    r"\s(?:and|or|&&?|\|\|?)\s.{1,100}?(?:[=<>]|\s(?:contains|in)[\s(\[]|\sis\s.*missing)", re.I
)
_QUOTES = "\"'`\u201c\u201d\u201e\u2018\u2019"  # with those that a word processor makes
_BETWEEN_VALUES = re.compile(r"\s(?:or|and)\s|\|+|&&|[,;]", re.IGNORECASE)
_PARTS_TRIED = 10
_PERIOD = re.compile(r"\d{4}(-\d\d){0,2}")
_CLOCK = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?(\.\d+)?")
_BOOLEANS = {
    "true": "true",
    "1": "true",
    "yes": "true",
    "false": "false",
    "0": "false",
    "no": "false",
}
_FORM = (
    "Write COLUMN OP VALUE, such as 'price < 20'. OP is =, !=, <, <=, >, >=, in, not in, contains "
    "or not contains; or end with 'is missing' or 'is not missing'."
)


class Condition(NamedTuple):
    column: Column
    operator: str
    values: Sequence[str]

    def passing(self) -> Mask:
        """A negation passes all that its opposite does not, so also missing values."""
        column, operator, values = self
        if operator in _NEGATED:
            return ~Condition(column, _NEGATED[operator], values).passing()
        if operator == "is missing":
            return ~column.present
        if operator == "contains":
            sought = folded(values[0])
            return _by_text(column, [sought in text for text in column.folded_texts])
        if column.kind in ("number", "date"):
            return _compared(column, operator, values)
        if operator in _ORDERS:
            return _ranked(column, operator, values[0])
        return _by_text(column, _equal_texts(column, values))


def parse_condition(text: str, column_named: Callable[[str], Column]) -> Condition:
    """`column_named` raises MediakinError for a name that is no column's."""
    if len(text) > MOST_CHARACTERS:
        raise MediakinError(f"A condition may have {MOST_CHARACTERS:,} characters.")
    unknown = []
    # A name may hold an operator, as "made in" does. So each is tried until a column is named.
    for found in _OPERATOR.finditer(text, 0, _NAME_CHARACTERS):
        try:
            column = column_named(_unquoted(text[: found.start()].strip()))
        except MediakinError as error:
            unknown.append(error)
            continue
        operator, rest = " ".join(found[0].lower().split()), text[found.end() :].strip()
        if operator.endswith("in") and _OPERATOR.match(rest):
            continue
        return _condition(text, column, "=" if operator == "==" else operator, rest)
    raise unknown[0] if unknown else _unreadable(text)


def spelt(value: str) -> str:
    """As a name or value that `parse_condition` reads back unchanged."""
    is_plain = re.fullmatch(r"\w(?:[\w.:+ -]*\w)?", value) and not _OPERATOR.search(value)
    return value if is_plain else '"{}"'.format(value.replace('"', '""'))


def zone_of(column: Column) -> datetime.tzinfo | None:
    for name in split_type(column.type)[1][1:]:
        if name[0] in "+-":
            return datetime.time.fromisoformat(f"00:00{name}").tzinfo
        return datetime.UTC if name == "UTC" else zoneinfo.ZoneInfo(name)
    return None


def _condition(text: str, column: Column, operator: str, rest: str) -> Condition:
    written = [rest]
    if operator.endswith("in"):
        inside = rest[1:-1] if rest[:1] + rest[-1:] in ("()", "[]") else rest
        written = [it[1].strip() for it in _LISTED.finditer(inside)]
    if any(not _QUOTED.fullmatch(it) and _JOINED.search(f" {it}") for it in written):
        raise MediakinError(
            f"{text[:200]!r} seems to be several conditions. Give each on its own, and all must "
            "hold. For one of several values use 'in'. If it is one value, put it in quotes."
        )
    if operator.endswith("missing") and not rest:
        return Condition(column, operator, ())
    is_known = operator in ("=", "!=", *_ORDERS) or operator.endswith(("in", "contains"))
    values = list(map(_unquoted, written)) if is_known else []
    if not (values and all(values)):
        raise _unreadable(text)
    if operator not in _ORDERS and column.kind not in ("number", "date") and column.type != "bool":
        for value in written:
            _check_bare(column, "contains" if operator.endswith("contains") else "=", value)
    return Condition(column, operator, values)


def _check_bare(column: Column, operator: str, value: str) -> None:
    """A value without quotes that no object has may be a slip, which must not pass for no hits."""

    def is_held(text: str) -> bool:
        return bool(Condition(column, operator, [text]).passing().any())

    parts = [it.strip(_QUOTES + " ") for it in _BETWEEN_VALUES.split(value, _PARTS_TRIED)]
    if _QUOTED.fullmatch(value) or parts == [value] or is_held(value):
        return
    absent = f"No object's {column.name} matches {value[:200]!r}"
    if len(parts) > 1 and any(map(is_held, filter(None, parts))):
        listed = f"{spelt(column.name)} in {', '.join(spelt(it[:60]) for it in parts if it)}"
        raise MediakinError(
            f"{absent}, which seems to be several values. For any one of them write: {listed}. "
            "Give each condition that must hold on its own, and put one value in quotes."
        )
    if value[0] in _QUOTES or (value[-1] in _QUOTES and is_held(parts[0])):
        raise MediakinError(
            f"{absent}, whose quote is not closed. Put the same straight quote at both ends."
        )


def _unreadable(text: str) -> MediakinError:
    return MediakinError(f"Cannot read the condition {text[:200]!r}. {_FORM}")


def _unquoted(text: str) -> str:
    match = _QUOTED.fullmatch(text)
    return match[2].replace(match[1] * 2, match[1]) if match else text


def _by_text(column: Column, passes: Sequence[bool] | Mask) -> Mask:
    """From one answer for each of the column's `texts`."""
    return np.append(np.asarray(passes, bool), False).take(column.codes)


def _equal_texts(column: Column, values: Sequence[str]) -> Mask:
    """Case counts only where the column has the very spelling, since ids may differ by no more."""
    if column.type == "bool":
        if odd := [it for it in values if it.lower() not in _BOOLEANS]:
            raise MediakinError(f"{column.name} is true or false, and {odd[0]!r} is neither.")
        values = [_BOOLEANS[it.lower()] for it in values]
    equal = np.zeros(len(column.texts), bool)
    for value in values:
        equal[column.holders.get(value) or column.folded_holders.get(folded(value), [])] = True
    return equal


def _ranked(column: Column, operator: str, value: str) -> Mask:
    if not column.heading.ordered:
        word = next((it for it in column.texts if not it.replace(".", "").isdigit()), "")
        raise MediakinError(
            f"{column.name} holds text{f', such as {word[:60]!r}' if word else ''}, so it has no "
            f"order for {operator}. Use =, in or contains."
        )
    if not len(rank := np.flatnonzero(_equal_texts(column, [value]))):
        raise MediakinError(f"{column.name} has no {value!r}, only {', '.join(column.texts)}.")
    return _in_order(column.codes, operator, rank[0], rank[0]) & column.present


def _compared(column: Column, operator: str, values: Sequence[str]) -> Mask:
    if column.kind == "number":
        numbers = [_number(column, value) for value in values]
        if operator == "in":
            return np.isin(column.values, numbers)
        return _in_order(column.values, operator, numbers[0], numbers[0])
    passing = np.zeros(len(column.values), bool)
    for value in values:
        passing |= _in_order(column.values, operator, *_period(column, value))
    return passing


def _in_order(values: NDArray[Any], operator: str, first: Any, last: Any) -> Mask:
    """Beside what lasts from `first` to `last`. NaN and NaT never pass."""
    match operator:
        case "<":
            return np.asarray(values < first)
        case "<=":
            return np.asarray(values <= last)
        case ">":
            return np.asarray(values > last)
        case ">=":
            return np.asarray(values >= first)
    return np.asarray((values >= first) & (values <= last))


def _number(column: Column, value: str) -> float:
    with suppress(ValueError):
        if not math.isnan(number := float(value)):
            return number
    way = "A cluster's name is in the column name" if column.name == "cluster" else "Write 1234.5"
    raise MediakinError(f"{column.name} holds numbers, and {value[:60]!r} is none. {way}.")


def _period(column: Column, value: str) -> tuple[np.datetime64, np.datetime64]:
    """The first and last microsecond of a year, month, day, minute or second."""
    try:
        if _PERIOD.fullmatch(value):
            start, zone = np.datetime64(value), None
        elif clock := _CLOCK.match(value):
            start = np.datetime64(clock[0])
            zone = datetime.datetime.fromisoformat(value).tzinfo
        else:
            raise ValueError(value)
    except ValueError:
        raise MediakinError(
            f"{column.name} holds dates, and {value[:60]!r} is none. "
            "Write 2024, 2024-02, 2024-02-01 or 2024-02-01T09:30."
        ) from None
    if zone and not zone_of(column):
        raise MediakinError(f"The times of {column.name} have no zone. Leave it out of {value!r}.")
    first, after = (_in_utc(it, zone or zone_of(column)) for it in (start, start + 1))
    return first, max(first, after - np.timedelta64(1, "us"))


def _in_utc(clock: np.datetime64, zone: datetime.tzinfo | None) -> np.datetime64:
    moment: np.datetime64 = clock.astype("M8[us]")
    if zone and isinstance(local := moment.item(), datetime.datetime):  # not before the year 1
        moment -= np.timedelta64(zone.utcoffset(local) or datetime.timedelta())
    return moment
