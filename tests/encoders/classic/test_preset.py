"""The preset through the whole pipeline."""

import io
import shutil

import numpy as np
import pytest

import mediakin
from mediakin.collection import Collection
from mediakin.collection.features import read_parts
from mediakin.encoders import catalogue
from mediakin.encoders.classic.image import CAPTION_LENGTH
from mediakin.medium import MEDIA
from tests.support.collections import PHRASES, mediakin_command, picture, topic_rows, write_manifest
from tests.support.media import moving_ball, noise, sound_bytes, tone, video_bytes


def run(source, out, **options):
    return mediakin.run(source, out=out, preset="classic", workers=1, **options)


def vectors(result, medium):
    return np.vstack([parts.vectors for parts in read_parts(Collection(result.store), medium)])


def texts_manifest(path, texts):
    return write_manifest(path, [{"id": text, "text": text} for text in texts])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Three topics in all four media, and a picture that cannot be decoded."""
    folder = tmp_path_factory.mktemp("site")
    rows = topic_rows(folder, per_topic=6)
    for number, row in enumerate(rows):
        topic = list(PHRASES).index(row["topic"])
        sound = [tone(200 + number), tone(900 + number), noise(number)][topic]
        (folder / f"{number}.wav").write_bytes(sound_bytes(sound))
        row["audio"] = [f"{number}.wav"]
        if number % 3 == 0:
            film = moving_ball(lambda t: (t, 0.5), 6, picture(row["topic"], number))
            (folder / f"{number}.mp4").write_bytes(video_bytes(film))
            row["video"] = [f"{number}.mp4"]
    (folder / "cut.png").write_bytes((folder / "000.png").read_bytes()[:60])
    rows[0]["images"].append("cut.png")
    return write_manifest(folder / "objects.jsonl", rows)


@pytest.fixture(scope="module")
def first_run(site, tmp_path_factory):
    """By the command, with no model, no hub, and an ONNX Runtime that cannot be imported."""
    folder = tmp_path_factory.mktemp("first")
    (folder / "onnxruntime.py").write_text("raise ImportError('not needed')", encoding="utf-8")
    env = {"MEDIAKIN_CACHE": str(folder / "cache"), "HF_HOME": str(folder / "hub")}
    env |= {"HF_HUB_OFFLINE": "1", "MEDIAKIN_MODELS": "", "PYTHONPATH": str(folder)}
    options = ["--preset", "classic", "-k", 3, "--workers", 1]
    done = mediakin_command("run", site, "--out", folder / "result", *options, env=env)
    assert done.returncode == 0, done.stderr
    return folder


def test_all_four_media_without_a_model(first_run):
    result = mediakin.load(first_run / "result")
    labels = result.memberships.argmax(axis=1).reshape(3, 6)
    assert sorted(labels.tolist()) == [[0] * 6, [1] * 6, [2] * 6]
    assert set(result.info.media) == set(MEDIA)
    assert [row.source[-7:] for row in result.skipped] == ["cut.png"]
    assert not (first_run / "cache" / "models").exists()


@pytest.mark.parametrize(
    ("medium", "file"), [("image", "000.png"), ("audio", "0.wav"), ("video", "0.mp4")]
)
def test_a_query_is_encoded_as_the_collection_was(first_run, site, medium, file):
    result = mediakin.load(first_run / "result")
    collection = Collection(result.store)
    encoder = catalogue.load(collection.survey.encoders[medium], collection)
    query = encoder.encode(io.BytesIO((site.parent / file).read_bytes()))
    assert query.vectors[0] == pytest.approx(vectors(result, medium)[0], abs=1e-5)


def test_another_k_and_seed_encode_nothing(first_run, site, tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIAKIN_CACHE", str(first_run / "cache"))
    result = run(site, tmp_path / "again", k=2, seed=1)
    assert (result.info.items_encoded, result.info.items_from_cache) == (0, 3 * 18 + 6)


def test_another_collection_has_its_own_vocabulary(first_run, tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIAKIN_CACHE", str(first_run / "cache"))
    source = texts_manifest(tmp_path / "two.jsonl", [topic_rows()[0]["text"], "An apple"])
    result = run(source, tmp_path / "result")
    # Apple, butter, garlic, sauce, simmer and tomato are all as rare as each other here.
    assert vectors(result, "text")[0, :7] == pytest.approx([0, *[5**-0.5] * 5, 0])


def test_additions_keep_what_was_fitted_and_fit_a_new_medium(site, tmp_path):
    out = tmp_path / "result"
    run(texts_manifest(tmp_path / "base.jsonl", ["red apple", "blue sea", "red sea"]), out)
    vocabulary = (out / "data/encoders/tfidf.npz").read_bytes()
    shutil.copy(site.parent / "000.png", tmp_path)
    more = write_manifest(tmp_path / "more.jsonl", [{"text": "red apple pie", "images": "000.png"}])
    result = mediakin.add(out, more, refit=True, workers=1)
    assert (out / "data/encoders/tfidf.npz").read_bytes() == vocabulary
    assert vectors(result, "text")[-1].tolist() == vectors(result, "text")[0].tolist()
    assert len(vectors(result, "image")) == 1


def test_one_picture_under_two_captions(tmp_path):
    (tmp_path / "pages").mkdir()
    picture("cooking", 0).save(tmp_path / "pages/photo.png")
    for name in ("Apples", "Tomatoes"):
        page = f'<title>{name}</title><p>All about {name}.</p><img src="photo.png" alt="{name}">'
        (tmp_path / f"pages/{name}.html").write_text(page, encoding="utf-8")
    features = vectors(run(tmp_path / "pages", tmp_path / "result"), "image")
    caption = catalogue.describe("classic-image").columns("caption")
    assert features[:, caption[:2]] == pytest.approx(CAPTION_LENGTH * np.eye(2))
    assert np.ptp(np.delete(features, caption, axis=1), axis=0).max() == 0


def test_without_the_extra_one_line_says_what_to_install(site, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['pywt'] = None", "utf-8")
    arguments = ["run", site, "--out", tmp_path / "result", "--preset", "classic"]
    done = mediakin_command(*arguments, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].endswith("pip install pywavelets")
    assert "separate" not in done.stderr
