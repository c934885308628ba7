import io
import struct

import numpy as np
import pytest
from PIL import Image

from mediakin.errors import BadItemError
from mediakin.media.images import read_image
from tests.support.camera import camera_jpeg
from tests.support.media import image_bytes, quadrants, scene, shows_quadrants

PHOTO = scene(size=(2048, 1536))
PREVIEW = PHOTO.resize((200, 150), Image.Resampling.BOX)
AN_EIGHTH = (256, 192)


def read(data, side=140):
    return read_image(io.BytesIO(data), side)


def difference(picture, original):
    expected = original.resize(picture.size, Image.Resampling.BOX)
    return np.abs(np.subtract(picture, expected, dtype=float)).mean()


def test_fifty_megapixels_are_decoded_small():
    picture = read(image_bytes(quadrants(8160, 6120), "JPEG"))
    assert picture.size == (204, 153)
    assert shows_quadrants(picture)


def test_a_bomb_is_refused():
    data = image_bytes(format="JPEG").replace(struct.pack(">HH", 240, 320), b"\xf0\0\xf0\0")
    with pytest.raises(BadItemError, match="limit of 260 megapixels"):
        read(data)


@pytest.mark.parametrize("place", ["exif", "mpf"])
def test_a_cameras_preview_is_used_and_turned_upright(place):
    picture = read(camera_jpeg(PHOTO, PREVIEW, place, orientation=6))
    assert picture.size == (150, 200)
    assert difference(picture, PHOTO.rotate(-90, expand=True)) < 8


@pytest.mark.parametrize(
    "preview",
    [
        PREVIEW.resize((160, 120)),
        PREVIEW.resize((200, 200)),
        PREVIEW.rotate(180),
        scene(1, (200, 150)),
    ],
    ids=["too small", "another shape", "before a turn", "another picture"],
)
def test_a_preview_that_is_not_the_picture_is_ignored(preview):
    picture = read(camera_jpeg(PHOTO, preview))
    assert picture.size == AN_EIGHTH
    assert difference(picture, PHOTO) < 4


def test_what_an_editor_blacked_out_does_not_return_with_the_old_preview():
    edited = Image.open(io.BytesIO(camera_jpeg(PHOTO, PREVIEW)))
    edited.paste("black", (0, 1024, 2048, 1536))
    picture = read(image_bytes(edited, "JPEG", exif=edited.info["exif"]))
    assert max(picture.getpixel((100, picture.height - 10))) < 5


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("side", [140, 300])
def test_a_progressive_file_shows_the_same(mode, side):
    photo = PHOTO.convert(mode)
    picture = read(image_bytes(photo, "JPEG", progressive=True), side)
    assert difference(picture, photo.convert("RGB")) < 5


def test_a_large_progressive_file_needs_only_its_first_scans():
    data = image_bytes(PHOTO, "JPEG", progressive=True)
    assert read(data[: len(data) * 2 // 3]) == read(data)


def test_a_file_that_lacks_only_its_end_marker_is_whole():
    data = image_bytes(PHOTO, "JPEG")
    assert read(data[:-2]) == read(data)


def test_a_truncated_file_gives_the_rows_that_it_has():
    data = image_bytes(PHOTO, "JPEG")
    picture = read(data[: len(data) * 3 // 4])
    assert 96 < picture.height < 170
    assert difference(picture, PHOTO.crop((0, 0, 2048, picture.height * 8))) < 4


def test_a_file_that_is_mostly_missing_is_refused():
    data = image_bytes(PHOTO, "JPEG")
    with pytest.raises(BadItemError, match="truncated"):
        read(data[: len(data) // 5])
