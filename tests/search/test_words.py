"""Search by exact words, through whole runs."""

import json
import shutil

import pytest

import mediakin
from mediakin.search.tokens import tokens
from mediakin.search.word_index import word_store
from mediakin_services.indexer import words
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.documents import text_pdf
from tests.support.ingest import write_files
from tests.support.media import sound_bytes, tone

MINUTES = "The committee met on Tuesday and agreed the minutes of its last meeting."
BOOK = " ".join(f"{MINUTES} Item {n} was closed." for n in range(3000))
PLANTED = "Nobody had seen the heron since March."
SUBTITLES = (
    "1\n00:00:01,000 --> 00:00:02,000\nGood evening.\n\n"
    "2\n00:01:05,000 --> 00:01:07,500\nThe ferry to Oban is cancelled.\n"
)
ROWS = [
    {"id": "kettle", "text": "A steel kettle.", "model": "AB-1234/X"},
    {"id": "lid", "text": "A spare lid, which fits the AB-1234/X."},
    {"id": "toaster", "text": "A steel toaster.", "model": "AB-1234/Y"},
    {"id": "french", "text": "Une crème brûlée à Łódź."},
    {"id": "chinese", "text": "我们明天去北京大学参观图书馆。"},
    {"id": "syntax", "text": "Cats AND dogs NEAR(rats) OR mice*"},
    {"id": "cell", "text": f"{BOOK} The cell ends with an armadillo."},
]


def ids(hits):
    return [hit.id for hit in hits]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confidential")
    pages = [f"{MINUTES}\nThis is sheet {n}." for n in range(1, 201)]
    pages[136] += f"\n{PLANTED}"
    files = {
        "report.pdf": text_pdf(pages),
        "Old Book.txt": f"{BOOK[:150_000]} A wombat slept through it. {BOOK[150_000:]}",
        "news.wav": sound_bytes(tone(440)),
        "news.srt": SUBTITLES,
        "hum.wav": sound_bytes(tone(110)),
        "hum.txt": "A note about the ferry to Oban, which nobody says.",
    }
    manifest = write_manifest(folder / "rows.jsonl", [*topic_rows(per_topic=4), *ROWS])
    sources = [write_files(folder / "files", files), manifest]
    return mediakin.run(sources, folder / "out", k=3, preset="fast", workers=1)


@pytest.fixture
def copy(library, tmp_path):
    return mediakin.load(shutil.copytree(library.store.folder, tmp_path / "copy"))


def test_a_sentence_finds_its_page(library):
    hit = library.search(PLANTED)[0]
    assert (hit.id, hit.page, hit.matched, hit.weak) == ("report", 137, PLANTED, False)
    assert PLANTED in hit.excerpt
    assert library.search("nobdy had seen the herons since march")[0].page == 137


def test_a_passage_that_is_near_in_meaning_has_its_page_too(library):
    hit = next(it for it in library.search("paperwork of a council") if it.id == "report")
    assert not hit.matched
    assert hit.page >= 1


@pytest.mark.parametrize(("word", "name"), [("wombat", "Old Book"), ("armadillo", "cell")])
def test_a_long_text_is_searched_whole_but_stored_in_excerpts(library, word, name):
    hit = library.search(word)[0]
    (member,) = library.collection.objects([library.slots[library.ids.index(name)]])
    assert hit.id == name
    assert word in hit.excerpt
    assert word not in member.text
    whole = json.loads(library.collection.whole_texts.read(member.items[0].whole))["text"]
    assert whole[slice(*hit.span)] == hit.excerpt


@pytest.mark.parametrize("query", ["AB-1234/X", "ab1234x", "ab 1234 x"])
def test_a_code_finds_its_listing_and_then_its_mentions(library, query):
    first, second = library.search(query, n=2)
    assert (first.id, first.matched_in, first.matched) == ("kettle", "model", "AB-1234/X")
    assert (second.id, second.matched_in) == ("lid", "")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("CREME BRULEE", "french"),
        ("lodz", "french"),
        ("北京大学", "chinese"),
        ("图书馆 北京", "chinese"),
        ("what does the AB-1234/Y cost", "toaster"),
        ("old book.txt", "Old Book"),
        ("007", "007"),
        ("NEAR(rats) OR mice*", "syntax"),
    ],
)
def test_words_ids_and_file_names_are_found(library, query, found):
    hit = library.search(query)[0]
    assert hit.id == found
    assert hit.matched


