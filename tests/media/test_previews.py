import io

import av
import numpy as np
import pytest
from PIL import Image

from mediakin.errors import BadItemError
from mediakin.media.clips import cut_mp3, cut_mp4
from mediakin.media.previews import thumbnail
from mediakin.media.sound import read_stretches
from tests.support.media import (
    pitch,
    quadrants,
    scene,
    shows_quadrants,
    sound_bytes,
    tone,
    video_bytes,
)

LOW_THEN_HIGH = np.concatenate([tone(300, 10), tone(900, 10)])


def heard(clip):
    (stretch,) = read_stretches(io.BytesIO(clip))
    return round(stretch.end), round(pitch(stretch.samples), -1)


def container(clip):
    with av.open(io.BytesIO(clip)) as opened:
        return next(name for name in ("mp3", "mp4") if name in opened.format.name)


def seen(clip):
    with av.open(io.BytesIO(clip)) as opened:
        assert opened.streams.video[0].codec_context.name == "h264"
        return [frame.to_image() for frame in opened.decode(video=0)]


@pytest.mark.parametrize(
    ("size", "small"), [((640, 480), (224, 168)), ((40, 30), (40, 30)), ((1, 900), (1, 224))]
)
def test_a_thumbnail_is_a_small_jpeg(size, small):
    assert Image.open(io.BytesIO(thumbnail(quadrants(*size))), formats=["JPEG"]).size == small


@pytest.mark.parametrize(("start", "hertz"), [(0, 300), (11, 900), (500, 900)])
def test_a_sound_clip_plays_from_its_start_or_to_the_end(start, hertz):
    clip = cut_mp3(io.BytesIO(sound_bytes(LOW_THEN_HIGH)), start)
    assert (container(clip), heard(clip)) == ("mp3", (6, hertz))
    assert len(clip) < 40_000


def test_a_video_clip_is_upright_and_has_its_sound():
    pictures = [scene(size=(120, 160))] * 100 + [quadrants(160, 120).rotate(-90, expand=True)] * 100
    clip = cut_mp4(io.BytesIO(video_bytes(pictures, sound=LOW_THEN_HIGH, rotation=90)), 11)
    assert (container(clip), heard(clip)) == ("mp4", (4, 900))
    assert len(seen(clip)) == 40
    assert all(shows_quadrants(picture) for picture in seen(clip))


def test_a_busy_video_still_gives_a_small_clip():
    pictures = (scene(seed, (320, 180)) for seed in range(100))
    assert len(cut_mp4(io.BytesIO(video_bytes(pictures, fps=25)), 0)) < 120_000


def test_one_frame_of_an_odd_size_without_sound_gives_a_clip():
    data = video_bytes([quadrants(101, 77)], "webm", "libvpx")
    (picture,) = seen(cut_mp4(io.BytesIO(data), 3))
    assert shows_quadrants(picture)


def test_a_clip_of_a_medium_that_is_absent_is_refused():
    with pytest.raises(BadItemError, match="no sound"):
        cut_mp3(io.BytesIO(video_bytes()), 0)
    with pytest.raises(BadItemError, match="no video"):
        cut_mp4(io.BytesIO(sound_bytes()), 0)


def test_joined_recordings_whose_clock_restarts_give_a_clip():
    part = video_bytes([quadrants(160, 120)] * 5, "mpegts")
    assert all(shows_quadrants(picture) for picture in seen(cut_mp4(io.BytesIO(part * 3), 0)))
