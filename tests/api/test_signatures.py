import inspect
from dataclasses import asdict

import pytest
from msgspec import UNSET

import mediakin
from mediakin.options import (
    COLUMN_OPTIONS,
    MODEL_OPTIONS,
    READING_OPTIONS,
    SHOWING_OPTIONS,
    Options,
)


@pytest.mark.parametrize(
    ("function", "inherited"),
    [
        (mediakin.run, ()),
        (mediakin.add, MODEL_OPTIONS + COLUMN_OPTIONS + READING_OPTIONS + SHOWING_OPTIONS),
    ],
)
def test_every_option_is_a_keyword_with_its_default(function, inherited):
    parameters = inspect.signature(function).parameters
    expected = asdict(Options()) | dict.fromkeys(inherited, UNSET)
    assert {name: parameters[name].default for name in expected} == expected
    assert inspect.Parameter.VAR_KEYWORD not in {each.kind for each in parameters.values()}
