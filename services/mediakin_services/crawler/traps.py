"""Families of URLs that lead to more of their own kind, such as a calendar's or a long list's.

Their form does not tell which of them has an end. So a large family yields to the rest of the
site, and is a trap once its pages have stopped showing anything new.
"""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

import msgspec

from mediakin_services.crawler.patterns import MONTH, YEAR, is_variation
from mediakin_services.crawler.records import Digest, Handled, Request

# One variation may lead from a category to its products, /7/ to /7/51. Two in a row make a family.
FAMILY_STEPS = 2
# A smaller family costs little, and is neither judged nor held back.
SMALL_FAMILY = 16
# Of the page limit, for all variations while other pages wait. A low limit would else be used up
# before any trap is known.
VARIATIONS_SHARE = 0.25
# In a calendar that runs both ways, over a year with no entry on either side.
MAX_STALE_PAGES = 30
# A table of figures brings many new lines. A page's number, a clock and a counter bring a few.
MIN_NEW_FIGURES = 5
# These bound a crawl's state, which is written in every round.
DIGESTED_LINES = 512
REMEMBERED = 2048

_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
_NO_WORD = re.compile(rf"\b(?:{MONTH}|{_DAY})\b|\d+(?:st|nd|rd|th)?|\W")
_DIGIT = re.compile(r"\d")
_DATE = re.compile(rf"{YEAR}\D{{1,3}}\d\d?(?!\d)|(?<!\d)\d\d?\D{{1,16}}{YEAR}(?!\d)|\b({MONTH})\b")


def digest_of(text: str) -> Digest:
    """Other languages' months and days count as words, but a calendar soon runs out of those."""
    lines = text.lower().splitlines()
    words = (_NO_WORD.sub("", line) for line in lines)
    figures = (line.strip() for line in lines if _DIGIT.search(line) and not _DATE.search(line))
    return Digest(_checksums(words), _checksums(figures))


class Shown(msgspec.Struct, omit_defaults=True):
    seen: list[int] = []  # checksums of what some pages showed, the latest first

    def shows_more(self, digest: Digest, urls: Iterable[str]) -> bool:
        """Whether a page has other words, figures or URLs. They count as seen from now on."""
        shown, seen = digest.words + _checksums(urls), set(self.seen)
        self.seen = list(islice(dict.fromkeys(shown + digest.figures + self.seen), REMEMBERED))
        return not seen.issuperset(shown) or len(set(digest.figures) - seen) >= MIN_NEW_FIGURES


class UrlFamily(Shown):
    pages: int = 0
    fresh: int = 0  # those that showed something new
    stale: int = 0  # those since the last of them

    @property
    def is_trap(self) -> bool:
        return self.stale >= MAX_STALE_PAGES

    def take_in(self, outcome: Handled, digest: Digest) -> None:
        """New are words, figures, media, and links that do more than vary the page's URL."""
        self.pages += 1
        if self.pages <= SMALL_FAMILY:
            return
        links = [link for link in outcome.links if not is_variation(link, outcome.request.url)]
        if self.shows_more(digest, [*links, *(versions[0] for versions in outcome.media)]):
            self.fresh, self.stale = self.fresh + 1, 0
        else:
            self.stale += 1


def in_turn(
    waiting: Collection[Request], families: Mapping[str, UrlFamily], variations_left: int
) -> Iterator[Request]:
    """The pages that a round may ask for. While others wait, only so many may be variations."""
    others_wait = not all(request.steps for request in waiting)
    for request in _shared_out(waiting, families):
        if others_wait and request.steps and not request.redirects:
            if variations_left <= 0:
                continue
            variations_left -= 1
        yield request


def _shared_out(waiting: Iterable[Request], families: Mapping[str, UrlFamily]) -> Iterator[Request]:
    """The large families' pages come last, and a trap's never.

    A large family gets one while other pages wait, and else as many as the one with the fewest.
    """
    large: dict[str, list[Request]] = {}
    taken: Counter[str] = Counter()
    for request in waiting:
        family = families.get(request.family)
        if family and family.pages >= SMALL_FAMILY and not request.redirects:
            if not family.is_trap:
                large.setdefault(request.family, []).append(request)
        elif not request.family or taken[request.family] < SMALL_FAMILY:
            taken[request.family] += 1
            yield request
    share = 1 if taken else min(map(len, large.values()), default=0)
    for place in range(share):
        for pattern, requests in large.items():
            # Its share grows with what it has shown, so that a trap is noticed early.
            if place < SMALL_FAMILY + families[pattern].fresh:
                yield requests[place]


def _checksums(texts: Iterable[str]) -> list[int]:
    """The lowest, so that a long page gives the same sample each time."""
    return sorted({zlib.crc32(text.encode()) for text in texts})[:DIGESTED_LINES]
