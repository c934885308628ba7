import io
from datetime import datetime

import pytest
from PIL import ExifTags

from mediakin.media.detect import detect
from mediakin.media.facts import recording_facts
from tests.support.camera import taken_exif
from tests.support.media import image_bytes, sound_bytes, tone


def facts(content):
    return {name: it for name, it in detect(io.BytesIO(content)).facts.items() if it}


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_a_photo_says_when_where_and_with_what(kind):
    assert facts(image_bytes(format=kind, exif=taken_exif().tobytes())) == {
        "date": datetime(2019, 7, 14, 18, 30, 5),
        "camera": "NIKON D750",
        "artist": "Ann Quill",
        "latitude": -33.856789,
        "longitude": 151.215256,
    }


def test_what_a_camera_did_not_know_is_no_fact():
    exif = taken_exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "0000:00:00 00:00:00"
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({2: (0.0, 0.0, 0.0), 4: (0.0, 0.0, 0.0)})
    assert set(facts(image_bytes(format="JPEG", exif=exif))) == {"camera", "artist"}


def test_broken_exif_data_leaves_a_picture():
    content = image_bytes(format="JPEG", exif=b"Exif\0\0II*\0\xff\xff\xff\x7f")
    assert detect(io.BytesIO(content)).media == ("image",)
    assert facts(content) == {}


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "opus"])
def test_a_recording_has_its_duration_and_its_artist(kind):
    found = facts(
        sound_bytes(tone(seconds=2, rate=48000), kind, rate=48000, tags={"artist": "Ann"})
    )
    assert found == {"duration": pytest.approx(2, abs=0.1), "artist": "Ann"}


def test_an_mp4_says_when_and_where():
    tags = {"creation_time": "2019-07-14T08:30:05Z", "location": "+48.8577+002.2950/"}
    found = facts(sound_bytes(format="mp4", tags=tags))
    assert (found["date"], found["latitude"]) == (datetime(2019, 7, 14, 8, 30, 5), 48.8577)


def test_a_phones_video_gives_its_own_clock_and_a_song_its_year():
    found = recording_facts(
        {
            "creation_time": "2019-07-14T08:30:05.000000Z",
            "com.apple.quicktime.creationdate": "2019-07-14T18:30:05+1000",
            "com.apple.quicktime.location.iso6709": "-33.8568+151.2153+012.000/",
            "com.apple.quicktime.make": "Apple",
            "com.apple.quicktime.model": "iPhone 8",
        },
        2,
    )
    assert (found["date"], found["camera"]) == (datetime(2019, 7, 14, 18, 30, 5), "Apple iPhone 8")
    assert (found["latitude"], found["longitude"]) == (-33.8568, 151.2153)
    song = recording_facts({"date": "1971", "creation_time": "2020-01-01", "artist": "Ann"}, 2)
    assert (song["date"], song["year"], song["artist"]) == (None, 1971, "Ann")


def test_a_name_in_utf8_is_read_as_such():
    exif = taken_exif()
    exif[ExifTags.Base.Artist] = "Zoë".encode()
    assert facts(image_bytes(format="JPEG", exif=exif))["artist"] == "Zoë"
