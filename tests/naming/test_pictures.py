import numpy as np
import pytest
from PIL import Image, ImageDraw

import mediakin
from mediakin.encoders.catalogue import DECLARATIONS, text_tower
from mediakin.encoders.phrases import SIGLIP_TEXT
from mediakin.naming import subjects
from mediakin.naming.drafts import Draft
from mediakin.naming.names import combined, distinct_names
from mediakin.naming.pictures import from_pictures
from mediakin.naming.texts import from_texts
from mediakin.result.describing import HOW_TO_GET_NAMES
from tests.support import media
from tests.support.collections import mediakin_command, picture


def bar_chart(seed):
    image = Image.new("RGB", (200, 160), "white")
    draw = ImageDraw.Draw(image)
    draw.line([20, 10, 20, 140, 190, 140], "black", 2)
    for bar in range(5):
        top = 20 + (37 * bar + 23 * seed) % 90
        draw.rectangle([32 + 31 * bar, top, 52 + 31 * bar, 139], "steelblue")
    return image


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for seed in range(3):
        bar_chart(seed).save(folder / f"a{seed}.png")
        picture("astronomy", seed).save(folder / f"b{seed}.png")
    return folder


def test_pictures_and_frames_without_text_are_named(folder, tmp_path):
    for still in folder.glob("b*"):
        still.with_suffix(".mp4").write_bytes(media.video_bytes([Image.open(still).copy()] * 5))
        still.unlink()

    result = mediakin.run(folder, tmp_path / "out", k=2, workers=1, read_scans=False)

    names = {row.id[0]: row.name.lower() for row in result.assignments}
    assert "charts" in names["a"] or "histograms" in names["a"]
    assert "night sky" in names["b"] or "stars" in names["b"]
    assert not result.info.notes


def test_the_fast_preset_numbers_pictures_and_says_how_to_get_names(folder, tmp_path):
    out = tmp_path / "out"
    options = ["--preset", "fast", "-k", 2, "--workers", 1]
    assert HOW_TO_GET_NAMES in mediakin_command("run", folder, "--out", out, *options).stdout
    assert HOW_TO_GET_NAMES in (out / "report.html").read_text(encoding="utf-8")
    result = mediakin.load(out)
    level = result.info.level
    assert [it.name for it in result.clusters] == [f"Pictures {level}.1", f"Pictures {level}.2"]


def test_the_shipped_vectors_are_those_of_the_list_and_the_model():
    assert {text_tower(name) for name in DECLARATIONS} == {None, SIGLIP_TEXT}
    listed = subjects.subjects()
    with np.load(subjects.VECTORS) as stored:
        assert stored["made_of"] == listed.fingerprint, "Run python -m mediakin.naming.subjects"
    assert len({name.casefold() for name in listed.names}) == len(subjects.vectors())
    rows = slice(None, None, 300)
    cosines = (subjects.vectors()[rows] * SIGLIP_TEXT.embed(listed.phrases[rows])).sum(axis=1)
    np.testing.assert_allclose(cosines, 1, atol=0.01)


def showing(*names):
    """A subject's own vector stands for a picture that shows just that."""
    return subjects.vectors()[[subjects.subjects().names.index(name) for name in names]]


def named(*clusters, texts=None, stop_words=()):
    written = from_texts(texts, "en", stop_words) if texts else [Draft()] * len(clusters)
    drafts = list(map(combined, written, from_pictures(clusters, written, stop_words)))
    return [naming.name for naming in distinct_names(drafts, ["Pictures"] * len(drafts), 0)]


def test_a_name_is_as_broad_as_its_cluster():
    assert named(
        showing("tulips", "tulips"),
        showing(*["violins"] * 3, *["tractors"] * 2),
        showing("lemons", "grapes", "bananas", "figs"),
        showing("zebras", "ants", "owls", "frogs", "crabs", "dogs"),
        showing(),
    ) == ["Tulips", "Violins, Tractors", "Fruit", "Animals", "Pictures 0.1"]


def test_pictures_say_what_the_texts_leave_out_but_nothing_twice():
    texts = [[f"{brand}, {ware}" for brand in ("Ax", "Bo", "Cy")] for ware in ("gift set", "mug")]
    clusters = [showing(subject, subject) for subject in ("perfumes", "mugs")]
    assert named(*clusters, texts=texts) == ["Perfumes, Gift set", "Mugs"]


def test_a_subject_that_every_cluster_shows_does_not_join_their_terms():
    texts = [[f"{topic}, {word}" for word in ("red", "old")] for topic in ("war", "love")]
    assert named(*[showing("film posters")] * 2, texts=texts) == ["War", "Love"]


def test_a_stop_word_rules_out_a_subject():
    clusters = showing("tulips"), showing("violins")
    assert named(*clusters, stop_words=("tulip",)) == ["Flowers", "Violins"]
