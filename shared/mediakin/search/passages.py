"""What the word index holds of an object: its texts in passages, and the names that it goes by."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import msgspec

from mediakin.collection import Collection
from mediakin.collection.whole_texts import WholeText
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.objects import Item, MediaObject
from mediakin.words.locations import last_name

# A phrase as long as the overlap lies whole in some passage. A longer one matches by its parts.
PASSAGE_CHARACTERS, OVERLAP = 1000, 250
LONGEST_WORD = 40
_SPACE = re.compile(r"\s")
_NO_FILE = re.compile(r"(, row \d+| \(inline\))\Z")
_PAGE = re.compile(r"page (\d+)")

Mark = TypeVar("Mark", bound=tuple[Any, ...])


class Passage(msgspec.Struct, frozen=True):
    """A stretch of an item's whole text, with the pages and times that it lies in."""

    position: int
    start: int
    whole: WholeText  # its marks count from the start of the item's text, not of this

    def page(self, at: int) -> int | None:
        """Of the character `at` in the item's whole text."""
        return next((page for _, page in _marks(self.whole.pages, at, at + 1)), None)

    def seconds(self, start: int, end: int) -> tuple[float, float] | None:
        times = _marks(self.whole.times, start, end)
        return (times[0][1], times[-1][2]) if times else None


def page_of(item: Item) -> int | None:
    """Of a PDF's picture, or of the text that was read in it."""
    return int(page[1]) if (page := _PAGE.fullmatch(item.place)) else None


def short_passages(member: MediaObject) -> Iterator[Passage]:
    """Of the texts that the object itself holds in full. An outline only repeats headings."""
    for position, item in enumerate(member.items):
        if item.text and not item.whole and item.emphasis == 1:
            yield from passages(position, WholeText(item.text, times=item.times))


def long_passages(collection: Collection, member: MediaObject) -> Iterator[Passage]:
    for position, item in enumerate(member.items):
        if item.whole:
            yield from passages(position, collection.whole_texts.read_json(item.whole, WholeText))


def passages(position: int, whole: WholeText) -> Iterator[Passage]:
    text, start, end = whole.text, 0, 0
    while end < len(text):
        end = word_start(text, start + PASSAGE_CHARACTERS)
        marks = _marks(whole.pages, start, end), _marks(whole.times, start, end)
        yield Passage(position, start, WholeText(text[start:end], *marks))
        start = word_start(text, end - OVERLAP)


def word_start(text: str, at: int) -> int:
    """The next one, if it is near."""
    if at <= 0 or at + LONGEST_WORD >= len(text):
        return 0 if at <= 0 else len(text)
    return space.end() if (space := _SPACE.search(text, at, at + LONGEST_WORD)) else at


def carriers(member: MediaObject, passage: Passage) -> list[int]:
    """The positions of the items that say or show a passage: `--only` their medium finds it."""
    items, origin = member.items, member.items[passage.position].origin
    if origin is not None:  # a video and its sound track have the same digest
        return [at for at, item in enumerate(items) if item.digest == items[origin].digest]
    timed = ("audio", "video") if passage.whole.times else ()  # as subtitles are
    recordings = [at for at, item in enumerate(items) if item.medium in timed]
    own = items[passage.position].source
    named = [at for at in recordings if own.startswith(items[at].source.rpartition(".")[0] + ".")]
    return named or recordings


def names(member: MediaObject) -> dict[Medium | None, list[tuple[str, str]]]:
    """Each is what kind of name it is, and the name. A file's name goes with its medium."""
    own = [("id", member.id), *member.fields.items()]
    own += [(fact.name, fact.text) for fact in member.facts if fact.type == "string"]
    if not any(item.text.startswith(member.title) for item in member.items):
        own.append(("title", member.title))
    found: dict[Medium | None, list[tuple[str, str]]] = {None: own}
    for medium, source in dict.fromkeys((item.medium, item.source) for item in member.items):
        if medium not in EMBEDDINGS and (name := _file_name(source)):
            found.setdefault(medium, []).append(("file name", name))
    return found


def _file_name(source: str) -> str:
    if _NO_FILE.search(source):
        return ""
    if source.startswith(("http://", "https://")):
        return unquote(urlsplit(source).path.rpartition("/")[2])
    return last_name(source)


def _marks(marks: Sequence[Mark], start: int, end: int) -> tuple[Mark, ...]:
    """Those that hold between two characters."""
    first, last = (bisect_right(marks, at, key=lambda mark: mark[0]) for at in (start, end - 1))
    return tuple(marks[max(first - 1, 0) : last])
