import io
import itertools
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.encoders import passages

PIECES = ["word ", "End. ", "\r\n", " " * 300, "汉字", "。", "é", "🙂", "x" * 150, "\u3000"]
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 60)), max_size=30).map(
    lambda runs: "".join(piece * count for piece, count in runs)
)


def read(text):
    return list(passages.read_passages(io.BytesIO(text.encode())))


@given(texts | st.text())
def test_passages_are_short_ordered_pieces_of_the_text_at_their_spans(text):
    found = read(text)
    assert bool(found) == bool(text.strip())
    assert len(found) <= 1 + passages.MOST_SAMPLES
    for passage in found:
        assert passage.text == text[passage.start : passage.end] == passage.text.strip() != ""
        assert len(passage.text.encode()) <= passages.OPENING_BYTES + passages.LOOK_AHEAD_BYTES
    assert all(first.end <= second.start for first, second in itertools.pairwise(found))


@given(st.binary(min_size=1, max_size=40), st.integers(1, 200))
def test_bytes_that_are_not_utf8_are_read_all_the_same(piece, count):
    assert list(passages.read_passages(io.BytesIO(b"\xff" + piece * count)))


def test_a_short_text_is_one_passage():
    assert read("  A title\n\nAnd a sentence. ") == [("A title\n\nAnd a sentence.", 2)]


@pytest.mark.parametrize(
    "sentence", ["The harbour froze early that year. ", "那年港口很早就结冰了。"]
)
def test_passages_are_whole_sentences(sentence):
    found = read(sentence * 200)
    assert len(found) > 3
    for passage in found:
        assert passage.text.replace(sentence.strip(), "").strip() == ""


def test_words_after_a_long_blank_are_found():
    assert read(" " * 3_000_000 + "here" + "\n" * 3_000_000) == [("here", 3_000_000)]


def test_a_long_text_is_sampled_from_end_to_end_in_little_memory():
    content = io.BytesIO("".join(f"Thé part {part}. " * 200_000 for part in range(10)).encode())
    tracemalloc.start()
    found = list(passages.read_passages(content))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert all(any(f"part {part}." in passage.text for passage in found) for part in range(10))
    assert peak < len(content.getbuffer()) / 4
