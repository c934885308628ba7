"""Telling a column's type from its cells, where the table states none.

A column gets a type only if every cell has it, and can be read in no other way.
"""

import datetime
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from mediakin.tables.values import common_type, type_of

# What programs write for an empty cell. Among text, they are text: NA is also Namibia.
BLANKS = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "null", "NULL", "None", "<NA>", "\\N"}
BLANKS |= {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
MAX_DIGITS = 15  # a longer whole number is a code, which spreadsheets and JavaScript would round

_WHOLE = "(?:0|-?[1-9][0-9]*)"
_INTEGER = re.compile(_WHOLE)
# With no sign in its exponent, `2E5` is sooner a part's number.
_NUMBER = re.compile(rf"(?:{_WHOLE}|-0(?=\.))(?:\.([0-9]+))?([eE][+-][0-9]{{1,3}})?|-?inf")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = re.compile(
    r"-?[1-9][0-9]{0,2}([.,' \xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?!\1)([.,])[0-9]+"
)
# Only a number format writes these spaces. With a plain one, `123 456` may be a phone number.
_SPACED = re.compile(r"-?[1-9][0-9]{0,2}([\xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*")
_CLOCK = r"(?:[T ]([0-9]{1,2}):([0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6})?)?)( ?[AP]M)?)?"
_ZONE = r" ?(Z|UTC|[+-][0-9]{2}(?::?[0-9]{2})?)?"
_DATE = re.compile(rf"([0-9]{{1,4}})([-/.])([0-9]{{1,2}})\2([0-9]{{1,4}}){_CLOCK}{_ZONE}")
_NAMED_MONTH = (
    re.compile(r"(?P<day>\d\d?)[ -](?P<month>[A-Za-z]+)[ -](?P<year>\d{4})"),
    re.compile(r"(?P<month>[A-Za-z]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})"),
)
# Not from `calendar`, whose names follow the machine's locale.
_ENGLISH = "january february march april may june july august september october november december"
_MONTHS = {it: at for at, name in enumerate(_ENGLISH.split(), 1) for it in (name, name[:3])}


class Typed(NamedTuple):
    type: str
    texts: Sequence[str]  # as `values` spells them; empty for a missing one
    doubt: str = ""  # what kept the column from a type. It quotes no cell, since a report shows it


class _AmbiguousError(Exception):
    pass


def inferred(
    cells: Sequence[str], numbers: bool | None = None, decimal_comma: bool = False
) -> Typed:
    """`numbers` is whether the format marks the cells as such, and None if it marks nothing."""
    filled = [cell for cell in cells if cell not in BLANKS]
    readers: list[Callable[[list[str]], Typed | None]] = [_booleans, _dates]
    if numbers is not False:
        readers.insert(
            0, _numbers if numbers else partial(_typed_numbers, decimal_comma=decimal_comma)
        )
    try:
        for read in readers if filled else ():
            if found := read(filled):
                texts = iter(found.texts)
                return Typed(found.type, ["" if it in BLANKS else next(texts) for it in cells])
    except _AmbiguousError as error:
        return Typed("string", cells, str(error))
    return Typed("string", cells)


def _booleans(cells: list[str]) -> Typed | None:
    if all(cell.lower() in ("true", "false") for cell in cells):
        return Typed("bool", [cell.lower() for cell in cells])
    return None


def _numbers(cells: list[str]) -> Typed | None:
    if all(map(_INTEGER.fullmatch, cells)):
        fits = all(len(cell.lstrip("-")) <= MAX_DIGITS for cell in cells)
        return Typed("int64", cells) if fits else None
    return Typed("float64", cells) if all(map(_is_float, cells)) else None


def _is_float(cell: str) -> bool:
    """Whether a float holds it exactly enough to be spelt the same again."""
    if len(cell) <= MAX_DIGITS and "e" not in cell.lower():
        return True
    number = float(cell)
    return not _INTEGER.fullmatch(cell) and Decimal(cell) == Decimal(repr(number))


def _typed_numbers(cells: list[str], decimal_comma: bool) -> Typed | None:
    """Those that a person may have typed, in the way of any country."""
    cells = [cell.replace("\N{MINUS SIGN}", "-") for cell in cells]
    point, groups = _separators(cells)
    plain = cells
    if groups:
        grouped = re.compile(rf"-?[0-9]{{1,3}}(?:{re.escape(groups)}[0-9]{{3}})+(?:[{point}].*)?")
        if not all(groups not in cell or grouped.fullmatch(cell) for cell in cells):
            return None
        plain = [cell.replace(groups, "") for cell in cells]
    if point == ",":
        plain = [cell.replace(".", "?").replace(",", ".") for cell in plain]
    fractions = {}
    for cell, spelt in zip(cells, plain, strict=True):
        if not (match := _NUMBER.fullmatch(spelt)):
            return None
        if match[1] and not match[2]:
            fractions[cell] = match[1]
    if fractions and not groups:
        _refuse_ambiguous(fractions, point, decimal_comma)
    return _numbers(plain)


def _separators(cells: list[str]) -> tuple[str, str]:
    """The decimal point, and what groups thousands if a cell leaves no doubt."""
    if both := next(filter(None, map(_GROUPED.fullmatch, cells)), None):
        return both[2], both[1]
    spaced = next(filter(None, map(_SPACED.fullmatch, cells)), None)
    return "," if any("," in cell for cell in cells) else ".", spaced[1] if spaced else ""


def _refuse_ambiguous(fractions: dict[str, str], point: str, decimal_comma: bool) -> None:
    """`fractions` has the digits after the point, by cell."""
    lengths = set(map(len, fractions.values()))
    if all(map(_THOUSANDS.fullmatch, fractions)):
        raise _AmbiguousError(
            f"1{point}234 is about one in some countries, and a thousand in others"
        )
    if len(lengths) > 1 and any(len(it) > 1 and it[-1] == "0" for it in fractions.values()):
        raise _AmbiguousError(f"beside 3{point}9, 3{point}10 may be a version")
    # Prices, or a cell such as 1,05, show that the comma does not part a list.
    shown = lengths == {2} or any(len(it) > 1 and it[0] == "0" for it in fractions.values())
    if point == "," and not (shown or decimal_comma):
        raise _AmbiguousError("1,5 may be a list of two")


def _dates(cells: list[str]) -> Typed | None:
    matches = []
    for cell in cells:
        if not (match := _DATE.fullmatch(cell) or _DATE.fullmatch(_month_as_number(cell))):
            return None
        matches.append(match)
    readings = [found for order in ("dmy", "mdy") if (found := _moments(matches, order))]
    if not readings:
        return None
    if readings[0] != readings[-1]:
        raise _AmbiguousError(
            "01/02/2024 is in January in some countries, and in February in others"
        )
    examples = {(type(it), getattr(it, "tzinfo", None)): it for it in readings[0]}
    kind = common_type(set(map(type_of, examples.values())))
    return None if kind == "string" else Typed(kind, [it.isoformat() for it in readings[0]])


def _month_as_number(cell: str) -> str:
    """`1 Feb 2024` and `February 1, 2024`, with the year first."""
    for pattern in _NAMED_MONTH:
        if (match := pattern.match(cell)) and (month := _MONTHS.get(match["month"].lower())):
            return f"{match['year']}-{month}-{match['day']}{cell[match.end() :]}"
    return cell


def _moments(matches: list[re.Match[str]], order: str) -> list[datetime.date]:
    """Empty unless all are dates. A year that comes first needs no `order`."""
    if order == "mdy" and all(len(it[1]) == 4 or it[2] == "." for it in matches):
        return []  # nobody puts the month first with dots
    try:
        return [_moment(match, order) for match in matches]
    except ValueError:
        return []


def _moment(match: re.Match[str], order: str) -> datetime.date:
    first, mark, second, third, hour, rest, half, zone = match.groups()
    if len(first) == 4:
        year, month, day = first, second, third
        if mark == "." and len(month + day) < 4:
            raise ValueError  # 2024.1.3 is a version
    else:
        year, (month, day) = third, (second, first) if order == "dmy" else (first, second)
    date = f"{year}-{month:0>2}-{day:0>2}"  # which is refused if the year is short
    if not hour:
        return datetime.date.fromisoformat(date + (zone or ""))
    hours = int(hour) % 12 + 12 * ("P" in half) if half else int(hour)
    return datetime.datetime.fromisoformat(
        f"{date}T{hours:02}:{rest}{(zone or '').replace('UTC', 'Z')}"
    )
