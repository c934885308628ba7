import io
import struct
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

from mediakin.errors import BadItemError
from mediakin.media import frames
from mediakin.media.detect import detect
from mediakin.media.shots import MAX_EXCERPTS, read_shots
from tests.support.media import (
    CountingFile,
    damaged,
    moving_ball,
    quadrants,
    scene,
    shows_quadrants,
    sound_bytes,
    video_bytes,
)

FORMATS = [
    ("mp4", "libx264"),
    ("mov", "mpeg4"),
    ("matroska", "libx264"),
    ("webm", "libvpx"),
    ("webm", "libvpx-vp9"),
    ("avi", "mpeg4"),
    ("mpegts", "libx264"),
    ("mpeg", "mpeg2video"),
    ("flv", "flv"),
    ("asf", "wmv2"),
]
SAMPLES = [video_bytes([quadrants(160, 120)] * 25, *format, fps=25) for format in FORMATS]


def read(data, side=60):
    return read_shots(io.BytesIO(data), side)


def clock(count, size=(64, 48)):
    """Pictures whose upper half grows from black to white, above a half that never changes."""
    picture = scene(size=size)
    for index in range(count):
        picture.paste((255 * index // count,) * 3, (0, 0, size[0], size[1] // 2))
        yield picture


def assert_spread_over(shots, seconds, count):
    assert [int(shot.start / seconds * count) for shot in shots] == [*range(count)]
    for shot in shots:
        shown = shot.key_frame.getpixel((20, 5))[1] / 255 * seconds
        assert shown == pytest.approx((shot.start + shot.end) / 2, abs=1 + seconds / 50)


@pytest.mark.parametrize("data", SAMPLES, ids=["-".join(format) for format in FORMATS])
def test_every_format_shows_its_frames(data):
    shots = read(data)
    assert shots[0].start == pytest.approx(0, abs=0.1)
    assert shots[-1].end == pytest.approx(1, abs=0.15)
    assert all(s.key_frame.size == (80, 60) and shows_quadrants(s.key_frame) for s in shots)


@pytest.mark.parametrize("anticlockwise", [90, 180, 270])
def test_a_rotated_video_is_upright(anticlockwise):
    stored = quadrants(160, 120).rotate(-anticlockwise, expand=True)
    for shot in read(video_bytes([stored] * 10, rotation=anticlockwise)):
        assert shot.key_frame.size == (80, 60)
        assert shows_quadrants(shot.key_frame)


def test_pixels_are_made_square():
    data = video_bytes([quadrants(120, 120)], pixel_aspect=Fraction(2))
    assert read(data)[0].key_frame.size == (120, 60)


@pytest.mark.parametrize(
    ("format", "codec", "pix_fmt"),
    [("webm", "libvpx", "yuva420p"), ("webm", "libvpx-vp9", "yuva420p"), ("mov", "qtrle", "argb")],
)
def test_transparency_lies_on_white(format, codec, pix_fmt):
    drawing = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    drawing.paste((0, 0, 0, 255), (32, 0, 64, 64))
    picture = read(video_bytes([drawing] * 5, format, codec, pix_fmt=pix_fmt))[0].key_frame
    assert min(picture.getpixel((5, 5))) > 245
    assert max(picture.getpixel((55, 5))) < 10


@pytest.mark.parametrize(
    "settings",
    [
        {"flags": "+ildct+ilme"},
        {"x264-params": "colormatrix=bt709:transfer=bt709:colorprim=bt709"},
        {"x264-params": "colormatrix=bt2020nc:transfer=arib-std-b67:colorprim=bt2020"},
    ],
    ids=["interlaced", "HD", "HDR"],
)
def test_large_broadcast_and_phone_video_is_shown(settings):
    pictures = [quadrants(640, 480)] * 15
    data = video_bytes(pictures, fps=30, pix_fmt="yuv420p10le", encoder_options=settings)
    assert shows_quadrants(read(data)[0].key_frame, tolerance=45)


@pytest.mark.parametrize(("format", "codec"), FORMATS[:4])
def test_one_frame_is_one_shot(format, codec):
    (shot,) = read(video_bytes([quadrants(160, 120)], format, codec))
    assert shows_quadrants(shot.key_frame)


def test_shots_end_at_cuts_and_not_at_fast_motion():
    def dash(seed, count):
        return moving_ball(lambda time: (3 * time % 1, 0.5), count, scene(seed), radius=25)

    shots = read(video_bytes([*dash(1, 24), *dash(2, 24)], fps=8))
    assert [(shot.start, shot.end) for shot in shots] == [(0, 2), (2, 3), (3, 4), (4, 6)]


def test_black_frames_count_only_when_there_is_nothing_else():
    black = [Image.new("RGB", (160, 120))] * 10
    assert all(
        shows_quadrants(s.key_frame) for s in read(video_bytes(black + [quadrants(160, 120)] * 20))
    )
    assert read(video_bytes(black))


@pytest.mark.parametrize(
    ("format", "codec", "options"),
    [
        ("mp4", "libx264", {}),
        ("mp4", "libx264", {"movflags": "frag_keyframe+empty_moov"}),
        ("mpegts", "libx264", {}),
        ("avi", "mpeg4", {}),
        ("webm", "libvpx", {}),
        ("webm", "libvpx", {"live": "1"}),
    ],
    ids=["mp4", "fragmented", "broadcast", "avi", "webm", "no duration"],
)
@pytest.mark.parametrize("key_frame_every", [4, 1000])
def test_a_long_video_is_sampled_across_its_length(format, codec, options, key_frame_every):
    data = video_bytes(
        clock(400), format, codec, fps=2, key_frame_every=key_frame_every, muxer_options=options
    )
    shots = read(data)
    assert len(shots) >= MAX_EXCERPTS
    assert_spread_over(shots[-MAX_EXCERPTS:], 200, MAX_EXCERPTS)


@pytest.mark.parametrize("format", ["mp4", "matroska"])
def test_two_hours_are_sampled_by_seeking(format):
    data = video_bytes(clock(7200), format, fps=1, key_frame_every=2)
    file = CountingFile(data)
    assert_spread_over(read_shots(file, 60), 7200, MAX_EXCERPTS)
    assert file.bytes_read < len(data) / 2


def test_decoding_towards_a_far_frame_is_bounded(monkeypatch):
    monkeypatch.setattr(frames, "_PIXELS_PER_EXCERPT", 10 * frames._CHEAPEST_FRAME)
    shots = read(video_bytes(clock(400), fps=2, key_frame_every=1000))
    assert 0.15 < max(shot.key_frame.getpixel((20, 5))[1] for shot in shots) / 255 < 0.4


def test_a_truncated_video_gives_the_part_that_it_has():
    data = video_bytes(clock(400), "matroska", fps=2)
    assert 60 < read(data[: len(data) // 2])[-1].start < 110


def test_cover_art_is_no_video():
    with pytest.raises(BadItemError, match="no video"):
        read(sound_bytes(format="mp3", cover=quadrants()))


@settings(max_examples=200)
@given(damaged(SAMPLES))
def test_a_damaged_file_gives_shots_or_a_reason(data):
    with suppress(BadItemError):
        detect(io.BytesIO(data))
        assert all(np.isfinite([shot.start, shot.end]).all() for shot in read(data))


def test_frames_past_the_limit_are_refused():
    data = video_bytes([quadrants(160, 120)], "avi", "ffv1")
    data = data.replace(struct.pack("<II", 160, 120), struct.pack("<II", 12_000, 12_000))
    with pytest.raises(BadItemError, match="limit of 40 megapixels"):
        read(data)


def test_the_last_shot_ends_with_the_video():
    assert read(video_bytes([scene()] * 40, fps=10))[-1].end == pytest.approx(4)
