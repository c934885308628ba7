"""The four media."""

from typing import Literal, get_args

Medium = Literal["text", "image", "audio", "video"]
MEDIA: tuple[Medium, ...] = get_args(Medium)


def as_medium(name: str) -> Medium:
    return MEDIA[MEDIA.index(name)]
