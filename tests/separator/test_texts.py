import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.sources.texts import (
    EXCERPT_CHARACTERS,
    MOST_CHARACTERS,
    MOST_EXCERPTS,
    sampled,
    text_item,
)
from tests.support.ingest import write_files

LIMIT = (EXCERPT_CHARACTERS + 1) * MOST_EXCERPTS
SUBTITLES = {
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>Café</i> au lait\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nTwo\nlines\n",
    "vtt": "WEBVTT\n\nNOTE unseen\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Al>Café au lait"
    "\n\n00:03.000 --> 00:04.000\nTwo\nlines\n",
    "ass": "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}Café{\\i0} au lait\n"
    "Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,Two\\Nlines\n",
}


@given(st.integers(1, 300_000))
def test_a_sample_is_bounded_and_holds_whole_words_from_the_whole_text(count):
    words = [int(word) for word in sampled(" ".join(map("{:06}".format, range(count)))).split()]
    assert len(words) * 7 <= LIMIT
    assert words[0] == 0
    gaps = [after - before for before, after in zip(words, [*words[1:], count], strict=True)]
    assert min(gaps) >= 1
    assert max(gaps) <= (1 if count * 7 <= LIMIT - 100 else count / 25)


def test_a_long_file_and_a_long_cell_are_sampled(run, tmp_path):
    book = "".join(f"chapter{number} " * 20_000 for number in range(10))
    write_files(tmp_path, {"book.txt": book, "items.csv": f"id,text\ncell,{book}"})
    texts = run(tmp_path / "book.txt", tmp_path / "items.csv").texts
    assert texts["book"] == texts["cell"]
    assert len(texts["book"]) <= LIMIT
    assert len(set(texts["book"].split())) == 10


def test_a_text_too_long_for_search_is_kept_and_reported(run, tmp_path):
    result = run(write_files(tmp_path, {"huge.txt": "word " * (MOST_CHARACTERS // 5 + 1)}))
    assert "huge" in result.texts
    assert "too long for search" in result.reasons["huge.txt"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_texts_and_subtitles_read_the_same_however_they_were_saved(run, tmp_path, encoding):
    files = {f"{kind}.{kind}": text for kind, text in SUBTITLES.items()}
    files |= {"plain.txt": "Café au lait\nTwo lines\n", "misnamed.txt": SUBTITLES["srt"]}
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    assert list(run(write_files(tmp_path, saved)).texts.values()) == ["Café au lait\nTwo lines"] * 5


def test_texts_that_look_the_same_are_the_same_item():
    messy = "\x1b[32mCafe\u0301\xa0noir\x1b[0m \r\nto go\0\n"
    assert text_item(messy, "a") == text_item("Café noir\nto go", "a")
