import json
import subprocess
import sys
from itertools import product

import pytest

import mediakin
from mediakin import MediakinError
from tests.support.collections import mediakin_command, picture, topic_rows, write_manifest
from tests.support.drawings import SUBJECTS, drawing
from tests.support.media import sound_bytes, tone

COOKING, FOOTBALL, ASTRONOMY = ({f"{n:03}" for n in range(s, s + 8)} for s in (0, 8, 16))


def ids(hits):
    return [hit.id for hit in hits]


def test_an_exact_text_comes_first_and_its_topic_next(result):
    hits = result.search("The striker scored after a penalty kick.", n=8)
    assert hits[0].id == "009"
    assert set(ids(hits)) == FOOTBALL
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_hit_names_the_passage(result):
    (hit,) = result.search("sailors saved from a shipwreck", n=1)
    (member,) = result.collection.objects([result.slots[result.ids.index("long")]])
    assert (hit.id, hit.medium, hit.position) == ("long", "text", 0)
    assert hit.span[0] > 0
    assert "lighthouse" in hit.excerpt
    assert hit.excerpt == member.text[slice(*hit.span)]


def test_words_find_a_picture_that_has_none(result):
    hits = result.search("galaxies and planets", only="image", n=9)
    assert set(ids(hits)) == ASTRONOMY | {"bare"}
    assert {(hit.medium, hit.span) for hit in hits} == {("image", None)}


def test_a_picture_finds_texts_and_the_shot_that_shows_it(result, tmp_path):
    picture("football", 77).save(file := tmp_path / "query.png")
    assert set(ids(result.search(files=file, only="text", n=8))) == FOOTBALL
    (hit,) = result.search(files=file, only="video")
    assert hit.id == "film"
    assert 2 <= hit.span[0] < hit.span[1] <= 4


def test_a_sound_and_a_video_find_their_like(result, inputs, tmp_path):
    (file := tmp_path / "query.wav").write_bytes(sound_bytes(tone(450)))
    assert ids(result.search(files=file)) == ["tone", "hiss"]
    assert "film" in ids(result.search(files=inputs / "film.mp4", n=3))


def test_liked_objects_are_examples_and_not_hits(result):
    assert set(ids(result.search(like=["000", "001"], only="text", n=6))) == COOKING - {
        "000",
        "001",
    }


def test_a_second_example_settles_what_a_vague_one_means(result, inputs):
    for file, topic in (("bare.png", ASTRONOMY | {"bare"}), ("008.png", FOOTBALL)):
        assert set(ids(result.search("a star player", files=inputs / file, n=5))) <= topic


def test_every_object_that_can_answer_is_ranked_once(result):
    assert sorted(ids(result.search("anything", n=1000))) == sorted(
        set(result.ids) - {"tone", "hiss"}
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({}, "Give an example"),
        ({"text": " "}, "blank"),
        ({"text": "\u200b \x00"}, "blank"),
        ({"like": "nobody"}, "no object with the id 'nobody'"),
        ({"files": "nowhere.png"}, "nowhere.png is not a file"),
        ({"files": __file__}, "no picture, sound or video"),
        ({"text": "a", "only": "smell"}, "'smell' is no medium"),
        ({"text": "a", "level": "deep"}, "'deep' is no level"),
        ({"text": "a", "n": 0}, "at least 1"),
        ({"text": "a", "only": "audio"}, "tie text to audio. Search by audio"),
        ({"like": [str(n) for n in range(101)]}, "may have 100 examples"),
    ],
)
def test_a_query_that_cannot_be_answered_says_why(result, query, message):
    with pytest.raises(MediakinError, match=message):
        result.search(**query)


def test_a_damaged_file_is_named(result, inputs, tmp_path):
    (file := tmp_path / "cut.png").write_bytes((inputs / "bare.png").read_bytes()[:40])
    with pytest.raises(MediakinError, match=r"Cannot search by .*cut\.png"):
        result.search(files=file)


