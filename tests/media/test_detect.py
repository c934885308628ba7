import io
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediakin.errors import BadItemError
from mediakin.media import subtitles
from mediakin.media.detect import Contents, detect
from tests.support.media import (
    CountingFile,
    image_bytes,
    quadrants,
    scene,
    sound_bytes,
    tone,
    video_bytes,
)


def media_of(data):
    return detect(io.BytesIO(data)).media


def test_each_kind_of_file_names_its_encoders():
    assert media_of(image_bytes()) == ("image",)
    assert media_of(b'<svg xmlns="http://www.w3.org/2000/svg"/>') == ("image",)
    assert media_of(sound_bytes()) == ("audio",)
    assert media_of(video_bytes()) == ("video",)
    assert media_of(video_bytes(sound=tone())) == ("video", "audio")


@pytest.mark.parametrize(("format", "codec"), [("mp3", None), ("flac", None), ("mp4", "aac")])
def test_cover_art_is_an_image_and_not_a_video(format, codec):
    assert media_of(sound_bytes(format=format, codec=codec, cover=quadrants())) == (
        "audio",
        "image",
    )


def test_the_name_of_a_file_does_not_count(tmp_path):
    (tmp_path / "song.jpg").write_bytes(sound_bytes(format="mp3"))
    with (tmp_path / "song.jpg").open("rb") as file:
        assert detect(file).media == ("audio",)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"%PDF-1.7\n",
        b"PK\x03\x04" + bytes(100),
        b"<!DOCTYPE html><html><svg></svg></html>",
        b"\x1b[31mA terminal's log\x1b[0m\n" * 50,
        b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nclip.ts\n#EXT-X-ENDLIST\n",
        b"ffconcat version 1.0\nfile clip.mp4\n",
        b"BMW sales rose by a tenth last year.",
        b"ID3 tags name the artist.",
        b"The free press",
        b"GATTACAG" * 47 + b"G" * 999,
        "Saved by Notepad".encode("utf-16"),
        ("G" * 999).encode("utf-16-le"),
    ],
    ids=lambda data: ascii(data[:12]),
)
def test_other_files_and_playlists_hold_no_media(data):
    assert detect(io.BytesIO(data)) == Contents()


@settings(max_examples=200)
@given(st.text(st.characters(categories=["L", "P", "Zs"])), st.sampled_from(["utf-8", "utf-16"]))
def test_text_is_never_media(text, encoding):
    assert media_of(text.encode(encoding)) == ()


def test_a_download_that_was_cut_short_is_reported():
    with pytest.raises(BadItemError, match="damaged"):
        media_of(video_bytes()[:500])


def test_pictures_do_not_load_ffmpeg():
    script = (
        "import io, sys; from mediakin.media import detect, images, previews;"
        "file = io.BytesIO(sys.stdin.buffer.read()); detect.detect(file);"
        "previews.thumbnail(images.read_image(file, 99)); sys.exit('av' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], input=image_bytes()).returncode == 0


def test_subtitles_are_read_without_markup_or_repeats():
    lines = ["<i>¿Qué tal?</i>", "你好\nagain", "你好\nagain"]
    contents = detect(io.BytesIO(video_bytes(format="matroska", subtitles=lines)))
    assert [cue.text for cue in contents.subtitles] == ["¿Qué tal?", "你好 again"]


def test_a_large_files_subtitles_are_sampled_from_its_whole_length(monkeypatch):
    monkeypatch.setattr(subtitles, "WHOLE_BYTES", 0)
    pictures = [scene(seed, (64, 48)) for seed in range(30)] * 100
    lines = [str(second) for second in range(3000)]
    data = video_bytes(pictures, "matroska", fps=1, subtitles=lines, key_frame_every=2)
    file = CountingFile(data)
    seconds = [int(cue.text) for cue in detect(file).subtitles]
    assert {second // 250 for second in seconds} == set(range(12))
    assert file.bytes_read < len(data) / 2
