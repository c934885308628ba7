"""JPEG files laid out as cameras write them: no JFIF header, and an embedded preview."""

import io
import struct

from PIL import ExifTags, Image

_START = b"\xff\xd8"
_JFIF_END = 20
_SHORT, _LONG, _BYTES = 3, 4, 7


def taken_exif():
    """Of a photo of Sydney's opera house, edited years later."""
    exif, tags = Image.Exif(), ExifTags.Base
    exif.update({tags.Make: "NIKON CORPORATION", tags.Model: "NIKON D750\0\0"})
    exif.update({tags.Artist: "Ann Quill", tags.DateTime: "2024:01:01 09:00:00"})
    exif.get_ifd(ExifTags.IFD.Exif)[tags.DateTimeOriginal] = "2019:07:14 18:30:05"
    place = {1: "S", 2: (33.0, 51.0, 24.44), 3: "E", 4: (151.0, 12.0, 54.92)}
    exif.get_ifd(ExifTags.IFD.GPSInfo).update(place)
    return exif


def camera_jpeg(photo, preview=None, place="exif", orientation=1, quality=90):
    """`place` is where the preview goes: "exif", or "mpf" for the Multi-Picture Format."""
    body = _body(photo, quality)
    small = b"" if preview is None else _START + _body(preview, 80)
    exif = _exif(orientation, small if place == "exif" else b"")
    if place == "exif":
        return _START + exif + body
    index_bytes = len(_mpf_index(0, 0))
    offset = index_bytes - 8 + len(body)  # from the index's TIFF header
    return _START + exif + _mpf_index(offset, len(small)) + body + small


def _body(picture, quality):
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return file.getvalue()[_JFIF_END:]


def _exif(orientation, thumbnail):
    first = _directory([(0x112, _SHORT, 1, orientation)], following=26 if thumbnail else 0)
    second = _directory([(0x201, _LONG, 1, 56), (0x202, _LONG, 1, len(thumbnail))])
    return _segment(0xE1, b"Exif\0\0", first + second + thumbnail)


def _mpf_index(offset, size):
    directory = _directory([(0xB001, _LONG, 1, 2), (0xB002, _BYTES, 32, 38)])
    primary = struct.pack("<IIII", 0x030000, 0, 0, 0)
    large_thumbnail = struct.pack("<IIII", 0x010001, size, offset, 0)
    return _segment(0xE2, b"MPF\0", directory + primary + large_thumbnail)


def _directory(entries, following=0):
    fields = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    return struct.pack("<H", len(entries)) + fields + struct.pack("<I", following)


def _segment(marker, name, directories):
    content = name + b"II*\0\x08\0\0\0" + directories
    return struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content
