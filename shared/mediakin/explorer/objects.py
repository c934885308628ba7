"""Objects as the explorer shows them, with their thumbnails inlined."""

import base64
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from mediakin.collection.thumbnails import Thumbnails, objects_with_thumbnails
from mediakin.explorer.clips import CLIP_TYPES
from mediakin.explorer.exploration import Exploration
from mediakin.explorer.payloads import CopyPayload, ItemPayload, ObjectPayload
from mediakin.numeric.matrices import dense
from mediakin.objects import Item, Skipped
from mediakin.result.model import ABSENT
from mediakin.words.locations import Locations
from mediakin.words.shortening import shortened

TEXT_CHARACTERS = 600
FIELDS = 12
MEMBERSHIPS = 5
PICTURES = 1500  # shared out evenly, but no object is left without its first
PICTURES_PER_OBJECT = 6
CLIPS_PER_OBJECT = 6

# From an object's row, and an item's position in it, to where that item plays. Empty if nowhere.
ClipUrl = Callable[[int, int, Item], str]


def object_payloads(
    explored: Exploration,
    rows: Sequence[int],
    clip_url: ClipUrl,
    shows: Callable[[str], bool] = lambda column: True,
) -> list[ObjectPayload]:
    result, rising = explored.result, sorted(set(rows))
    pictures = min(PICTURES_PER_OBJECT, max(1, PICTURES // max(1, len(rising))))
    stored = objects_with_thumbnails(result.collection, result.slots[rising].tolist(), pictures)
    located, payloads = Locations(result.info.all_sources), {}
    for row, (member, thumbnails) in zip(rising, stored, strict=True):
        votes, disagreement = explored.votes_of(row), float(explored.disagreement[row])
        items = {
            position: item
            for position, item in enumerate(member.items)
            if item.medium in votes and not item.incidental and item.emphasis == 1
        }
        shares = dense(result.memberships[row : row + 1])[0]
        largest = np.argsort(-shares, kind="stable")[: min(MEMBERSHIPS, np.count_nonzero(shares))]
        payloads[row] = ObjectPayload(
            row=row,
            id=member.id,
            source=located(member.source),
            title=shortened(member.title),
            text=shortened(member.text.strip(), TEXT_CHARACTERS),
            text_goes_on=len(member.text.strip()) > TEXT_CHARACTERS,
            cluster=int(explored.labels[row]),
            typicality=float(explored.typicality[row]),
            memberships=[(result.clusters[at].id, round(float(shares[at]), 4)) for at in largest],
            votes=votes,
            disagreement=None if math.isnan(disagreement) else disagreement,
            original=int(explored.duplicate_of[row]),
            copies=list(_copy_payloads(explored, row)),
            times_copied={
                medium: int(times[row])
                for medium, times in explored.times_copied.items()
                if times[row]
            },
            groups={
                name: (int(groups.group_of[row]), int(groups.sizes[row]))
                for name, groups in explored.groups.items()
                if groups.sizes[row] > 1
            },
            fits_nowhere=bool(explored.fits_nowhere[row]),
            is_added=bool(explored.is_added[row]),
            items=list(_item_payloads(items, thumbnails, partial(clip_url, row), located)),
            item_counts=Counter(item.medium for item in items.values()),
            fields=[
                (shortened(name, 40), shortened(value, 120))
                for name, value in result.stored_columns.cells_of(member).items()
                if shows(name)
            ][:FIELDS],
        )
    return [payloads[row] for row in rows]


def skipped_payloads(entries: Iterable[Skipped], sources: Sequence[str]) -> list[Skipped]:
    located = Locations(sources)
    return [Skipped(shortened(e.id), located(e.source), located.within(e.reason)) for e in entries]


def data_url(mime: str, content: bytes) -> str:
    return f"data:{mime};base64,{base64.b64encode(content).decode()}" if content else ""


def _copy_payloads(explored: Exploration, row: int) -> Iterator[CopyPayload]:
    for medium, copies in explored.copies.items():
        if (original := int(copies.originals[row])) != ABSENT:
            similarity = float(copies.similarities[row])
            yield CopyPayload(medium, original, shortened(explored.ids[original]), similarity)


def _item_payloads(
    items: dict[int, Item],
    thumbnails: Thumbnails,
    clip_url: Callable[[int, Item], str],
    located: Locations,
) -> Iterator[ItemPayload]:
    """Those with a preview, and the first of each medium, whose source tells where to find it."""
    listed, clips = {"text"}, 0
    for position, item in items.items():
        thumbnail = data_url("image/jpeg", thumbnails.get(position, b""))
        plays = item.medium in CLIP_TYPES and clips < CLIPS_PER_OBJECT
        clip = clip_url(position, item) if plays else ""
        clips += bool(clip)
        if thumbnail or clip or item.medium not in listed:
            listed.add(item.medium)
            yield ItemPayload(item.medium, located(item.source), thumbnail, clip)