def test_words_find_bare_pictures_except_under_fast(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for number, subject in enumerate(SUBJECTS):
        drawing(subject).save(folder / f"{number}.png")
    plain = mediakin.run(folder, tmp_path / "plain", preset="fast", workers=1)
    with pytest.raises(MediakinError, match="the default preset"):
        plain.search("a house")
    assert [(hit.id, hit.matched_in) for hit in plain.search("1.png")] == [("1", "file name")]
    with pytest.raises(MediakinError, match="has no text, only image"):
        plain.search(like="0", only="text")
    seeing = mediakin.run(folder, tmp_path / "default", workers=1)
    hits = [seeing.search(subject)[0] for subject in SUBJECTS]
    assert [(hit.id, hit.weak) for hit in hits] == [("0", False), ("1", False), ("2", False)]
    assert all(hit.weak for hit in seeing.search("a giraffe"))


def test_a_picture_that_matches_comes_before_texts_that_do_not(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for number, subject in enumerate(SUBJECTS):
        drawing(subject).save(folder / f"{number}.png")
    texts = write_manifest(tmp_path / "texts.jsonl", topic_rows(per_topic=4))
    mixed = mediakin.run([folder, texts], tmp_path / "out", workers=1)
    assert [mixed.search(subject)[0].id for subject in SUBJECTS] == ["0", "1", "2"]


def test_a_few_captions_do_not_decide_what_the_other_pictures_show(tmp_path):
    rows = []
    for subject, seed in product(SUBJECTS, range(8)):
        drawing(subject, seed).save(tmp_path / (name := f"{len(rows)}.png"))
        rows.append({"id": f"{len(rows):03}", "images": [name]})
    rows[0]["text"], rows[1]["text"] = "Welcome home, chess player", "Invoice 2041"
    rows[8]["text"] = "A grin for the camera"
    manifest = write_manifest(tmp_path / "objects.jsonl", rows)
    result = mediakin.run(manifest, tmp_path / "out", workers=1)
    for start, subject in zip((0, 8, 16), SUBJECTS, strict=True):
        own = {row["id"] for row in rows[start : start + 8]}
        assert set(ids(result.search(subject, only="image", n=8))) == own
        assert set(ids(result.search(like=max(own), only="image", n=7))) == own - {max(own)}


def test_an_addition_extends_the_index_and_keeps_the_feedback(copy, tmp_path):
    copy.give_feedback("supper", saved="017")
    picture("football", 60).save(tmp_path / "new.png")
    rows = [{"id": "new", "images": ["new.png"]}, {"id": "000", "text": "A steam locomotive."}]
    space = copy.store.read("data/search/atlas.npz")
    folder = copy.store.folder
    copy.search(like="000")
    grown = mediakin.add(folder, write_manifest(tmp_path / "more.jsonl", rows), workers=1)

    assert grown.store.read("data/search/atlas.npz") == space
    assert "new" in ids(grown.search("a goal in the match", only="image", n=9))
    assert grown.search("railway engines")[0].excerpt == "A steam locomotive."
    assert "000" not in ids(grown.search("tomato sauce", only="image", n=100))
    assert grown.search("supper")[0].id == "017"
    # One that was opened before the addition sees it too.
    assert copy.search("railway engines", like="new") == grown.search("railway engines", like="new")


def test_classic_refuses_unknown_words_and_finds_a_medium_that_came_later(inputs, result, tmp_path):
    texts = ["Red apples and pears.", "Green apples.", "Fast cars.", "Old cars and lorries."]
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    out = tmp_path / "out"
    words = mediakin.run(
        write_manifest(tmp_path / "a.jsonl", rows), out, preset="classic", k=2, workers=1
    )
    assert words.search("a spaceship or a lorry")[0].id == "3"
    with pytest.raises(MediakinError, match="'the spaceship': none of its words"):
        words.search(["apples", "the spaceship"])

    rows = [{"id": "horn", "text": "Loud cars.", "audio": [str(inputs / "tone.wav")]}]
    grown = mediakin.add(out, write_manifest(tmp_path / "b.jsonl", rows), workers=1)
    assert ids(grown.search(files=inputs / "tone.wav", only="audio")) == ["horn"]


def test_the_command_prints_lines_or_json(copy):
    folder = copy.store.folder
    noted = mediakin_command("feedback", folder, "--like", "bare", "--saved", "hiss")
    assert (noted.returncode, noted.stdout) == (0, "Noted.\n")
    assert copy.store.exists("user/search/feedback.json")
    hits = json.loads(mediakin_command("search", folder, "--like", "003", "-n", 2, "--json").stdout)
    assert [(hit["id"], hit["score"]) for hit in hits] == [
        (hit.id, hit.score) for hit in copy.search(like="003", n=2)
    ]
    lines = mediakin_command("search", folder, "--like", "tone").stdout.splitlines()
    assert [line.split()[1:3] for line in lines] == [["hiss", "audio:"]]
    assert lines[0].endswith("hiss.wav at 0.0-1.0 s")


def test_the_command_names_a_picture_sound_or_video_by_its_objects_title(inputs, copy):
    media = {"image": "bare.png", "audio": "tone.wav", "video": "film.mp4"}
    row = {"id": "new", "title": "Our year", "text": "All that happened."}
    mediakin.add(
        copy.store.folder, write_manifest(inputs / "titled.jsonl", [row | media]), workers=1
    )

    def shown(medium, like):
        ran = mediakin_command("search", copy.store.folder, "--like", like, "--only", medium)
        return dict(line.split("  ")[1:3] for line in map(str.strip, ran.stdout.splitlines()))

    pictures = shown("image", "bare")
    assert pictures.pop("new") == "image: Our year"
    assert {line.endswith(f"{name}.png") for name, line in pictures.items()} == {True}
    assert shown("audio", "tone")["new"] == "audio: Our year at 0.0-1.0 s"
    assert shown("video", "film")["new"].startswith("video: Our year at ")


def test_a_query_loads_only_what_it_needs(result):
    code = "import mediakin, sys; mediakin.load(sys.argv[1]).search('bread'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, result.store.folder], text=True)
    assert "onnxruntime" in loaded.split()
    assert not {"faiss", "av", "sklearn", "numba"} & set(loaded.split())
