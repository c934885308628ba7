import operator
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.errors import MediakinError
from mediakin.tables.column import coded, column_named, make_column
from mediakin.tables.conditions import parse_condition, spelt

CELLS = {
    "price": ("float32", ["0.1", "20", "", "-3.5"]),
    "brand": ("string", ["Acme", "ACME", "Dolce & Gabbana, Inc.", ""]),
    "made in": ("string", ["Côte d'Ivoire", "Trinidad and Tobago", "", "Peru"]),
    "shade": ("string", ["Black or White", "Black", "'tis", '12"']),
    "a<b": ("bool", ["true", "false", "", "true"]),
    "tags": ("list", ["red\nsale", "sale", "", "dark red"]),
    "day": ("date", ["2024-02-29", "2024-03-01", "", "2023-12-31"]),
    "sent": (
        "timestamp[us,Europe/Paris]",
        ["2024-07-01T00:30:00+02:00", "2024-06-30T23:30:10+02:00", "", "2024-01-01T00:00:00+01:00"],
    ),
}
COLUMNS = {name: make_column(name, kind, *coded(cells)) for name, (kind, cells) in CELLS.items()}
COLUMNS["size"] = make_column(
    "size", "category", *coded(["S", "L", "", "M"]), categories="SML", ordered=True
)


def rows(text, columns=COLUMNS):
    return np.flatnonzero(parse_condition(text, partial(column_named, columns)).passing()).tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price<20", [0, 3]),
        (" PRICE >= 2e1 ", [1]),
        ("price == 0.1", [0]),
        ("price=-3.5", [3]),
        ("price != 20", [0, 2, 3]),
        ("price in (20, -3.5)", [1, 3]),
        ("price is missing", [2]),
        ("price IS NOT MISSING", [0, 1, 3]),
        ("brand = Acme", [0]),
        ("brand = acme", [0, 1]),
        ("brand = Nobody", []),
        ("brand = 'Acme or Vega'", []),
        ("shade = black or white", [0]),
        ("shade in 'tis, 12\"", [2, 3]),
        ("brand = Dolce & Gabbana, Inc.", [2]),
        ("brand in ['ACME', \"Dolce & Gabbana, Inc.\"]", [1, 2]),
        ("brand not in Acme,ACME", [2, 3]),
        ("brand in 'Salt and pepper in jars', 'A or B = C', Acme", [0]),
        ("brand contains gabb", [2]),
        ("brand not contains .*", [0, 1, 2, 3]),
        ("brand = __import__('os').getcwd()", []),
        ("made in = Trinidad and Tobago", [1]),
        ("made in in Peru, Co\u0302te d'Ivoire", [0, 3]),
        ("made_in = 'Côte d''Ivoire'", [0]),
        ("a<b = yes", [0, 3]),
        ("`a<b` = 0", [1]),
        ("tags = red", [0]),
        ("tags contains red", [0, 3]),
        ("size <= M", [0, 3]),
        ("day = 2024", [0, 1]),
        ("day <= 2024-02", [0, 3]),
        ("day > 2024-02", [1]),
        ("day in 2023, 2024-03-01", [1, 3]),
        ("sent = 2024-07", [0]),
        ("sent = 2024-06-30 23:30", [1]),
        ("sent >= 2024-06-30T22:00Z", [0]),
        ("sent < 2024", []),
        ("sent > 0000", [0, 1, 3]),
    ],
)
def test_a_condition_passes_the_objects_that_it_describes(text, expected):
    assert rows(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "COLUMN OP VALUE"),
        ("price", "COLUMN OP VALUE"),
        ("price <", "COLUMN OP VALUE"),
        ("price => 3", "COLUMN OP VALUE"),
        ("brand = ''", "is missing"),
        ("cost < 3", "no column 'cost', only price, brand"),
        ("price < 1,000", "holds numbers"),
        ("price < nan", "holds numbers"),
        ("brand = Acme and price < 3", "several conditions"),
        ("brand != Acme and price in 1, 2", "several conditions"),
        ("brand in (Acme, Vega) or price not in (1, 2)", "several conditions"),
        ("brand in 'Acme' and made in = 'Peru'", "several conditions"),
        ("brand = Acme OR 1=1", "several conditions"),
        ("brand = Acme or Vega", "several values.*brand in Acme, Vega"),
        ("brand != 'Acme' OR 'Vega'", "several values.*brand in Acme, Vega"),
        ("brand = Vega,acme", "several values"),
        ("brand in Vega|Acme", "several values"),
        ("tags contains red and sale", "several values"),
        ('brand = "Acme', "quote is not closed"),
        ("brand in Vega, Acme'", "quote is not closed"),
        ("brand = \u201cAcme\u201d", "straight quote"),
        ("brand > 4", "such as 'ACME'"),
        ("size > XL", "only S, M, L"),
        ("a<b = maybe", "true or false"),
        ("day > 01/02/2024", "holds dates"),
        ("day > 2024-13", "holds dates"),
        ("day > 2024-01-01T00:00Z", "no zone"),
        pytest.param("brand = " + "a" * 100_000, "100,000 characters", id="long"),
    ],
)
def test_a_condition_that_could_mislead_is_refused(text, message):
    with pytest.raises(MediakinError, match=message):
        rows(text)


@given(
    st.lists(st.floats(allow_nan=False), min_size=1),
    st.floats(allow_nan=False),
    st.sampled_from(
        [("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge"), ("=", "eq"), ("!=", "ne")]
    ),
)
def test_numbers_compare_as_in_python(numbers, limit, names):
    column = make_column("x", "float64", *coded(f"{it:.17e}" for it in numbers))
    expected = [row for row, it in enumerate(numbers) if getattr(operator, names[1])(it, limit)]
    assert rows(f"x {names[0]} {limit!r}", {"x": column}) == expected


AWKWARD = st.lists(
    st.sampled_from([*"\"'`,()=<> \na", " in ", " in", " and ", "2024", "is missing"]), min_size=1
).map("".join)


@given(AWKWARD, AWKWARD)
def test_any_name_and_value_can_be_spelt(name, value):
    columns = {name: make_column(name, "string", *coded(["other", value]))}
    assert rows(f"{spelt(name)} = {spelt(value)}", columns) == [1]


@given(st.sampled_from(list(COLUMNS)), AWKWARD)
def test_any_text_gives_rows_or_a_message(name, rest):
    with suppress(MediakinError):
        assert set(rows(name + rest)) <= {0, 1, 2, 3}
