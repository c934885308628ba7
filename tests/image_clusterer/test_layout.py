from hypothesis import given
from hypothesis import strategies as st

from mediakin_services.image_clusterer.layout import Line, rows_in_order


def line(text, left, right, row):
    return Line(text, left, right, 15 * row, 10)


@given(st.lists(st.integers(2, 6), min_size=2, max_size=4), st.randoms())
def test_prose_is_read_by_column_between_a_title_and_a_footer(lengths, rng):
    width = 200 * len(lengths)
    lines = [
        line("title", 0, width, -1),
        *(
            line(f"{column}.{row}", 200 * column, 200 * column + rng.randint(100, 190), row)
            for column, length in enumerate(lengths)
            for row in range(length)
        ),
        line("footer", 0, width, 7),
    ]
    assert rows_in_order(rng.sample(lines, len(lines))) == [it.text for it in lines]


def test_a_form_is_read_by_row():
    labels = [line("From:", 0, 30, 0), line("To:", 0, 20, 1)]
    names = [line("Ada Lovelace", 60, 200, 0.1), line("Charles Babbage", 60, 220, 0.9)]
    assert rows_in_order(names + labels) == ["From: Ada Lovelace", "To: Charles Babbage"]


@given(st.lists(st.tuples(*[st.integers(0, 300)] * 2, st.floats(0, 10)), max_size=30))
def test_every_line_is_read_once(places):
    lines = [line(str(n), left, left + width, row) for n, (left, width, row) in enumerate(places)]
    assert sorted(map(int, " ".join(rows_in_order(lines)).split())) == list(range(len(lines)))
