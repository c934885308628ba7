import shutil

import pytest

import mediakin
from tests.support.collections import picture, topic_rows, write_manifest
from tests.support.media import noise, sound_bytes, tone, video_bytes

FILLER = "The committee met on Tuesday and agreed the minutes of its last meeting. " * 5
NEEDLE = "The sailors were shipwrecked on the rocks below the lighthouse."


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return tmp_path_factory.mktemp("search")


@pytest.fixture(scope="session")
def result(inputs):
    """Three topics in text and pictures; and a bare picture, a long text, a film and two sounds."""
    rows = topic_rows(inputs, per_topic=8)
    picture("astronomy", 99).save(inputs / "bare.png")
    frames = [picture("cooking", 50)] * 20 + [picture("football", 50)] * 20
    (inputs / "film.mp4").write_bytes(video_bytes(frames))
    (inputs / "tone.wav").write_bytes(sound_bytes(tone(440)))
    (inputs / "hiss.wav").write_bytes(sound_bytes(noise()))
    rows += [
        {"id": "bare", "images": ["bare.png"]},
        {"id": "long", "text": f"{FILLER}{NEEDLE}"},
        {"id": "film", "video": ["film.mp4"]},
        {"id": "tone", "audio": ["tone.wav"]},
        {"id": "hiss", "audio": ["hiss.wav"]},
    ]
    return mediakin.run(write_manifest(inputs / "items.jsonl", rows), inputs / "out", k=3)


@pytest.fixture
def copy(result, tmp_path):
    """One that a test may change."""
    return mediakin.load(shutil.copytree(result.store.folder, tmp_path / "copy"))
