import io
from contextlib import suppress

import av
import numpy as np
import pytest
from hypothesis import given, settings

from mediakin.errors import BadItemError, SilenceError
from mediakin.media.detect import detect
from mediakin.media.sound import MAX_STRETCHES, RATE, read_stretches
from tests.support.media import (
    CountingFile,
    damaged,
    noise,
    pitch,
    scene,
    sound_bytes,
    tone,
    video_bytes,
)

FORMATS = [
    ("wav", "pcm_s24le"),
    ("wav", "pcm_f32le"),
    ("w64", "pcm_s16le"),
    ("aiff", "pcm_s16be"),
    ("caf", "pcm_s16le"),
    ("au", "pcm_s16be"),
    ("flac", "flac"),
    ("wv", "wavpack"),
    ("mp3", "libmp3lame"),
    ("mp2", "mp2"),
    ("adts", "aac"),
    ("ac3", "ac3"),
    ("ipod", "aac"),
    ("ipod", "alac"),
    ("ogg", "libopus"),
    ("webm", "libopus"),
    ("asf", "wmav2"),
]
SAMPLES = [sound_bytes(tone(seconds=0.5, rate=48_000), *format, rate=48_000) for format in FORMATS]


def read(data):
    return read_stretches(io.BytesIO(data))


def rising(seconds, rate):
    """A tone whose pitch tells the time: 200 Hz, and one more for every second."""
    times = np.arange(seconds * rate) / rate
    return 0.5 * np.sin(2 * np.pi * (200 * times + times**2 / 2))


def assert_spread_over(stretches, seconds):
    assert [int(s.start / seconds * MAX_STRETCHES) for s in stretches] == [*range(MAX_STRETCHES)]
    for stretch in stretches:
        assert stretch.end - stretch.start == pytest.approx(10)
        assert pitch(stretch.samples[:RATE]) == pytest.approx(200 + stretch.start, abs=3)


@pytest.mark.parametrize("data", SAMPLES, ids=["-".join(format) for format in FORMATS])
def test_every_format_plays_its_sound(data):
    (stretch,) = read(data)
    assert stretch.end == pytest.approx(0.5, abs=0.06)
    assert pitch(stretch.samples) == pytest.approx(440, abs=3)


@pytest.mark.parametrize("rate", [8000, 44_100, 96_000])
def test_any_rate_keeps_its_pitch_and_length(rate):
    (stretch,) = read(sound_bytes(tone(rate=rate), rate=rate))
    assert (len(stretch.samples), pitch(stretch.samples)) == (RATE, 440)


@pytest.mark.parametrize("channel", [0, 1, 2, 4, 5])
def test_every_speaker_of_surround_sound_is_heard(channel):
    channels = np.zeros((6, RATE))
    channels[channel] = tone()
    (stretch,) = read(sound_bytes(channels, layout="5.1"))
    assert pitch(stretch.samples) == 440


def test_a_rate_that_changes_midway_is_followed():
    parts = [sound_bytes(tone(rate=rate), "adts", "aac", rate) for rate in (16_000, 44_100)]
    (stretch,) = read(b"".join(parts))
    assert stretch.end == pytest.approx(2.1, abs=0.1)
    assert pitch(stretch.samples[-RATE:]) == pytest.approx(440, abs=2)


@pytest.mark.parametrize(
    "samples",
    [np.zeros(RATE), np.full(RATE, 0.1), noise(level=3e-5)],
    ids=["zero", "offset", "dither"],
)
def test_silence_is_no_audio(samples):
    with pytest.raises(SilenceError):
        read(sound_bytes(samples))


def test_a_quiet_recording_is_not_silence():
    assert pitch(read(sound_bytes(tone(level=0.002)))[0].samples) == 440


def test_silent_stretches_are_left_out():
    samples = np.concatenate([tone(seconds=8), np.zeros(8 * RATE), tone(seconds=8)])
    assert [(s.start, s.end) for s in read(sound_bytes(samples))] == [(0, 8), (16, 24)]


@pytest.mark.parametrize(("format", "seconds"), [("wav", 1800), ("flac", 900), ("mp3", 900)])
def test_a_long_recording_is_sampled_by_seeking(format, seconds):
    data = sound_bytes(rising(seconds, 8000), format, rate=8000)
    file = CountingFile(data)
    assert_spread_over(read_stretches(file), seconds)
    assert file.bytes_read < len(data) / 2


@pytest.mark.parametrize(
    ("format", "options"), [("mp4", {}), ("matroska", {}), ("matroska", {"live": "1"})]
)
def test_a_long_videos_sound_is_sampled(format, options):
    pictures = [scene(size=(32, 32))] * 150
    data = video_bytes(pictures, format, fps=1, sound=rising(150, RATE), muxer_options=options)
    assert_spread_over(read(data), 150)


def test_what_is_no_sound_is_refused():
    with pytest.raises(BadItemError, match="no sound"):
        read(video_bytes())
    with pytest.raises(BadItemError, match="known format"):
        read(b"words")
    with pytest.raises(BadItemError, match="sampling rate"):
        read(sound_bytes(noise(), rate=1))


@settings(max_examples=120)
@given(damaged(SAMPLES))
def test_a_damaged_file_gives_sound_or_a_reason(data):
    with suppress(BadItemError):
        detect(io.BytesIO(data))
        assert all(np.isfinite(stretch.samples).all() for stretch in read(data))


@pytest.mark.parametrize("format", [("wav", "pcm_s16le"), ("flac", "flac"), ("ipod", "aac")])
@pytest.mark.parametrize("gain", [1.0, 0.85])
def test_channels_that_cancel_are_heard_as_if_they_agreed(format, gain):
    left = tone(seconds=1)
    [wrong], [right] = (
        read(sound_bytes(np.stack([left, sign * gain * left]), *format, layout="stereo"))
        for sign in (-1, 1)
    )
    assert wrong.samples.std() > left.std()
    assert np.abs(wrong.samples - right.samples[: len(wrong.samples)]).mean() < 0.02


@pytest.mark.parametrize(("layout", "channels"), [("stereo", 2), ("5.1", 6), ("7.1", 8)])
def test_channels_that_do_not_cancel_are_mixed_by_ffmpeg_alone(layout, channels):
    samples = np.random.default_rng(0).uniform(-0.2, 0.2, (channels, RATE))
    samples[1] -= samples[0]  # wide, but not inverted
    data = sound_bytes(samples, "flac", layout=layout)
    mixer = av.AudioResampler("flt", "mono", RATE)
    with av.open(io.BytesIO(data)) as container:
        mixed = [out for frame in [*container.decode(), None] for out in mixer.resample(frame)]
    assert np.array_equal(read(data)[0].samples, np.hstack([it.to_ndarray()[0] for it in mixed]))
