"""What a crawl brought back, or a WARC holds: each URL's body, redirect or reason for failing."""

import msgspec

from mediakin.errors import BadItemError
from mediakin.store import Store
from mediakin.web.packs import Body
from mediakin.web.urls import normalise

KEY = "web/fetched.json"
MAX_REDIRECTS = 10


class Document(msgspec.Struct, frozen=True, tag=True, omit_defaults=True):
    body: Body
    is_html: bool = False
    charset: str = ""  # from the Content-Type header


class Redirect(msgspec.Struct, frozen=True, tag=True):
    url: str


class Failure(msgspec.Struct, frozen=True, tag=True):
    reason: str


Answer = Document | Redirect | Failure


class Answers(msgspec.Struct):
    """By normalised URL, in the order in which the crawl met them."""

    pages: dict[str, Answer] = {}
    media: dict[str, Answer] = {}

    def write(self, work: Store) -> None:
        work.write_json(KEY, self)

    @classmethod
    def read(cls, work: Store) -> "Answers":
        return work.read_json(KEY, cls)


def follow(answers: dict[str, Answer], url: str) -> tuple[str, Document | Failure]:
    """The URL at which the redirects from `url` end, and what is there."""
    for _ in range(MAX_REDIRECTS + 1):
        answer = answers.get(url, Failure("was not fetched"))
        if not isinstance(answer, Redirect):
            return url, answer
        url = answer.url
    return url, Failure(f"redirects in a loop, or more than {MAX_REDIRECTS} times")


class Fetched:
    """The media that a manifest names by URL."""

    def __init__(self, work: Store) -> None:
        self._media = Answers.read(work).media

    def body(self, url: str) -> Body:
        if not (address := normalise(url)):
            raise BadItemError("is not a valid http or https URL")
        _, answer = follow(self._media, address)
        if isinstance(answer, Failure):
            raise BadItemError(answer.reason)
        return answer.body
