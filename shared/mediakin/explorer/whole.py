"""One object with nothing left out: its whole texts, and the names of its items' originals."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import msgspec

from mediakin.collection import Collection
from mediakin.collection.originals import Originals
from mediakin.collection.thumbnails import objects_with_thumbnails
from mediakin.collection.whole_texts import WholeText
from mediakin.explorer.exploration import Exploration
from mediakin.explorer.objects import data_url
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.objects import Item, MediaObject
from mediakin.words.locations import Locations

_THUMBNAILS = 100  # of each medium. They only stand in for originals, at some 10 kB each


class TextSegment(msgspec.Struct, frozen=True):
    """A page, or what is said in a few seconds. A text with neither is one segment."""

    text: str
    page: int | None = None
    start: float | None = None  # in seconds
    end: float | None = None


class WholeItem(msgspec.Struct, frozen=True):
    """A text, picture, recording or video."""

    name: str  # by which its original is asked for
    position: int  # among the object's items
    medium: Medium
    source: str
    place: str  # in its page or document
    caption: str
    seconds: float | None  # the length of a recording or video
    origin: int | None  # the position of the item in which this text was heard or read
    has_original: bool  # false if its file is known to be gone
    thumbnail: str  # a data URL, or empty
    segments: list[TextSegment]  # of a text
    truncated: bool  # whether the text went on beyond what a result keeps


class WholeDocument(msgspec.Struct, frozen=True):
    """A PDF, Office file, book or mail that items came out of."""

    name: str  # as an item's
    source: str


class WholeObject(msgspec.Struct, frozen=True):
    """An object's whole content, its columns, its class and its copies."""

    id: str
    items: list[WholeItem]
    documents: list[WholeDocument]  # without those that are known to be gone
    fields: dict[str, str]
    label: str | None
    label_source: str | None  # given, moved or predicted
    label_confidence: float | None  # of a prediction
    copies: list[str]  # the ids of the objects that it copies
    copied_by: list[str]


def whole_object(explored: Exploration, row: int, originals: Originals) -> WholeObject:
    result = explored.result
    slots = [int(result.slots[row])]
    [(member, thumbnails)] = objects_with_thumbnails(result.collection, slots, _THUMBNAILS)
    located = Locations(result.info.all_sources)
    items = [
        WholeItem(
            name=_item_name(row, position, item),
            position=position,
            medium=item.medium,
            source=located(item.source),
            place=item.place,
            caption=item.caption,
            seconds=next((float(it.text) for it in item.facts if it.name == "duration"), None),
            origin=item.origin,
            has_original=item.medium == "text" or originals.may_have(item),
            thumbnail=data_url("image/jpeg", thumbnails.get(position, b"")),
            segments=list(_segments(whole_text(result.collection, item))),
            truncated=item.truncated,
        )
        for position, item in _own_items(member).items()
    ]
    documents = [
        WholeDocument(name, located(document.source))
        for name, document in _documents(row, member).items()
        if originals.may_have(document)
    ]
    copies, copied_by = explored.copies_of(row)
    return WholeObject(
        member.id,
        items,
        documents,
        result.stored_columns.cells_of(member),
        *explored.classes.of(member.id),
        copies=[explored.ids[other] for other in copies],
        copied_by=[explored.ids[other] for other in copied_by],
    )


def named_item(explored: Exploration, name: str) -> tuple[MediaObject, Item] | None:
    """The name holds the item's digest, so it leads to no other item when the rows change."""
    row, result = name.partition("-")[0], explored.result
    if not (row.isdecimal() and len(row) < 20 and int(row) < len(explored.ids)):
        return None
    [member] = result.collection.objects([int(result.slots[int(row)])])
    named = {_item_name(int(row), at, item): item for at, item in _own_items(member).items()}
    named |= _documents(int(row), member)
    return (member, named[name]) if name in named else None


def whole_text(collection: Collection, item: Item) -> WholeText:
    if item.whole:
        return collection.whole_texts.read_json(item.whole, WholeText)
    return WholeText(item.text, times=item.times)


def _own_items(member: MediaObject) -> Mapping[int, Item]:
    return {
        position: item
        for position, item in enumerate(member.items)
        if item.medium not in EMBEDDINGS and not item.incidental and item.emphasis == 1
    }


def _item_name(row: int, position: int, item: Item) -> str:
    return f"{row}-{position}-{item.digest}"


def _documents(row: int, member: MediaObject) -> dict[str, Item]:
    return {f"{row}-document-{document.digest}": document for document in member.documents}


def _segments(whole: WholeText) -> Iterator[TextSegment]:
    marks = [(at, TextSegment("", page=page)) for at, page in whole.pages]
    marks = marks or [(at, TextSegment("", None, start, end)) for at, start, end in whole.times]
    unmarked = TextSegment("")
    for (start, mark), (end, _) in pairwise([(0, unmarked), *marks, (len(whole.text), unmarked)]):
        if text := whole.text[start:end].strip():
            yield msgspec.structs.replace(mark, text=text)
