"""What is asked of a search, and what it answers."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self, get_args
from unicodedata import normalize

import msgspec

from mediakin.errors import MediakinError
from mediakin.medium import ALL_MEDIA, Medium
from mediakin.objects import content_digest
from mediakin.options import Location, several

Granularity = Literal["fine", "middle", "coarse"]
LEVELS: tuple[Granularity, ...] = get_args(Granularity)
DEFAULT_LEVEL: Granularity = "fine"
DEFAULT_HITS = 10
MOST_EXAMPLES = 100

# Not tuple[float, float], whose schema some OpenAPI tools cannot read.
Span = Annotated[tuple[float, ...], msgspec.Meta(min_length=2, max_length=2)]
Strings = str | Iterable[str]
Locations = Location | Iterable[Location]


class QueryFile(NamedTuple):
    name: str  # for messages
    path: Path


@dataclass(frozen=True)
class Query:
    """Examples of what is wanted."""

    texts: tuple[str, ...] = ()
    files: tuple[QueryFile, ...] = ()
    like: tuple[str, ...] = ()  # ids of objects

    def __post_init__(self) -> None:
        count = len(self.texts) + len(self.files) + len(self.like)
        if not count:
            raise MediakinError("Give an example to search by: a text, a file or an object's id.")
        if count > MOST_EXAMPLES:
            raise MediakinError(f"A query may have {MOST_EXAMPLES} examples, not {count}.")
        if not all(any(map(str.isprintable, "".join(text.split()))) for text in self.texts):
            raise MediakinError("A text of the query is blank.")
        for file in self.files:
            if not file.path.is_file():
                raise MediakinError(f"{file.name} is not a file.")

    @classmethod
    def of(
        cls,
        text: Strings = (),
        files: Locations = (),
        like: Strings = (),
        named: Iterable[QueryFile] = (),
    ) -> Self:
        """From one or several of each. `named` are further files."""
        paths = [Path(name).expanduser().absolute() for name in several(files)]
        return cls(several(text), (*(QueryFile(str(p), p) for p in paths), *named), several(like))

    @cached_property
    def key(self) -> str:
        """The same for the same examples, whatever their order, case, spacing and file names."""
        texts = {" ".join(normalize("NFKC", text).casefold().split()) for text in self.texts}
        digests = {_digest(file.path) for file in self.files}
        examples = [sorted(texts), sorted(digests), sorted(set(self.like))]
        return hashlib.sha256(ascii(examples).encode()).hexdigest()[:32]


class Scope(msgspec.Struct, frozen=True, kw_only=True):
    """Which hits are wanted."""

    only: Medium | None = None  # rank by this medium's items alone
    n: int = DEFAULT_HITS
    level: Granularity = DEFAULT_LEVEL  # of the categories in which the examples intersect
    where: str | tuple[str, ...] = ()  # conditions on columns, which must all hold

    def __post_init__(self) -> None:
        if self.only is not None and self.only not in ALL_MEDIA:
            raise MediakinError(f"{self.only!r} is no medium. Choose from {', '.join(ALL_MEDIA)}.")
        if self.level not in LEVELS:
            raise MediakinError(f"{self.level!r} is no level. Choose from {', '.join(LEVELS)}.")
        if self.n < 1:
            raise MediakinError(f"n must be at least 1, not {self.n}.")


class Hit(msgspec.Struct, frozen=True):
    """An object, and the item of it that matched best."""

    id: str
    score: float  # higher is better; comparable within one query
    medium: Medium
    position: int  # among the object's items
    span: Span | None  # characters of a text, or seconds; None for a picture
    source: str  # the item's path or URL
    title: str
    excerpt: str  # the passage; for other media, the caption or the start of the object's text
    page: int | None = None  # of a PDF, from 1
    seconds: Span | None = None  # when the passage is said, or the shot or sound plays
    matched: str = ""  # the query's words as the object has them; empty if only the meaning matched
    matched_in: str = ""  # "id", "title", "file name" or a column, if not in the excerpt
    weak: bool = False  # it does not match the query's words well, but nothing else is nearer
    match: float = 0  # how well, from 0 to 1; a weak hit has less than 0.5


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return content_digest(file)
