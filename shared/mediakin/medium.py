"""The four media, and those that stand for the user's own vectors."""

from typing import Literal, get_args

# Each column of the user's own vectors counts as a medium, and so is weighed and has a vote.
Embedding = Literal["embedding", "embedding2", "embedding3", "embedding4"]
Medium = Literal["text", "image", "audio", "video", Embedding]
ALL_MEDIA: tuple[Medium, ...] = get_args(Medium)
EMBEDDINGS: tuple[Medium, ...] = get_args(Embedding)
MEDIA = tuple(medium for medium in ALL_MEDIA if medium not in EMBEDDINGS)  # each has a service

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
    return ALL_MEDIA[ALL_MEDIA.index(name)]
