"""One typed column of a result."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal
from unicodedata import normalize

import msgspec
import numpy as np
from numpy.typing import NDArray

from mediakin.errors import MediakinError
from mediakin.tables.values import split_type

if TYPE_CHECKING:
    from arro3.core import Array

Kind = Literal["number", "date", "category", "text"]
Codes = NDArray[np.int32]

MISSING = -1
# Strings are categories if they are short, and either few or repeated.
FEW_CATEGORIES = 12
DISTINCT_SHARE = 0.8  # a shop's brands are mostly rare, but titles hardly ever repeat
CATEGORY_CHARACTERS = 60
_EXACT = 2**53  # the whole numbers that a float holds
_WHOLE = re.compile(r"-?\d+")


class Heading(msgspec.Struct, frozen=True):
    name: str
    kind: Kind
    type: str  # as `tables.values` names them
    is_fact: bool = False  # read from files, and not from a manifest
    ordered: bool = False  # whether the categories are ranks, the lowest first


class Column:
    """A value for each object, in the order of the result's `ids`. Arrays load when first used.

    | `kind`         | `values`                                        | Missing |
    |----------------|-------------------------------------------------|---------|
    | number         | float64; a duration in seconds                  | NaN     |
    | date           | datetime64[us]; in UTC if its type names a zone | NaT     |
    | category, text | int32 positions in `texts`                      | -1      |

    Of every kind, `texts[codes[row]]` spells the value exactly, where `present[row]`.
    """

    def __init__(self, heading: Heading, load: Callable[[str], Any]) -> None:
        self.heading = heading
        self.name, self.kind, self.type = heading.name, heading.kind, heading.type
        self._load = load

    def __repr__(self) -> str:
        return f"<Column {self.name!r}: {self.kind}, {self.type}>"

    @cached_property
    def values(self) -> NDArray[Any]:
        if self.kind in ("category", "text"):
            return self.codes
        return np.asarray(self._load("values"))

    @cached_property
    def codes(self) -> Codes:
        return np.asarray(self._load("codes"), np.int32)

    @cached_property
    def texts(self) -> list[str]:
        """Categories are in their stated order, or else sorted."""
        return list(self._load("texts"))

    @property
    def present(self) -> NDArray[np.bool_]:
        return self.codes > MISSING

    @cached_property
    def folded_texts(self) -> list[str]:
        return list(map(folded, self.texts))

    @cached_property
    def holders(self) -> dict[str, list[int]]:
        """For each value, or each entry of a list, the positions in `texts` that hold it."""
        return self._holders(self.texts)

    @cached_property
    def folded_holders(self) -> dict[str, list[int]]:
        return self._holders(self.folded_texts)

    def _holders(self, texts: list[str]) -> dict[str, list[int]]:
        holders: dict[str, list[int]] = {}
        for at, text in enumerate(texts):
            for entry in set(text.split("\n")) if self.type == "list" else (text,):
                holders.setdefault(entry, []).append(at)
        return holders

    def take(self, rows: NDArray[Any]) -> "Column":
        """With only these objects."""
        return Column(
            self.heading, lambda part: self.texts if part == "texts" else getattr(self, part)[rows]
        )

    def spread(self, distinct: Iterable[Any], missing: Any = None) -> list[Any]:
        """For each object, what stands in `distinct` where its value stands in `texts`."""
        return list(map([*distinct, missing].__getitem__, self.codes.tolist()))

    def distinct(self) -> "Array":
        """`texts` as an Arrow array of the column's type."""
        from mediakin.tables.arrow_types import typed_array

        return typed_array(self.texts, self.type)

    def plain_values(self) -> Sequence[Any]:
        """`texts` as the values of JSON, in which dates are text."""
        base = split_type(self.type)[0]
        if base == "json":
            return [msgspec.json.decode(text) for text in self.texts]
        if base.startswith(("float", "duration")):
            return list(map(float, self.texts))
        is_exact = base.startswith(("int", "uint", "bool", "decimal", "list"))
        return list(self.distinct().to_pylist()) if is_exact else self.texts

    def to_arrow(self) -> "Array":
        from arro3.core import Array, DataType

        rows = Array(self.spread(range(len(self.texts))), DataType.int32())
        array = self.distinct().take(rows)
        is_category = self.type == "category"
        return (
            array.cast(DataType.dictionary(DataType.int32(), array.type)) if is_category else array
        )


