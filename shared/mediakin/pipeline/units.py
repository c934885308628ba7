"""The unit of work, what each stage tells the plan, and the receipt that marks a unit done."""

from typing import NamedTuple, TypeVar

import msgspec

from mediakin.medium import MEDIA, Medium


class Unit(NamedTuple):
    """One call of a service's stage function. Its text form is all that an executor sends."""

    service: str
    stage: str
    key: str = "all"  # which shard, batch, round or member

    def __str__(self) -> str:
        return ".".join(self)

    @classmethod
    def parse(cls, text: str) -> "Unit":
        return cls(*text.split(".", 2))


class Listed(msgspec.Struct, frozen=True, tag=True):
    shards: int
    inherited_shards: int = 0  # an addition's own come after its base's
    has_urls: bool = False
    has_pages: bool = False
    compares: bool = False  # as in `AdditionSpec`, like the next
    predicts: bool = False
    keeps_space: bool = False  # only the categories change, so the combiner alone has work


class CrawlCounts(msgspec.Struct, frozen=True):
    """As of a round's start. Files are the media that pages and manifests name."""

    pages: int
    pages_waiting: int
    files: int
    files_waiting: int
    traps: dict[str, int] = {}  # by pattern, how many URLs are left out; only the largest few


class Divided(msgspec.Struct, frozen=True, tag=True):
    """The next stage's work lies ready for this many units."""

    units: int
    crawl: CrawlCounts | None = None
    hosts: tuple[tuple[str, ...], ...] = ()  # in a crawl's round, those that each unit asks


class Separated(msgspec.Struct, frozen=True, tag=True):
    objects: int
    items: dict[Medium, int]


class Compared(msgspec.Struct, frozen=True, tag=True):
    """The shards that a sync adds, in place of those that were separated."""

    shards: tuple[Separated, ...]


class Surveyed(msgspec.Struct, frozen=True, tag=True):
    inherited: tuple[Medium, ...] = ()  # the media that an addition's base has clustered
    to_fit: tuple[Medium, ...] = ()  # those whose encoder must first learn from the collection
    may_derive_text: bool = False  # if so, texts are encoded after the other media
    embeddings: tuple[Medium, ...] = ()  # the media of which it has stored the user's own vectors
    encodes_text: bool = True  # beside such vectors, texts may only name the clusters


class BatchEncoded(msgspec.Struct, frozen=True, tag=True):
    usable: int
    encoded: int = 0
    cached: int = 0
    derivations: int = 0  # so many units are to derive text from this batch's items


class TextsAttached(msgspec.Struct, frozen=True, tag=True):
    texts: dict[int, int]  # by shard, how many text items it has now


class Combined(msgspec.Struct, frozen=True, tag=True):
    trains: bool  # whether the classifier is to predict the added objects


class MembersChosen(msgspec.Struct, frozen=True, tag=True):
    """Of the classifier: each gets a unit in the next stage."""

    members: tuple[str, ...]


Outcome = (
    Listed
    | Divided
    | Separated
    | Compared
    | Surveyed
    | BatchEncoded
    | TextsAttached
    | Combined
    | MembersChosen
)
OutcomeT = TypeVar("OutcomeT", bound=Outcome)


class Receipt(msgspec.Struct, frozen=True):
    """A unit's last artifact."""

    seconds: float
    outcome: Outcome | None = None
    skipped: int = 0

    def outcome_as(self, kind: type[OutcomeT]) -> OutcomeT:
        assert isinstance(self.outcome, kind)
        return self.outcome


class StoredReceipt(Receipt, frozen=True):
    counts: dict[str, int] | None = None  # format 1 has these in place of an outcome

    def migrated(self, unit: Unit) -> Receipt:
        outcome = self.outcome if self.counts is None else _from_counts(unit.stage, self.counts)
        return Receipt(self.seconds, outcome, self.skipped)


def _from_counts(stage: str, counts: dict[str, int]) -> Outcome | None:
    media = {medium: counts[medium] for medium in MEDIA if medium in counts}
    match stage:
        case "list_sources":
            web = (bool(counts.get(name)) for name in ("urls", "page_sources"))
            return Listed(counts["shards"], counts["inherited_shards"], *web)
        case "schedule" | "gather_pages":
            return Divided(next(iter(counts.values())))
        case "separate":
            return Separated(counts["objects"], media)
        case "survey":
            to_fit = (medium for medium in MEDIA if f"{medium}.fit_encoder.all" in counts)
            return Surveyed(tuple(media), tuple(to_fit))
        case "encode":
            return BatchEncoded(**counts)
        case "prepare" | "select":
            return MembersChosen(tuple(counts))
    return None
