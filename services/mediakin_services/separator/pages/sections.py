"""A page's text as a few sections, each of which becomes an item with its own place."""

from collections.abc import Iterator
from typing import NamedTuple

from mediakin_services.separator.blocks import Block

# The text encoders sample each item, so the number of sections bounds what a page costs.
MAX_SECTIONS = 3
MIN_SECTION_LENGTH = 2000
# Texts count by their length. With this, a typical outline counts nearly as much as the rest.
OUTLINE_EMPHASIS = 8
MAX_OUTLINE_LENGTH = 320


class Section(NamedTuple):
    place: str  # of its first block
    text: str


def sections(title: str, blocks: list[Block]) -> Iterator[Section]:
    """Cut at headings. Alt texts stand where their pictures do, and no line comes twice."""
    by_text: dict[str, Block] = {}
    for block in [Block(blocks[0].place if blocks else "", title), *blocks]:
        if block.text:
            by_text.setdefault(block.text, block)
    left = sum(map(len, by_text))
    enough = max(MIN_SECTION_LENGTH, left / MAX_SECTIONS)
    section: list[Block] = []
    length = 0
    for block in by_text.values():
        if block.is_heading and length >= enough and left >= MIN_SECTION_LENGTH:
            yield _joined(section)
            section, length = [], 0
        section.append(block)
        length += len(block.text)
        left -= len(block.text)
    if section:
        yield _joined(section)


def outline(title: str, blocks: list[Block]) -> str:
    """The title and the headings. Nothing for a title alone, which often says too little."""
    headings = (block.text for block in blocks if block.is_heading)
    lines = dict.fromkeys(filter(None, [title, *headings]))
    return "\n".join(lines)[:MAX_OUTLINE_LENGTH] if len(lines) > 1 else ""


def _joined(blocks: list[Block]) -> Section:
    return Section(blocks[0].place, "\n".join(block.text for block in blocks))