def test_the_path_above_a_source_is_not_searched(library):
    assert not any(hit.matched for hit in library.search("confidential0"))


@pytest.mark.parametrize("query", ['"', '" "', "*", "tokens:x", '"a" "b', "^-(", "¦", "\ud800 a"])
def test_a_query_is_never_syntax(library, query):
    assert len(library.search(query)) == 10


def test_only_objects_with_a_quoted_phrase_are_good(library):
    assert [it.id for it in library.search('"steel toaster"') if not it.weak] == ["toaster"]
    assert [it.id for it in library.search('"heron" "sheet 3"') if not it.weak] == ["report"]
    assert all(hit.weak for hit in library.search('"toaster steel"'))


def test_spoken_words_find_their_recording_and_time(library):
    hit = library.search("ferry to Oban", only="audio")[0]
    assert (hit.id, hit.medium, hit.span, hit.seconds) == ("news", "audio", (65, 67.5), (65, 67.5))
    assert "ferry" in hit.excerpt
    assert not any(it.matched for it in library.search("nobody says", only="audio"))
    assert library.search("no boats are sailing tonight", only="audio")[0].id == "news"


def test_the_command_shows_pages_and_says_when_nothing_matches(library):
    found = mediakin_command("search", library.store.folder, "--text", PLANTED, "-n", 1)
    assert f"report  text on page 137: {PLANTED}" in found.stdout
    assert not found.stderr
    lost = mediakin_command("search", library.store.folder, "--text", "quantum chromodynamics")
    assert "Nothing matches well" in lost.stderr
    assert all(line.endswith("(weak)") for line in lost.stdout.splitlines())


def test_an_addition_keeps_the_segments_and_nothing_of_what_it_replaces(copy, tmp_path):
    folder, before = copy.store.folder, word_store(copy.collection).versions()
    more = write_manifest(tmp_path / "more.jsonl", [{"id": "new", "text": "A quokka."}])
    grown = mediakin.add(folder, more, workers=1)
    assert before.items() < word_store(grown.collection).versions().items()
    assert grown.search("quokka")[0].matched == "quokka."

    more = write_manifest(more, [{"id": "cell", "text": "A short one."}])
    grown = mediakin.add(folder, more, workers=1)
    assert not any(hit.matched for hit in grown.search("armadillo"))
    files = [it for it in folder.rglob("*") if it.is_file() and "undo" not in it.parts]
    assert not [it for it in files if b"madillo" in it.read_bytes()]
    assert grown.search("wombat")[0].id == "Old Book"
    assert grown.undo().search("armadillo")[0].id == "cell"


def test_hits_do_not_depend_on_the_segments_and_small_ones_merge(copy, monkeypatch):
    def hits():
        return [mediakin.load(copy.store.folder).search(it) for it in (PLANTED, "steel", "007")]

    expected, store = hits(), word_store(copy.collection)
    store.clear()
    for count in range(1, len(copy.slots) + 1):
        words.write_words(copy.collection, copy.slots[:count])
        assert len(store.keys()) <= words.MOST_SEGMENTS_ADDED + 1
    assert hits() == expected
    store.clear()
    monkeypatch.setattr(words, "SEGMENT_CHARACTERS", 200)
    words.write_words(copy.collection, copy.slots)
    assert len(store.keys()) > 4
    assert hits() == expected


def test_a_damaged_index_is_named_and_the_way_out_works(copy):
    store = word_store(copy.collection)
    store.write(store.keys()[0], b"not a database" * 100)
    with pytest.raises(mediakin.MediakinError, match="index of words cannot be read"):
        copy.search("kettle")
    store.clear()
    assert mediakin.add(copy.store.folder, refit=True, workers=1).search("wombat")[0].matched


def test_vowel_signs_stay_in_their_words():
    assert tokens("दिल, दाल और कीमा 12 தமிழ்") == ["दिल", "दाल", "और", "कीमा", "12", "தமிழ்"]
