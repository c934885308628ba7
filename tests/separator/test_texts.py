import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.media.subtitles import Cue, said_once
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


ROLLING = """WEBVTT
Kind: captions
Language: en

00:00:00.160 --> 00:00:02.070 align:start position:0%
\x20
today<00:00:00.400><c> we</c><00:00:00.560><c> brew</c>

00:00:02.070 --> 00:00:02.080 align:start position:0%
today we brew
\x20

00:00:02.080 --> 00:00:04.150 align:start position:0%
today we brew
green<00:00:02.400><c> tea</c>

00:00:04.150 --> 00:00:04.160 align:start position:0%
green tea
\x20

00:00:04.160 --> 00:00:06.000 align:start position:0%
green tea
in<00:00:04.400><c> a</c><00:00:04.560><c> pot</c>

00:00:30.000 --> 00:00:32.000
in a pot
of clay
"""


def test_a_nul_does_not_end_subtitles(run, tmp_path):
    write_files(tmp_path, {"a.srt": SUBTITLES["srt"].replace("lait", "lait\0")})
    assert run(tmp_path).texts == {"a": "Café au lait\nTwo lines"}


def test_rolling_subtitles_give_each_line_once(run, tmp_path):
    texts = run(write_files(tmp_path, {"a.vtt": ROLLING})).texts
    assert texts == {"a": "today we brew\ngreen tea\nin a pot\nin a pot of clay"}


@given(st.lists(st.integers(1, 4), min_size=1, max_size=8), st.integers(1, 4), st.booleans())
def test_any_roll_gives_the_words_as_they_were_said(lengths, rows, word_by_word):
    lines = [[f"w{line}.{word}" for word in range(length)] for line, length in enumerate(lengths)]
    screens = [
        [*lines[max(0, at - rows + 1) : at], line[:count]]
        for at, line in enumerate(lines)
        for count in range(1 if word_by_word else len(line), len(line) + 1)
    ]
    cues = [Cue("\n".join(map(" ".join, it)), (at, at + 1)) for at, it in enumerate(screens)]
    assert [cue.text.split() for cue in said_once(cues)] == lines
