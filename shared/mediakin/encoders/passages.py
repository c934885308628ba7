"""A text of any length as a few passages: its opening, then samples spread evenly over the rest.

Sizes are in bytes of UTF-8, because a token takes four or five in English and Chinese alike.
"""

import codecs
import itertools
import math
import os
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

# Passages count by their length, and a title with its first sentences says the most.
OPENING_BYTES = 320
SAMPLE_BYTES = 128
MOST_SAMPLES = 16
LOOK_AHEAD_BYTES = 80  # how much longer a passage may grow to end at a break
BLOCK_BYTES = 1 << 20
# Best first: after a sentence or a line, after a word, between two characters.
BREAKS = [
    re.compile(pattern)
    for pattern in (rb"[.!?]\s|\n|" + "。".encode(), rb"\s", rb"(?![\x80-\xbf])")
]


class SampledPassage(NamedTuple):
    text: str
    start: int  # in characters

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def read_passages(content: BinaryIO) -> Iterator[SampledPassage]:
    """The first words of each stretch. The rest is only counted, a block at a time."""
    cuts = _cuts(content)
    content.seek(0)
    size = OPENING_BYTES
    characters = 0
    for start, end in itertools.pairwise(cuts):
        found = False
        for block in _decode(content, end - start):
            if not found and (words := block.lstrip()):
                yield SampledPassage(
                    _first_bytes(words, size), characters + len(block) - len(words)
                )
                found, size = True, SAMPLE_BYTES
            characters += len(block)


def _cuts(content: BinaryIO) -> list[int]:
    """Where the stretches start and end. Their number grows with the square root of the length."""
    length = content.seek(0, os.SEEK_END)
    if length <= OPENING_BYTES + LOOK_AHEAD_BYTES:
        return [0, length]
    rest = length - OPENING_BYTES
    count = min(MOST_SAMPLES, round(math.sqrt(rest / SAMPLE_BYTES)))
    cuts = [0]
    for index in range(count):
        position = content.seek(OPENING_BYTES + rest * index // count)
        cuts.append(position + _first_break(content.read(LOOK_AHEAD_BYTES)))
    return [*cuts, length]


def _first_break(ahead: bytes) -> int:
    return next(match.end() for pattern in BREAKS if (match := pattern.search(ahead)))


def _first_bytes(text: str, size: int) -> str:
    head = text[: size + LOOK_AHEAD_BYTES + 1].encode()
    if len(head) > size + LOOK_AHEAD_BYTES:
        head = head[: size + _first_break(head[size : size + LOOK_AHEAD_BYTES])]
    return head.decode().rstrip()


def _decode(content: BinaryIO, length: int) -> Iterator[str]:
    blocks = (content.read(min(BLOCK_BYTES, left)) for left in range(length, 0, -BLOCK_BYTES))
    return codecs.iterdecode(blocks, "utf-8", "replace")
