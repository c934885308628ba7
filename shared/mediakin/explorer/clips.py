"""Playable excerpts, where a result keeps them, and copies in formats that browsers know."""

from typing import BinaryIO

from mediakin.collection.originals import Originals
from mediakin.errors import BadItemError
from mediakin.medium import Medium
from mediakin.objects import Item
from mediakin.result.files import ResultFiles
from mediakin.result.paths import CLIP_FOLDER
from mediakin.storage.store import Store

CLIP_TYPES: dict[Medium, str] = {"audio": "audio/mpeg", "video": "video/mp4"}
CONVERTED_TYPES: dict[Medium, str] = {"image": "image/jpeg", **CLIP_TYPES}
MOVED = "its file has moved or changed"
_SUFFIXES: dict[Medium, str] = {"audio": "mp3", "video": "mp4"}
_OPENING_SECONDS = 3  # often silent or black


def clip_store(result: ResultFiles) -> Store:
    return result.collection.store / CLIP_FOLDER


def clip_key(item: Item) -> str:
    return f"{item.digest}.{_SUFFIXES[item.medium]}"


def cut_clip(file: BinaryIO, item: Item, start: float) -> bytes:
    from mediakin.media.clips import cut_mp3, cut_mp4  # loads FFmpeg

    return (cut_mp4 if item.medium == "video" else cut_mp3)(file, start)


def cut_original(originals: Originals, item: Item) -> bytes:
    with _opened(originals, item) as file:
        return cut_clip(file, item, _OPENING_SECONDS)


def convert_original(originals: Originals, item: Item) -> bytes:
    from mediakin.media.converting import to_jpeg, to_mp3, to_mp4  # loads FFmpeg

    with _opened(originals, item) as file:
        return {"image": to_jpeg, "audio": to_mp3, "video": to_mp4}[item.medium](file)


def _opened(originals: Originals, item: Item) -> BinaryIO:
    if file := originals.open(item):
        return file
    raise BadItemError(MOVED)
