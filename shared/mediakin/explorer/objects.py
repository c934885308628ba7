"""Objects as the explorer shows them, with their previews inlined."""

import base64
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from mediakin.explorer.clips import CLIP_TYPES, clip_key, clip_store
from mediakin.explorer.labels import Locations, shortened
from mediakin.explorer.views import ItemView, ObjectView
from mediakin.matrices import dense
from mediakin.objects import Item
from mediakin.result.reader import Result
from mediakin.thumbnails import Thumbnails, objects_with_thumbnails

TEXT_CHARACTERS = 600
FIELDS = 12
MEMBERSHIPS = 5
PICTURES = 1500  # shared out evenly, but no object is left without its first
PICTURES_PER_OBJECT = 6
CLIP_BYTES = 8_000_000


def object_views(result: Result, rows: Iterable[int]) -> Iterator[ObjectView]:
    rising = sorted(set(rows))
    pictures = min(PICTURES_PER_OBJECT, max(1, PICTURES // max(1, len(rising))))
    stored = objects_with_thumbnails(result.collection, result.slots[rising].tolist(), pictures)
    clips, located = _Clips(result), Locations(result.info.sources)
    for row, (media_object, thumbnails) in zip(rising, stored, strict=True):
        assignment = result.assignments[row]
        items = {
            position: item
            for position, item in enumerate(media_object.items)
            if item.medium in assignment.votes and not item.incidental
        }
        shares = dense(result.memberships[row : row + 1])[0]
        largest = np.argsort(-shares, kind="stable")[: min(MEMBERSHIPS, np.count_nonzero(shares))]
        yield ObjectView(
            row=row,
            id=shortened(assignment.id),
            source=located(media_object.source),
            title=shortened(media_object.title),
            text=shortened(media_object.text.strip(), TEXT_CHARACTERS),
            cluster=assignment.cluster,
            typicality=assignment.typicality,
            memberships=[(result.clusters[at].id, round(float(shares[at]), 4)) for at in largest],
            votes=assignment.votes,
            items=list(_item_views(items, thumbnails, clips, located)),
            item_counts=Counter(item.medium for item in items.values()),
            fields=[
                (shortened(name, 40), shortened(value, 120))
                for name, value in list(media_object.fields.items())[:FIELDS]
            ],
        )


class _Clips:
    """Hands out stored clips within a budget, which many copies of one recording could exceed."""

    def __init__(self, result: Result) -> None:
        self._store = clip_store(result)
        self._keys = set(self._store.keys())
        self._bytes_left = CLIP_BYTES

    def take(self, key: str) -> bytes:
        if key not in self._keys or self._bytes_left <= 0:
            return b""
        clip = self._store.read(key)
        self._bytes_left -= len(clip)
        return clip


def _item_views(
    items: dict[int, Item], thumbnails: Thumbnails, clips: _Clips, located: Locations
) -> Iterator[ItemView]:
    """Those with a preview, and the first of each medium, whose source tells where to find it."""
    listed = {"text"}
    for position, item in items.items():
        thumbnail = _data_url("image/jpeg", thumbnails.get(position, b""))
        mime = CLIP_TYPES.get(item.medium)
        clip = _data_url(mime, clips.take(clip_key(item))) if mime else ""
        if thumbnail or clip or item.medium not in listed:
            listed.add(item.medium)
            yield ItemView(item.medium, located(item.source), thumbnail, clip)


def _data_url(mime: str, content: bytes) -> str:
    return f"data:{mime};base64,{base64.b64encode(content).decode()}" if content else ""
