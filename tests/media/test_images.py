import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageDraw

from mediakin.errors import BadItemError
from mediakin.media.images import read_image
from tests.support.media import damaged, image_bytes, quadrants, scene, shows_quadrants, sound_bytes

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "JPEG2000", "PPM", "ICO"]
WHITE = (255, 255, 255)
# How a camera stores an upright scene under each Exif orientation.
STORED = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: np.rot90,
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


def read(data, side=100):
    return read_image(io.BytesIO(data), side)


def heic_bytes(picture, **options):
    file = io.BytesIO()
    pillow_heif.from_pillow(picture).save(file, enc_params={"preset": "ultrafast"}, **options)
    return file.getvalue()


def empty_png(width, height):
    """A few bytes that claim to hold a picture of that size."""
    data = bytearray(image_bytes(Image.new("1", (1, 1))))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_shows_its_picture(format):
    picture = read(image_bytes(format=format))
    assert picture.mode == "RGB"
    assert shows_quadrants(picture)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_pictures_come_out_upright(format, orientation):
    stored = Image.fromarray(STORED[orientation](np.asarray(quadrants(96, 64))))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    if format == "HEIF":
        data = heic_bytes(stored, exif=exif.tobytes())
    else:
        data = image_bytes(stored, format, exif=exif)
    picture = read(data)
    assert picture.size == (96, 64)
    assert shows_quadrants(picture)


def test_broken_exif_is_ignored():
    assert shows_quadrants(read(image_bytes(format="JPEG", exif=b"Exif\0\0not a TIFF header")))


def test_a_heic_is_read_from_its_thumbnail_only_if_that_is_large_enough():
    data = heic_bytes(quadrants(640, 480), thumbnails=[256])
    assert read(data, 150).size == (256, 192)
    assert read(data, 200).size == (320, 240)
    assert shows_quadrants(read(data, 150))


@settings(max_examples=40)
@given(st.integers(1, 900), st.integers(1, 900), st.integers(8, 200), st.sampled_from(FORMATS[:2]))
def test_the_shorter_side_is_as_asked_or_as_the_source_allows(width, height, side, format):
    picture = read(image_bytes(Image.new("L", (width, height)), format), side)
    assert min(side, width, height) <= min(picture.size) <= min(2 * side, width, height)


@pytest.mark.parametrize("side", [8, 100])
@pytest.mark.parametrize(
    ("mode", "format"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "WEBP"), ("RGBA", "GIF")]
)
def test_transparency_lies_on_white(mode, format, side):
    drawing = Image.new("RGBA", (200, 200), (0, 0, 0, 0))
    drawing.paste((0, 0, 0, 255), (100, 0, 200, 200))
    picture = read(image_bytes(drawing.convert(mode), format), side)
    assert picture.getpixel((0, 0)) == WHITE
    assert max(picture.getpixel((picture.width - 1, 0))) < 5


def cut_out(draw):
    drawing = Image.new("RGBA", (200, 200), (0, 0, 0, 0))
    draw(ImageDraw.Draw(drawing))
    return drawing


def white_disc(fill="white"):
    return cut_out(lambda pen: pen.circle((100, 100), 70, fill))


VANISHING = {
    **{name: image_bytes(white_disc(), name) for name in ("PNG", "WEBP", "GIF", "TIFF")},
    "grey": image_bytes(white_disc().convert("LA")),
    "deep": image_bytes(Image.fromarray(np.uint16(white_disc())[..., 3] * 257), transparency=0),
    "cream": image_bytes(white_disc((255, 250, 235))),
    "watermark": image_bytes(white_disc((0, 0, 0, 12))),
    "svg": b'<svg viewBox="0 0 20 20"><circle cx="10" cy="10" r="7" fill="#fff"/></svg>',
    "with a dot": image_bytes(
        cut_out(lambda pen: (pen.circle((100, 100), 70, "white"), pen.circle((70, 70), 9, "red")))
    ),
}


