"""A text of any length as a few passages, spread evenly from its start to its end."""

import codecs
import itertools
import math
import os
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

BLOCK_BYTES = 1 << 20
LOOK_AHEAD_BYTES = 80
# Where to cut, best first: after a sentence or a line, after a word, between two characters.
BREAKS = [
    re.compile(pattern) for pattern in (rb"[.!?]\s|\n|\xe3\x80\x82", rb"\s", rb"(?![\x80-\xbf])")
]


class Passage(NamedTuple):
    text: str
    start: int  # in characters

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def read_passages(content: BinaryIO, size: int, most: int) -> Iterator[Passage]:
    """Cut UTF-8 into at most `most` equal stretches, and give the first `size` bytes of each.

    Sizes are in bytes because a token takes four or five of them in English and Chinese alike.
    """
    length = content.seek(0, os.SEEK_END)
    count = min(most, math.ceil(length / size))
    cuts = [_next_break(content, length * index // count) for index in range(1, count)]
    content.seek(0)
    characters = 0
    for start, end in itertools.pairwise([0, *sorted(cuts), length]):
        found = False
        for block in _decode(content, end - start):
            if not found and (words := block.lstrip()):
                found = True
                yield Passage(_opening(words, size), characters + len(block) - len(words))
            characters += len(block)


def _next_break(content: BinaryIO, position: int) -> int:
    content.seek(position)
    return position + _first_break(content.read(LOOK_AHEAD_BYTES))


def _first_break(ahead: bytes) -> int:
    return next(match.end() for pattern in BREAKS if (match := pattern.search(ahead)))


def _opening(text: str, size: int) -> str:
    head = text[: size + LOOK_AHEAD_BYTES].encode()
    if len(head) > size + LOOK_AHEAD_BYTES:
        head = head[: size + _first_break(head[size : size + LOOK_AHEAD_BYTES])]
    return head.decode().rstrip()


def _decode(content: BinaryIO, length: int) -> Iterator[str]:
    blocks = (content.read(min(BLOCK_BYTES, left)) for left in range(length, 0, -BLOCK_BYTES))
    return codecs.iterdecode(blocks, "utf-8", "replace")
