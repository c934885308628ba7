"""The four media."""

from typing import Literal, get_args

Medium = Literal["text", "image", "audio", "video"]
MEDIA: tuple[Medium, ...] = get_args(Medium)

_EXTENSIONS: dict[Medium, str] = {
    "text": "txt md rst description srt vtt ass ssa",
    "image": "jpg jpeg jfif png apng gif webp avif heic heif tif tiff bmp ico svg",
    "audio": "mp3 m4a aac wav flac ogg oga opus aif aiff wma",
    "video": "mp4 m4v mov mkv webm avi wmv mpg mpeg mts flv 3gp",
}
MEDIUM_BY_EXTENSION = {
    name: medium for medium, names in _EXTENSIONS.items() for name in names.split()
}


def as_medium(name: str) -> Medium:
    return MEDIA[MEDIA.index(name)]
