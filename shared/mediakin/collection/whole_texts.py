"""Texts in full, for search, where an item holds only excerpts or knows no pages or times.

Each is a file of its own, named by its digest, so that the shards of objects stay small.
"""

import hashlib
from collections.abc import Iterable

import msgspec

from mediakin.collection import Collection
from mediakin.objects import MediaObject
from mediakin.storage.store import Store

_DRAFTS = "whole-texts"  # in a job's `work` store


class WholeText(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    pages: tuple[tuple[int, int], ...] = ()  # the character at which each starts, and its number
    times: tuple[tuple[int, float, float], ...] = ()  # as in `Item`


def write_whole_text(work: Store, whole: WholeText) -> str:
    """Returns `Item.whole`."""
    content = msgspec.json.encode(whole)
    digest = hashlib.sha256(content).hexdigest()
    (work / _DRAFTS).write(digest, content)
    return digest


def keep_whole_texts(objects: Iterable[MediaObject], work: Store, collection: Collection) -> None:
    """Only now do they enter the result, so that none is there without its object."""
    for digest in {item.whole for member in objects for item in member.items if item.whole}:
        (work / _DRAFTS).copy(digest, collection.whole_texts)
