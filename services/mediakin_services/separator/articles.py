"""The blocks of an article. The extractor gives bare text, without places, links or pictures."""

import re
from itertools import takewhile

from msgspec.structs import replace

from mediakin_services.separator.blocks import Block

# A block of this many characters is prose. Bylines, labels and dates are shorter.
PROSE_LENGTH = 80
# With less prose than a short news item, a page lives by its pictures or lists, and stays whole.
MIN_ARTICLE_LENGTH = 250
# Fewer letters, such as "Share", turn up inside a paragraph by chance.
MIN_MATCHED_LETTERS = 30
# Each search reads the whole article, so those for parts of a line are limited.
MAX_SEARCHES = 3000

_LIST_AND_TABLE_TAGS = frozenset({"ul", "ol", "li", "dl", "dt", "dd", "table", "tbody", "thead"})
_NOT_A_LETTER = re.compile(r"\W+")
_TAG = re.compile(r"([^/\[]+)\[")


def article_blocks(blocks: list[Block], extracted: str) -> list[Block]:
    """The headline, the text and its pictures. All of the blocks if they hold no article."""
    found = _found(blocks, extracted)
    prose = [index for index in sorted(found) if _is_prose(blocks[index])]
    if sum(len(blocks[index].text) for index in prose) < MIN_ARTICLE_LENGTH:
        return blocks
    body = _Body([blocks[index] for index in prose])
    headline = _headline(blocks)
    kept = []
    is_over = False  # other text has begun after the article, such as the heading "Comments"
    for index, block in enumerate(blocks):
        is_amid = prose[0] < index < prose[-1]
        if block.urls:
            if is_amid or body.holds(block) or not (block.is_link or is_over):
                kept.append(_with_alt_as_caption(block))
        elif index in found or block is headline or body.continues_in(block, is_amid=is_amid):
            kept.append(block)
        elif index > prose[-1] and not _is_caption(block, kept):
            is_over = True
    return kept


def article_title(title: str, blocks: list[Block]) -> str:
    """The headline, if the title only adds the site's name to it."""
    headline = _headline(blocks)
    is_most = headline and headline.text in title and 2 * len(headline.text) > len(title)
    return headline.text if headline and is_most else title


class _Body:
    """Where the extracted prose stands. It leads to what the extractor missed."""

    def __init__(self, prose: list[Block]) -> None:
        levels = zip(*(block.place.split("/")[:-1] for block in prose), strict=False)
        self._steps = [steps[0] for steps in takewhile(lambda steps: len(set(steps)) == 1, levels)]
        self._containers = set(map(_container, prose))

    def holds(self, block: Block) -> bool:
        return bool(self._steps) and block.place.split("/")[: len(self._steps)] == self._steps

    def continues_in(self, block: Block, *, is_amid: bool) -> bool:
        if block.is_link:
            return False
        tags = _TAG.findall(block.place)
        if is_amid and (block.is_heading or "pre" in tags or _LIST_AND_TABLE_TAGS & set(tags)):
            return True
        # Advertisements cut an article into several like elements, of which it finds only one.
        return _container(block) in self._containers and (_is_prose(block) or self.holds(block))


def _found(blocks: list[Block], extracted: str) -> set[int]:
    """By letters alone, since the extractor spaces and marks its text in its own way."""
    lines, whole = set(map(_letters, extracted.splitlines())), _letters(extracted)
    texts = {index: _letters(block.text) for index, block in enumerate(blocks) if not block.urls}
    long = [index for index, text in texts.items() if len(text) >= MIN_MATCHED_LETTERS]
    as_lines = {index for index, text in texts.items() if text and text in lines}
    return as_lines | {index for index in long[:MAX_SEARCHES] if texts[index] in whole}


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


def _is_prose(block: Block) -> bool:
    return len(block.text) >= PROSE_LENGTH and not block.is_link


def _container(block: Block) -> tuple[str, ...]:
    """The tags around a paragraph, or around the list or table that it is part of."""
    return tuple(tag for tag in _TAG.findall(block.place)[:-1] if tag not in _LIST_AND_TABLE_TAGS)


def _headline(blocks: list[Block]) -> Block | None:
    return next((block for block in blocks if block.is_heading and "h1[" in block.place), None)


def _is_caption(block: Block, kept: list[Block]) -> bool:
    return bool(kept) and block.text in kept[-1].caption


def _with_alt_as_caption(block: Block) -> Block:
    """News sites fill it with the headline or a credit, which say nothing new of the article."""
    return replace(block, text="", caption=block.full_caption)
