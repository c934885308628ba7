"""Text items, which stay small however long the text is."""

import hashlib
import io
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TextIO, TypeVar

from msgspec.structs import replace

from mediakin.collection.whole_texts import WholeText, write_whole_text
from mediakin.objects import Item
from mediakin.storage.store import Store

EXCERPT_CHARACTERS = 1000
MOST_EXCERPTS = 64
# Of one text, for search: about 5,000 full pages. A unit holds one such text at a time.
MOST_CHARACTERS = 16_000_000
_LONGEST_WORD = 40
_UNPRINTED = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f\xad\ufeff]")

Mark = TypeVar("Mark")


def text_item(text: str, source: str, place: str = "") -> Item:
    kept = _cleaned(sampled(text))
    return Item("text", source, hashlib.sha256(kept.encode()).hexdigest(), text=kept, place=place)


def with_whole(item: Item, text: str, work: Store) -> Item:
    """Keep for search the text that the item was made from, if the item has only excerpts of it."""
    if len(text) <= EXCERPT_CHARACTERS * MOST_EXCERPTS:
        return item
    whole = write_whole_text(work, WholeText(_cleaned(text[:MOST_CHARACTERS])))
    return replace(item, whole=whole, truncated=len(text) > MOST_CHARACTERS)


def with_pages(item: Item, pages: Iterable[str], work: Store) -> Item:
    """The same for all pages of a document, which are read only as far as they are kept."""
    text, starts, truncated = _joined((page, number) for number, page in enumerate(pages, 1))
    whole = write_whole_text(work, WholeText(text, pages=starts))
    return replace(item, whole=whole, truncated=truncated)


def subtitle_item(
    cues: Sequence[tuple[str, tuple[float, float]]], source: str, work: Store
) -> Item:
    """A line per cue. Each cue comes with its first and last second."""
    text, starts, truncated = _joined(cues)
    times = tuple((at, *seconds) for at, seconds in starts)
    whole = write_whole_text(work, WholeText(text, times=times))
    item = text_item("\n".join(line for line, _ in cues), source)
    return replace(item, whole=whole, truncated=truncated)


def sampled(text: str | TextIO) -> str:
    """All of a short text. Of a long one, excerpts at equal steps from its start to its end."""
    if isinstance(text, str) and len(text) <= EXCERPT_CHARACTERS * MOST_EXCERPTS:
        return text
    stream = io.StringIO(text) if isinstance(text, str) else text
    excerpts, step = [], 1
    for index, excerpt in enumerate(iter(partial(stream.read, EXCERPT_CHARACTERS), "")):
        if index % step == 0:
            excerpts.append(excerpt)
        if len(excerpts) > MOST_EXCERPTS:
            excerpts, step = excerpts[::2], step * 2
    if step == 1:
        return "".join(excerpts)
    first, *others = (_to_last_space(excerpt) for excerpt in excerpts)
    return "\n".join([first, *map(_from_first_space, others)])


def printable(name: str) -> str:
    """A file's name with any bytes that are not UTF-8 spelt out, so that it can be stored."""
    return name.encode(errors=sys.getfilesystemencodeerrors()).decode(errors="backslashreplace")


def _cleaned(text: str) -> str:
    text = unicodedata.normalize("NFC", _UNPRINTED.sub("", text).replace("\xa0", " "))
    return "\n".join(map(str.rstrip, text.split("\n"))).strip()


def _joined(parts: Iterable[tuple[str, Mark]]) -> tuple[str, tuple[tuple[int, Mark], ...], bool]:
    """One text, where each part starts in it, and whether the limit has cut it short."""
    texts, starts, length = [], [], 0
    for part, mark in parts:
        if text := _cleaned(part):
            texts.append(text)
            starts.append((length, mark))
            length += len(text) + 1
        if length > MOST_CHARACTERS + 1:
            return "\n".join(texts)[:MOST_CHARACTERS], tuple(starts), True
    return "\n".join(texts), tuple(starts), False


def _from_first_space(excerpt: str) -> str:
    return excerpt[excerpt.find(" ", 0, _LONGEST_WORD) + 1 :]


def _to_last_space(excerpt: str) -> str:
    space = excerpt.rfind(" ", -_LONGEST_WORD)
    return excerpt[:space] if space > 0 else excerpt[:-1]
