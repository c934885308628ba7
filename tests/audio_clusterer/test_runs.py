"""Speech through whole runs."""

import shutil

import numpy as np
import pytest

import mediakin
from mediakin_services.audio_clusterer.pieces import PIECE_SECONDS
from tests.support.collections import mediakin_command, read_rows
from tests.support.faults import crash_on_opening
from tests.support.media import RATE, knocks, sound_bytes, tone, video_bytes
from tests.support.speech import KEYWORDS, spoken, timeline

TOPICS = ("birds", "trains", "baking")


def transcripts(result):
    members = result.collection.objects(result.slots.tolist())
    return {it.id.split(".")[0]: item for it in members for item in it.items if item.is_transcript}


def groups(result):
    names = np.array([name.partition("-")[0] for name in result.ids])
    return {frozenset(names[result.labels == label]) for label in set(result.labels)}


@pytest.fixture(scope="module")
def talks(tmp_path_factory):
    """Each sentence over each of three hums, which is what their sound differs by."""
    folder = tmp_path_factory.mktemp("talks")
    for topic in TOPICS:
        for hertz in (100, 1500, 5000):
            samples = timeline(5.5, {0: spoken(topic)}) + tone(hertz, 5.5, level=0.1)
            (folder / f"{topic}-{hertz}.wav").write_bytes(sound_bytes(samples))
    return folder


def test_the_words_lead_and_later_recordings_follow_them(talks, tmp_path):
    result = mediakin.run(talks, tmp_path / "out", k=3, workers=1)
    assert groups(result) == {frozenset([topic]) for topic in TOPICS}
    assert (result.info.media["text"].weight, result.info.media["audio"].weight) == (1, 0)
    assert "the words lead" in result.info.media["audio"].note
    assert "Speech was transcribed in 9 of 9 recordings." in result.info.notes

    (tmp_path / "more").mkdir()
    (tmp_path / "more/trains-later.wav").write_bytes(sound_bytes(spoken("trains")))
    (tmp_path / "more/knocks-later.wav").write_bytes(sound_bytes(knocks(1)))
    result = mediakin.add(tmp_path / "out", tmp_path / "more", workers=1)
    labels = dict(zip((name.split(".")[0] for name in result.ids), result.labels, strict=True))
    assert len(labels) == 11
    assert labels["trains-later"] == labels["trains-100"]


def test_the_user_can_group_by_sound(talks, tmp_path):
    result = mediakin.run(talks, tmp_path / "a", k=3, weights={"audio": 1, "text": 0}, workers=1)
    assert (result.info.media["audio"].weight, len(transcripts(result))) == (1, 9)
    result = mediakin.run(talks, tmp_path / "b", k=3, transcribe=False, workers=1)
    assert list(result.info.media) == ["audio"]


def test_recordings_without_words_keep_their_sound_beside_those_with(talks, tmp_path):
    folder = shutil.copytree(talks, tmp_path / "mixed")
    for seed in range(3):
        (folder / f"knocks-{seed}.wav").write_bytes(sound_bytes(knocks(seed)))
    result = mediakin.run(folder, tmp_path / "out", k=4, workers=1)
    assert groups(result) == {frozenset([name]) for name in (*TOPICS, "knocks")}


def test_a_long_recording_is_cut_at_a_pause_into_units_that_lose_no_word(tmp_path):
    """The middle, where it would be cut, lies inside a sentence."""
    seconds = PIECE_SECONDS + 20
    starts = {10: "sailing", seconds / 2 - 1.2: "birds", seconds - 6: "trains"}
    samples = timeline(seconds, {second: spoken(topic) for second, topic in starts.items()})
    (tmp_path / "in").mkdir()
    (tmp_path / "in/long.flac").write_bytes(sound_bytes(samples, "flac"))
    seen = []
    result = mediakin.run(tmp_path / "in", tmp_path / "out", on_progress=seen.extend, workers=1)
    assert max(stage.total for stage in seen if stage.stage == "derive_text") == 2
    item = transcripts(result)["long"]
    for second, topic in starts.items():
        assert item.text.count(KEYWORDS[topic]) == 1
        _, start, end = max(it for it in item.times if it[0] <= item.text.index(KEYWORDS[topic]))
        assert second - 1 < start < end < second + 6
    again = mediakin.run(tmp_path / "in", tmp_path / "again", cache=False, workers=2)
    assert transcripts(again)["long"] == item


def test_subtitles_win_and_a_remark_does_not_outweigh_the_pictures(tmp_path):
    folder, sound = tmp_path / "in", spoken("birds")
    folder.mkdir()
    (folder / "plain.mp4").write_bytes(video_bytes(sound=sound))
    (folder / "inside.mkv").write_bytes(
        video_bytes(None, "matroska", sound=sound, subtitles=["Hi"])
    )
    (folder / "beside.mp4").write_bytes(video_bytes(sound=sound[: 4 * RATE]))
    (folder / "beside.en.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nGood morning\n")
    result = mediakin.run(folder, tmp_path / "out", workers=1)
    assert list(transcripts(result)) == ["plain"]
    assert "woodpecker" in transcripts(result)["plain"].text

    for path in folder.glob("*side*"):
        path.unlink()
    result = mediakin.run(folder, tmp_path / "alone", workers=1)
    assert result.info.media["text"].weight == 0
    assert "too little is said" in result.info.media["text"].note


def test_a_recording_that_crashes_transcription_is_reported_and_keeps_its_sound(tmp_path):
    (tmp_path / "in").mkdir()
    for topic in TOPICS[:2]:
        (tmp_path / f"in/{topic}.wav").write_bytes(sound_bytes(spoken(topic)))
    env = crash_on_opening("birds.wav", tmp_path / "fault", within="read_excerpt")
    out = tmp_path / "out"
    done = mediakin_command("run", tmp_path / "in", "--out", out, "--no-cache", env=env)
    assert done.returncode == 0, done.stderr
    (row,) = read_rows(out / "skipped.csv")
    assert row["source"].endswith("birds.wav")
    assert row["reason"] == "was not transcribed: crashed the process that read it"
    assert (len(mediakin.load(out).ids), list(transcripts(mediakin.load(out)))) == (2, ["trains"])
