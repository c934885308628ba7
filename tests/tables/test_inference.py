from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediakin.tables.inference import inferred


@pytest.mark.parametrize(
    ("cells", "kind", "texts"),
    [
        ("7|-3|0|NA", "int64", "7|-3|0|"),
        ("1499.0|-0.5|5|1e-05", "float64", "1499.0|-0.5|5|1e-05"),
        ("1.234|0.125", "float64", "1.234|0.125"),
        ("1.50|2.25|3", "float64", "1.50|2.25|3"),
        ("12,50|3,99|4", "float64", "12.50|3.99|4"),
        ("1,234.50|1,234|7", "float64", "1234.50|1234|7"),
        ("1.234,50|1.234|7,5", "float64", "1234.50|1234|7.5"),
        ("TRUE|false", "bool", "true|false"),
        ("2024-02-01|2024/2/3", "date", "2024-02-01|2024-02-03"),
        ("01/02/2024|13/02/2024", "date", "2024-02-01|2024-02-13"),
        ("01/02/2024|2/13/2024", "date", "2024-01-02|2024-02-13"),
        ("1 Feb 2024|March 25, 2024|09-DEC-2023", "date", "2024-02-01|2024-03-25|2023-12-09"),
        ("0.5|-inf|#DIV/0!", "float64", "0.5|-inf|"),
        ("01.02.2024", "date", "2024-02-01"),
        ("2/13/2024 1:05 PM", "timestamp[us]", "2024-02-13T13:05:00"),
        ("2024-02-01|2024-02-01 10:00", "timestamp[us]", "2024-02-01|2024-02-01T10:00:00"),
        ("2016-01-01 13:15:34 +0000", "timestamp[us,UTC]", "2016-01-01T13:15:34+00:00"),
        ("2016-01-01T13:15:34-05:30", "timestamp[us,-05:30]", "2016-01-01T13:15:34-05:30"),
    ],
)
def test_a_column_with_one_reading_gets_its_type(cells, kind, texts):
    assert inferred(cells.split("|")) == (kind, texts.split("|"), "")


@pytest.mark.parametrize(
    "cells",
    [
        "007|12",
        "+4930123456",
        "4111111111111111",
        "0.12345678901234567890",
        "2E5|3E7",
        "1e+999",
        "٣",
        "5|No rating available",
        "NA|N/A",
        "1.5|2,50",
        "01/02/24",
        "13/02/2024|02/13/2024",
        "2024-02-30",
        "2024.1.3",
        "2024-02-01 10:00|2024-02-01 10:00Z",
    ],
)
def test_what_a_type_would_change_stays_text(cells):
    assert inferred(cells.split("|")) == ("string", cells.split("|"), "")


@pytest.mark.parametrize("cells", ["1.234|12", "1,234", "01/02/2024", "3.9|3.10", "1,5|2,7"])
def test_two_readings_stay_text_and_are_reported(cells):
    found = inferred(cells.split("|"))
    assert found[:2] == ("string", cells.split("|"))
    assert found.doubt


def test_a_format_that_marks_its_numbers_is_believed():
    assert inferred(["1.234"], numbers=True).type == "float64"
    assert inferred(["12345"], numbers=False).type == "string"


@settings(max_examples=150)
@given(st.lists(st.from_regex(r"-?[0-9]{1,18}(\.[0-9]{1,18})?", fullmatch=True), max_size=3))
def test_no_number_is_rounded(cells):
    kind, texts, _ = inferred(cells)
    read = {"int64": int, "float64": float, "string": str}[kind]
    assert [Decimal(str(read(text))) for text in texts] == list(map(Decimal, cells))


def test_a_number_formats_own_minus_and_spaces_are_read():
    assert inferred(["7", "1\xa0200", "\N{MINUS SIGN}35"])[:2] == ("int64", ["7", "1200", "-35"])
    assert inferred(["1\u202f200", "2,5"])[:2] == ("float64", ["1200", "2.5"])
    assert inferred(["7", "123 456"]).type == "string"
