"""What a crawl brought back, or a WARC holds: each URL's body, redirect or reason for failing."""

import msgspec

from mediakin.errors import BadItemError
from mediakin.storage.store import Store
from mediakin.web.packs import Body
from mediakin.web.urls import normalise

KEY = "web/fetched.json"
NOTES = "web/notes.json"  # for `RunInfo.notes`


class Document(msgspec.Struct, frozen=True, tag=True, omit_defaults=True):
    body: Body
    is_html: bool = False
    charset: str = ""  # from the Content-Type header


class Redirect(msgspec.Struct, frozen=True, tag=True):
    url: str


class Failure(msgspec.Struct, frozen=True, tag=True, omit_defaults=True):
    reason: str
    expected: bool = False  # nobody will miss it, as with a sitemap whose entries were taken
    transient: bool = False  # as with a refused connection or a 503
    gone: bool = False  # the server says that it has nothing there, as with a 404


Answer = Document | Redirect | Failure
LOOP = Failure("redirects in a loop")
IN_TRAP = "lies in a crawler trap"


def trap_reason(pattern: str) -> str:
    return f"{IN_TRAP}, where links lead on to nothing new: {pattern}"


class Answers(msgspec.Struct):
    """By normalised URL, in the order in which the crawl met them."""

    pages: dict[str, Answer] = {}
    media: dict[str, Answer] = {}
    linked_from: dict[str, str] = {}  # for links that gave no page at once, a page that holds each

    @property
    def has_transient_failures(self) -> bool:
        answers = (*self.pages.values(), *self.media.values())
        return any(isinstance(answer, Failure) and answer.transient for answer in answers)

    def write(self, work: Store) -> None:
        work.write_json(KEY, self)

    @classmethod
    def read(cls, work: Store) -> "Answers":
        return work.read_json(KEY, cls)


def follow(answers: dict[str, Answer], url: str) -> tuple[list[str], Document | Failure]:
    """The URLs from `url` to the end of its redirects, and what is there."""
    chain = [url]
    while isinstance(answer := answers.get(chain[-1], Failure("was not fetched")), Redirect):
        if answer.url in chain:
            return chain, LOOP
        chain.append(answer.url)
    return chain, answer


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
