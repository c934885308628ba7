"""Columns as the browser is given them."""

import numpy as np
import pytest

from mediakin.explorer.columns import BINS, bin_edges, column_payload
from mediakin.tables.column import coded, make_column


def payload_of(type_name, cells, **options):
    payload = column_payload(make_column("it", type_name, *coded(cells)), **options)
    width = len(payload.values) // len(cells)
    return payload, np.frombuffer(payload.values, f"<f{width}")


@pytest.mark.parametrize("cells", [["1", "", "2.5"], ["0.1", "", "16777217"], ["1e300", "", "-3"]])
def test_no_number_is_rounded(cells):
    _, values = payload_of("float64", cells)
    np.testing.assert_array_equal(values.astype(float), [float(it or "nan") for it in cells])


def test_a_date_is_on_the_clock_of_its_zone():
    cells = ["2024-01-31T23:30:00+00:00", "", "2025-06-01T10:00:00+00:00"]
    payload, values = payload_of("timestamp[us,Asia/Tokyo]", cells)
    assert str(np.datetime64(int(values[0]), "ms")) == "2024-02-01T08:30:00.000"
    assert (payload.periods[0], payload.periods[-1]) == ("2024-02", "2025-06")


def test_values_of_other_objects_are_left_out():
    among = np.array([True, False, True])
    payload, values = payload_of("string", ["b", "secret", "a"], among=among)
    assert payload.texts == ["a", "b"]
    np.testing.assert_array_equal(values, [1, np.nan, 0])


@pytest.mark.parametrize("seed", range(40))
def test_bins_hold_every_value_and_none_holds_most(seed):
    rng = np.random.default_rng(seed)
    draw = (rng.normal, rng.uniform, lambda size: rng.lognormal(0, 2, size))[seed % 3]
    values = draw(size=500) * 10.0 ** rng.integers(-9, 12)
    values[0] = values.max() * 1000
    edges = bin_edges(np.append(values, [np.nan, np.inf]))
    assert edges[0] == values.min()
    assert 5 <= len(edges) <= BINS + 2
    assert np.bincount(np.searchsorted(edges, values, "right")).max() < len(values) / 2
