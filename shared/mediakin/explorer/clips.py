"""Playable excerpts, and where a result keeps them."""

from typing import BinaryIO

from mediakin.collection.originals import Originals
from mediakin.errors import BadItemError
from mediakin.medium import Medium
from mediakin.objects import Item
from mediakin.result.files import ResultFiles
from mediakin.result.paths import CLIP_FOLDER
from mediakin.storage.store import Store

CLIP_TYPES: dict[Medium, str] = {"audio": "audio/mpeg", "video": "video/mp4"}
_SUFFIXES: dict[Medium, str] = {"audio": "mp3", "video": "mp4"}
_OPENING_SECONDS = 3  # often silent or black


def clip_store(result: ResultFiles) -> Store:
    return result.collection.store / CLIP_FOLDER


def clip_key(item: Item) -> str:
    return f"{item.digest}.{_SUFFIXES[item.medium]}"


def cut_clip(file: BinaryIO, item: Item, start: float) -> bytes:
    from mediakin.media.previews import sound_clip, video_clip  # loads Pillow

    return (video_clip if item.medium == "video" else sound_clip)(file, start).data


def cut_original(originals: Originals, item: Item) -> bytes:
    file = originals.open(item)
    if file is None:
        raise BadItemError("its file has moved or changed")
    with file:
        return cut_clip(file, item, _OPENING_SECONDS)
