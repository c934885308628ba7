"""What a picture, recording or video says about itself: when, where, by whom and with what."""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, BinaryIO

Facts = dict[str, str | float | datetime | None]

_MOMENT = re.compile(r"(\d{4})[-:](\d\d)[-:](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?")
# What a device writes whose clock was never set.
_EPOCHS = {datetime(1904, 1, 1), datetime(1970, 1, 1)}
_ISO_6709 = re.compile(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?![\d.])")
_APPLE, _ANDROID = "com.apple.quicktime.", "com.android."
PLACE_DECIMALS = 6  # of a degree: a tenth of a metre


def picture_facts(file: BinaryIO, file_format: str) -> Facts:
    """From its Exif data. Nothing is decoded, and broken data gives no facts."""
    from PIL import ExifTags, Image

    from mediakin.media.images import open_picture

    facts: Facts = {}
    if file_format not in ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"):
        return facts
    # Pillow lets through whatever its parsers raise.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        file.seek(0)
        # A PNG's own method would decode it all, to look behind its pixels.
        exif, tags = Image.Image.getexif(open_picture(file, file_format)), ExifTags.Base
        taken = exif.get_ifd(ExifTags.IFD.Exif)
        # The tag DateTime is no fallback: it says when the file was last edited.
        facts["date"] = _moment(taken.get(tags.DateTimeOriginal), taken.get(tags.DateTimeDigitized))
        facts["camera"] = _camera(_text(exif.get(tags.Make)), _text(exif.get(tags.Model)))
        facts["artist"] = _text(exif.get(tags.Artist))
        gps, names = exif.get_ifd(ExifTags.IFD.GPSInfo), ExifTags.GPS
        facts |= _place(
            _degrees(gps[names.GPSLatitude], gps[names.GPSLatitudeRef]),
            _degrees(gps[names.GPSLongitude], gps[names.GPSLongitudeRef]),
        )
    return facts


def recording_facts(tags: Mapping[str, str], seconds: float) -> Facts:
    """`tags` are FFmpeg's, in lower case."""

    def first(*names: str) -> str:
        return next(filter(None, map(tags.get, names)), "")

    # `creation_time` comes last, since it is in UTC, and says when a copy was encoded.
    date = _moment(*map(tags.get, (f"{_APPLE}creationdate", "date", "creation_time")))
    year = re.fullmatch(r"[12]\d{3}", first("date"))
    place = _ISO_6709.match(first(f"{_APPLE}location.iso6709", "location"))
    return {
        "date": None if year else date,
        "year": int(year[0]) if year else None,
        "camera": _camera(
            first(f"{_APPLE}make", f"{_ANDROID}manufacturer", "make"),
            first(f"{_APPLE}model", f"{_ANDROID}model", "model"),
        ),
        **{name: first(name) for name in ("artist", "album", "genre")},
        **(_place(float(place[1]), float(place[2])) if place else {}),
        "duration": round(seconds, 3) if seconds > 0 else None,
    }


def _text(value: object) -> str:
    """Exif promises ASCII, so Pillow reads as Latin-1 what programs write as UTF-8."""
    text = value.partition("\0")[0].strip() if isinstance(value, str) else ""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def _moment(*candidates: object) -> datetime | None:
    for match in filter(None, (_MOMENT.match(_text(it)) for it in candidates)):
        with suppress(ValueError):
            year, month, day, hour, minute, second = map(int, match.groups("0"))
            if (moment := datetime(year, month, day, hour, minute, second)) not in _EPOCHS:
                return moment
    return None


def _camera(make: str, model: str) -> str:
    """Some models start with their maker, as `NIKON D750` by `NIKON CORPORATION`."""
    return model if model.lower().startswith(make.lower().partition(" ")[0]) else f"{make} {model}"


def _degrees(parts: Any, side: object) -> float:
    degrees = sum(float(part) / 60**place for place, part in enumerate(parts))
    return -degrees if _text(side).upper() in ("S", "W") else degrees


def _place(latitude: float, longitude: float) -> Facts:
    """A receiver that has found no satellite writes zeros."""
    if not (abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)):
        return {}
    return {
        "latitude": round(latitude, PLACE_DECIMALS),
        "longitude": round(longitude, PLACE_DECIMALS),
    }
