"""What the scheduling and the fetching units of a crawl tell each other."""

from typing import Literal

import msgspec

from mediakin.errors import BadItemError
from mediakin.web.fetched import Answer
from mediakin.web.packs import Body

# A `start` URL was typed by the user, and a `listed` one comes from a list, a manifest or a
# sitemap: either may be any kind of file. A `linked` URL is of use only if it is a page.
Kind = Literal["robots", "start", "listed", "linked", "media"]


class TransientError(BadItemError):
    """A failure that may be over when the job is resumed."""


class Request(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    url: str
    depth_left: int = 0  # how many links may still be followed from here
    redirects: int = 0
    fallbacks: tuple[str, ...] = ()  # other versions of the same media item
    rules_for: str = ""  # the origin whose robots.txt this is, even after a redirect
    found_on: str = ""  # the first page that was seen to link to it or to show it
    steps: int = 0  # how many links in a row led here by varying their page's URL
    family: str = ""  # its pattern, if only such links are known to lead to it


class Rules(msgspec.Struct, frozen=True, omit_defaults=True):
    """An origin's robots.txt. Without a body or a refusal, everything is allowed."""

    body: Body | None = None
    delay: float = 0.0
    refusal: str = ""  # why nothing there may be fetched
    transient: bool = False  # of the refusal


class Digest(msgspec.Struct, frozen=True):
    """Checksums of the lines of a page's content, which tell whether it shows anything new."""

    words: list[int]  # without their numbers and dates
    figures: list[int]  # of those that hold a number and no date


class Handled(msgspec.Struct, frozen=True, omit_defaults=True):
    request: Request
    answer: Answer
    links: list[str] = []
    entries: list[str] = []  # a sitemap's
    media: list[tuple[str, ...]] = []  # each item's versions, best first
    rules: Rules | None = None
    digest: Digest | None = None  # of a page in a family


class Batch(msgspec.Struct):
    """All that one host is asked in a round."""

    host: str
    delay: float
    requests: list[Request] = []
    rules: dict[str, Rules] = {}  # by origin


class BatchReport(msgspec.Struct, frozen=True):
    host: str
    outcomes: list[Handled]
    given_up: str  # why the host is asked nothing more; usually empty
    postponed: list[Request] = []  # not asked, since the unit ran late
