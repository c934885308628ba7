"""Text items, which stay small however long the text is."""

import hashlib
import io
import re
import sys
import unicodedata
from functools import partial
from typing import TextIO

from mediakin.objects import Item

EXCERPT_CHARACTERS = 1000
MOST_EXCERPTS = 64
_LONGEST_WORD = 40
_UNPRINTED = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f\xad\ufeff]")


def text_item(text: str, source: str, place: str = "") -> Item:
    kept = _UNPRINTED.sub("", sampled(text)).replace("\xa0", " ")
    kept = "\n".join(map(str.rstrip, unicodedata.normalize("NFC", kept).split("\n"))).strip()
    return Item("text", source, hashlib.sha256(kept.encode()).hexdigest(), text=kept, place=place)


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


def _from_first_space(excerpt: str) -> str:
    return excerpt[excerpt.find(" ", 0, _LONGEST_WORD) + 1 :]


def _to_last_space(excerpt: str) -> str:
    space = excerpt.rfind(" ", -_LONGEST_WORD)
    return excerpt[:space] if space > 0 else excerpt[:-1]