@pytest.mark.parametrize("kind", VANISHING)
def test_a_shape_that_would_vanish_on_white_shows(kind):
    picture = read(VANISHING[kind]).convert("L")
    middle = picture.getpixel((picture.width // 2, picture.height // 2))
    assert abs(middle - picture.getpixel((0, 0))) > 80


@pytest.mark.parametrize(
    "draw",
    [
        lambda pen: pen.circle((100, 100), 70, "white", "black", 2),
        lambda pen: pen.circle((100, 100), 70, "red", "white", 10),
        lambda pen: (pen.rectangle((20, 0, 180, 200), "white"), pen.circle((99, 99), 20, "red")),
    ],
    ids=["outlined", "sticker", "photo with a margin"],
)
def test_a_partly_white_picture_that_shows_on_white_stays_there(draw):
    drawing = cut_out(draw)
    expected = Image.alpha_composite(Image.new("RGBA", drawing.size, "white"), drawing)
    assert read(image_bytes(drawing), 200).tobytes() == expected.convert("RGB").tobytes()


@pytest.mark.parametrize(("mode", "key"), [("RGB", (0, 0, 0)), ("L", 0), ("P", 0), ("I;16", 0)])
def test_a_transparent_colour_lies_on_white(mode, key):
    assert read(image_bytes(Image.new(mode, (8, 8)), transparency=key)).getpixel((0, 0)) == WHITE


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_keeps_its_colours(format):
    assert shows_quadrants(read(image_bytes(quadrants().convert("CMYK"), format)))


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    red, green, blue = quadrants().split()
    stored = Image.merge("RGB", (blue, green, red))
    assert shows_quadrants(read(image_bytes(stored, icc_profile=swapped)))


def test_a_broken_colour_profile_is_ignored():
    assert shows_quadrants(read(image_bytes(icc_profile=b"not a profile")))


@pytest.mark.parametrize(
    ("levels", "dtype", "shown"),
    [
        ((0, 32896, 49344), "<u2", (0, 128, 192)),
        ((0, 32896, 49344), ">u2", (0, 128, 192)),
        ((100, 500, 1100), "<u2", (0, 102, 255)),
        ((0, 0.2, 0.8), "<f4", (0, 51, 204)),
        ((-1000, -600, 1000), "<i4", (0, 51, 255)),
    ],
)
def test_deep_greys_keep_their_tones(levels, dtype, shown):
    picture = read(image_bytes(Image.fromarray(np.array([levels], dtype)), "TIFF"))
    assert tuple(np.asarray(picture)[0, :, 0]) == shown


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_gives_its_first_frame_that_is_not_blank(format):
    frames = [quadrants(), scene(size=(320, 240))]
    data = image_bytes(Image.new("RGB", (320, 240)), format, save_all=True, append_images=frames)
    assert shows_quadrants(read(data))


@pytest.mark.parametrize(("format", "codec"), [("mp3", None), ("flac", None), ("mp4", "aac")])
def test_a_sound_file_gives_its_cover_art(format, codec):
    assert shows_quadrants(read(sound_bytes(format=format, codec=codec, cover=quadrants())))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (sound_bytes(), "no cover art"),
        (image_bytes(scene())[:900], "damaged PNG picture: .*truncated"),
        (empty_png(12_000, 12_000), "limit of 120 megapixels"),
        (empty_png(100_000, 100_000), "limit of 120 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_shown_is_refused_with_its_reason(data, reason):
    with pytest.raises(BadItemError, match=reason):
        read(data)


SAMPLES = [image_bytes(scene(size=(48, 32)), format) for format in FORMATS]
SAMPLES += [image_bytes(scene(), "JPEG", progressive=True), heic_bytes(scene())]


@settings(max_examples=300)
@given(damaged(SAMPLES))
def test_a_damaged_file_gives_a_picture_or_a_reason(data):
    try:
        assert read(data, 12).mode == "RGB"
    except BadItemError as error:
        assert "object at 0x" not in error.args[0]  # noqa: PT017
