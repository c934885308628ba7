"""What repeats across a site: counted over all of its pages, then left out of each."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import msgspec

from mediakin.web.urls import WEB_SCHEMES, bare_host
from mediakin_services.separator.blocks import Block
from mediakin_services.separator.pages.records import Reading

# On more of a site's pages than any one topic is likely to fill: part of its frame.
SITE_WIDE_SHARE = 0.6
# On this many: part of a section's template, unless the page has little else.
COMMON_SHARE = 0.05
COMMON_PAGES = 10
# Links and small pictures need repeat only this often to be navigation and icons.
FEW_PAGES = 3
# Among fewer pages, a large picture may be on most of them by chance.
SMALL_SITE_PAGES = 6

GLYPH_SIDE = 24
ICON_SIDE = 63
LOGO_SIDE = 127
HAIRLINE = 4

_TITLE_BREAK = re.compile(r"(\s+(?:[|–—·•»:-]|::)\s+|\s*[|｜]\s*)")
_NUMBER = re.compile(r"\d+")


class Repeats(msgspec.Struct):
    """One site's pages, and on how many of them each repeated block stands."""

    pages: int = 0
    counts: dict[str, int] = {}
    teasers: dict[str, int] = {}  # on how many of those it stands only as a link

    def own_title(self, title: str, own_blocks: list[Block]) -> str:
        """Without the site's name at either end. A heading stands in if that is all it says."""
        parts = _TITLE_BREAK.split(title)
        counts = [self.counts.get(_title_key(part), 1) for part in parts[::2]]
        if self._is_site_wide(min(counts)) and own_blocks:
            return next((block.text for block in own_blocks if block.is_heading), "")
        own = [
            index
            for index, count in enumerate(counts)
            if count == min(counts) or not (self._is_common(count) or self._is_site_wide(count))
        ]
        return "".join(parts[2 * own[0] : 2 * own[-1] + 1])

    def without_frame(self, blocks: list[Block]) -> list[Block]:
        kept = [block for block in blocks if not self._is_frame(block, self._count(block))]
        if any(map(_amount, kept)):
            return kept
        # Pages that are alike throughout are still their content.
        return [block for block in blocks if not block.content]

    def without_template(self, blocks: list[Block]) -> list[Block]:
        """Common text goes if the page has more of its own, and common media if it has any."""
        own_text = common_text = own_media = 0
        judged = [(block, self._is_common(self._count(block))) for block in blocks]
        for block, is_common in judged:
            if block.content:
                own_media += 0 if is_common else _amount(block)
            elif is_common:
                common_text += _amount(block)
            else:
                own_text += _amount(block)
        return [
            block
            for block, is_common in judged
            if not is_common or (own_media == 0 if block.content else own_text < common_text)
        ]

    def is_stock(self, block: Block) -> bool:
        """Whether a picture or recording is on so many pages that it cannot stand for one."""
        return self._count(block) >= COMMON_PAGES

    def _count(self, block: Block) -> int:
        """A product's name and photo stay its page's own, however many teasers show them."""
        key = _key(block)
        return self.counts.get(key, 1) - (0 if _is_teaser(block) else self.teasers.get(key, 0))

    def _is_frame(self, block: Block, count: int) -> bool:
        if block.is_link and count >= FEW_PAGES:
            return True
        is_large = not block.content
        if block.content and block.content.sides:
            shorter, longer = sorted(block.content.sides)
            if shorter <= HAIRLINE or longer <= (ICON_SIDE if count >= FEW_PAGES else GLYPH_SIDE):
                return True
            is_large = shorter > LOGO_SIDE
            on_all = count == self.pages >= FEW_PAGES
            if is_large and self.pages < SMALL_SITE_PAGES and not on_all:
                return False
        # A small blog's lists by date, author and tag show a post on most of its pages.
        if is_large and count < min(COMMON_PAGES, self.pages - 1):
            return False
        return self._is_site_wide(count)

    def _is_site_wide(self, count: int) -> bool:
        return count > max(1, SITE_WIDE_SHARE * self.pages) and count >= min(FEW_PAGES, self.pages)

    def _is_common(self, count: int) -> bool:
        return count >= max(COMMON_PAGES, COMMON_SHARE * self.pages)


def count_repeats(readings: Iterable[Reading]) -> dict[str, Repeats]:
    """By site."""
    pages: Counter[str] = Counter()
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    teasers: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for reading in readings:
        site = site_of(reading)
        pages[site] += 1
        title_parts = _TITLE_BREAK.split(reading.title)[::2]
        plain = {_key(block) for block in reading.blocks if not _is_teaser(block)}
        linked = set(map(_key, filter(_is_teaser, reading.blocks)))
        counts[site].update({*plain, *linked, *map(_title_key, title_parts)})
        teasers[site].update(linked - plain)
    return {
        site: Repeats(pages[site], _repeated(counts[site]), _repeated(teasers[site]))
        for site in pages
    }


def site_of(reading: Reading) -> str:
    """Saved pages that do not say where they come from count as one site."""
    is_saved = reading.page.saved_files is not None
    url = reading.canonical if is_saved else reading.page.file.source
    return bare_host(url) if url.startswith(WEB_SCHEMES) else ""


def _repeated(counts: Counter[str]) -> dict[str, int]:
    return {key: count for key, count in counts.items() if count > 1}


def _is_teaser(block: Block) -> bool:
    # On the home page, a logo links to that very page.
    return bool(block.links) if block.content else block.is_link


def _amount(block: Block) -> int:
    """Of text in characters, or of media that can be read."""
    return int(not block.content.failure) if block.content else len(block.text)


def _key(block: Block) -> str:
    if block.content:
        return _hash(block.content.digest or block.content.file.source)
    # A footer's date or counter does not make it the page's own.
    return _hash(_NUMBER.sub("0", block.text))


def _title_key(part: str) -> str:
    return _hash(f"<title>{part}")


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
