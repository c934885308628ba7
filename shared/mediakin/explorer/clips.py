"""Where a result keeps its playable excerpts."""

from mediakin.medium import Medium
from mediakin.objects import Item
from mediakin.result.reader import Result
from mediakin.store import Store

CLIP_TYPES: dict[Medium, str] = {"audio": "audio/mpeg", "video": "video/mp4"}
_SUFFIXES: dict[Medium, str] = {"audio": "mp3", "video": "mp4"}


def clip_store(result: Result) -> Store:
    return result.collection.store / "clips"


def clip_key(item: Item) -> str:
    return f"{item.digest}.{_SUFFIXES[item.medium]}"
