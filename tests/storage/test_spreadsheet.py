import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.storage.spreadsheet import guard, read_csv, unguard, write_csv

cells = st.text(st.sampled_from("'=+-@\t\r\n ,\"a1é")) | st.text()


@pytest.mark.parametrize("cell", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1"])
def test_formulas_get_a_quote(cell):
    assert guard(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["007", "-5", "-0.25", "a=b", "'tis"])
def test_harmless_cells_stay_as_typed(cell):
    assert guard(cell) == cell


@given(cells)
def test_unguard_undoes_guard(cell):
    assert unguard(guard(cell)) == cell


@given(st.lists(st.tuples(cells, cells)))
def test_a_written_table_reads_back(rows):
    file = io.BytesIO()
    write_csv(file, ["id", "=name"], rows)
    assert [(row["id"], row["=name"]) for row in read_csv(file.getvalue())] == rows