def folded(text: str) -> str:
    """The same whatever its case, and however its accents are encoded."""
    return normalize("NFKC", text).casefold()


def column_named(columns: Mapping[str, Column], name: str) -> Column:
    """Case, spaces and underscores count only where they tell two columns apart."""

    def key(text: str) -> str:
        return re.sub(r"[\s_]", "", folded(text))

    alike = [name] if name in columns else [it for it in columns if key(it) == key(name)]
    if len(alike) != 1:
        known = f"only {', '.join(columns)}" if columns else "nor any other"
        raise MediakinError(f"There is no column {name[:200]!r}, {known}.")
    return columns[alike[0]]


def coded(cells: Iterable[str]) -> tuple[Codes, list[str]]:
    """The distinct cells, and each cell's position among them. An empty one is missing."""
    positions = {"": MISSING}
    codes = np.fromiter((positions.setdefault(it, len(positions) - 1) for it in cells), np.int32)
    return codes, list(positions)[1:]


def make_column(
    name: str,
    type_name: str,
    codes: Codes,
    texts: Sequence[str],
    *,
    categories: Sequence[str] = (),
    ordered: bool = False,
    is_fact: bool = False,
) -> Column:
    """A column of strings, if the type would change any of the values."""
    type_name = type_name if holds(type_name, texts) else "string"
    kind = _kind(type_name, codes, texts)
    distinct = list(dict.fromkeys(filter(None, texts)))
    if kind == "category":
        distinct = list(dict.fromkeys([*filter(None, categories), *sorted(distinct)]))
    if distinct != texts:
        positions = {text: at for at, text in enumerate(distinct)}
        codes = np.array([*(positions.get(it, MISSING) for it in texts), MISSING], np.int32)[codes]

    def load(part: str) -> Any:
        if part == "values":
            return _values(distinct, type_name, kind)[codes]
        return codes if part == "codes" else distinct

    return Column(Heading(name, kind, type_name, is_fact, ordered), load)


def holds(type_name: str, texts: Sequence[str]) -> bool:
    from mediakin.tables.arrow_types import typed_array

    if type_name in ("string", "category", "list"):
        return True
    filled = list(filter(None, texts))
    if type_name.startswith("float") and any(map(_is_too_long, filled)):
        return False
    try:
        if type_name == "json":
            msgspec.json.decode(f"[{','.join(filled)}]", type=list[msgspec.Raw])
        return not typed_array(filled, type_name).null_count
    except Exception:  # arro3 raises bare ones, as for a zone that it does not know
        return False


def _is_too_long(text: str) -> bool:
    """A whole number that a float would round."""
    return len(text) > 15 and bool(_WHOLE.fullmatch(text)) and not abs(float(text)) < _EXACT


def _kind(type_name: str, codes: Codes, texts: Sequence[str]) -> Kind:
    base = split_type(type_name)[0]
    if base in ("date", "timestamp"):
        return "date"
    if base in ("category", "bool"):
        return "category"
    is_number = base.startswith(("int", "uint", "float", "decimal", "duration"))
    if is_number and not any(map(_is_too_long, texts)):
        return "number"
    repeat = len(texts) <= max(FEW_CATEGORIES, DISTINCT_SHARE * np.count_nonzero(codes > MISSING))
    are_short = sum(map(len, texts)) <= CATEGORY_CHARACTERS * len(texts)
    return "category" if repeat and are_short else "text"


def _values(texts: list[str], type_name: str, kind: Kind) -> NDArray[Any]:
    """One for each text, and then the missing one."""
    from mediakin.tables.arrow_types import moments, typed_array

    if kind == "number":
        return np.array([*map(float, texts), np.nan])
    return np.append(moments(typed_array(texts, type_name)).astype("M8[us]"), np.datetime64("NaT"))
