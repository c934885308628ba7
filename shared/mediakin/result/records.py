"""What a result's JSON files hold."""

from collections.abc import Iterable
from datetime import datetime
from itertools import chain, count
from typing import Any, Literal

import msgspec

from mediakin.medium import ALL_MEDIA, Medium
from mediakin.options import Options, from_format_1
from mediakin.storage.store import Store

FORMAT = "mediakin-result"
FORMAT_VERSION = 2
WEAK_BELOW = 0.15  # clusters of random words seldom have more strength, and film genres 0.25
MOST_LISTED = 1000  # every reader of a result parses run.json
# Of assignments.csv.
COPY_COLUMNS = {medium: (f"{medium}_copy_of", f"{medium}_copy_similarity") for medium in ALL_MEDIA}


class Cluster(msgspec.Struct, frozen=True):
    """An entry of clusters.json."""

    id: int
    name: str
    size: int
    terms: tuple[str, ...]
    exemplars: tuple[str, ...] = ()  # object ids, the most telling first
    level: int = 0
    parent: int | None = None  # the id of the cluster that holds it, one level coarser
    # How real it is, from 0 to 1. None after a merge or split, and for methods that cannot tell.
    strength: float | None = None
    is_category: bool = False  # whether the user named it beforehand, or gave examples of it
    is_named: bool = False  # whether it was the first of these
    succeeds: int | None = None  # for a category, the id of the cluster whose place it took

    @property
    def is_weak(self) -> bool:
        return self.strength is not None and self.strength < WEAK_BELOW


def unused_name(wanted: str, clusters: Iterable[Cluster]) -> str:
    """`wanted`, with a number if one of the clusters has that name."""
    taken = {cluster.name.casefold() for cluster in clusters}
    names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in taken)


# hierarchy.json: the levels from coarse to fine, each with its clusters.
Hierarchy = list[list[Cluster]]


class Change(msgspec.Struct, frozen=True):
    """What a refit did to some clusters, which are given as names by id."""

    kind: Literal["appeared", "split", "merged", "dissolved"]
    before: dict[int, str]
    after: dict[int, str]


class SyncReport(msgspec.Struct, frozen=True):
    """Only the last addition has the ids, and the first MOST_LISTED of each kind."""

    unchanged: int
    new: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()


class Drawn(msgspec.Struct, frozen=True):
    """Objects that followed the user's corrections from one cluster to another."""

    source: int
    target: int
    count: int
    ids: tuple[str, ...] = ()  # only in the last addition, and about MOST_LISTED in all


class Addition(msgspec.Struct, frozen=True):
    sources: tuple[str, ...]
    added: int
    replaced: int
    fit_nowhere: int  # of those added or replaced
    refitted: bool
    changes: tuple[Change, ...] = ()
    skipped: int = 0  # of its own inputs
    number: int = 0  # from 1, and not used again after an undo; 0 in format 1
    first_slot: int = 0  # where its objects start; 0 in format 1
    removed: int = 0  # by a sync, or by a removal, which has no sources
    sync: SyncReport | None = None
    listed_with: dict[str, Any] = {}  # the options that chose its sources' objects
    drawn: tuple[Drawn, ...] = ()
    teaching: int = 0  # the entry of the history that drew them


class MediumSummary(msgspec.Struct, frozen=True):
    encoder: str
    model: str
    weight: float  # its share in the result; the shares sum to 1
    note: str  # why it counted as it did
    quality: float  # of its own clustering
    agreement: dict[Medium, float]  # with each other medium that it meets
    objects: int = 0  # how many have this medium
    votes_with_result: float = 0  # the share of those for which it votes for the final cluster


class RunInfo(msgspec.Struct, frozen=True, kw_only=True):
    """run.json."""

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    mediakin_version: str
    sources: tuple[str, ...]
    options: Options
    additions: tuple[Addition, ...] = ()
    listed_with: dict[str, Any] = {}  # as in `Addition`, once `options` are an addition's
    objects: int = 0
    clusters: int = 0
    level: int = 0  # of the hierarchy: the one that the other files show
    next_cluster_id: int = 0  # an id is never used twice
    skipped: int
    notes: tuple[str, ...] = ()  # what the user should know of the last job, and is no loss
    language: str
    media: dict[Medium, MediumSummary]
    quality: dict[str, float]
    items_encoded: int
    items_from_cache: int
    seconds: dict[str, float]  # per stage, summed over its units

    def __post_init__(self) -> None:
        # Here, so that every reader sees it, and whoever raises the version writes it down.
        if self.format_version == 1:
            msgspec.structs.force_setattr(self, "options", from_format_1(self.options))

    @property
    def last_addition(self) -> Addition | None:
        """The last that had sources, as a refit or a removal has not."""
        return next((each for each in reversed(self.additions) if each.sources), None)

    @property
    def all_sources(self) -> list[str]:
        return [*self.sources, *(source for each in self.additions for source in each.sources)]


class HistoryItem(msgspec.Struct, frozen=True):
    """An edit, a change of labels, an addition or a removal."""

    id: int
    kind: Literal["rename", "merge", "split", "move", "teaching", "labels", "addition", "removal"]
    description: str
    time: datetime | None
    undone: bool
    reversible: bool  # whether it can now be undone or, if it is undone, redone


class Copy(msgspec.Struct, frozen=True):
    """One medium of an object that an earlier object has too, perhaps a little altered."""

    id: str
    medium: Medium
    copy_of: str  # the earlier object's id
    similarity: float  # 1 for the same content


class Assignment(msgspec.Struct, frozen=True):
    """A row of assignments.csv."""

    id: str
    cluster: int
    name: str
    confidence: float  # the highest membership
    typicality: float  # how central it is in its cluster, from 0 to 1
    votes: dict[Medium, int]  # the cluster that each of its media would choose alone
    disagreement: float | None = None  # between its media, if it has several
    duplicate_of: str | None = None  # the first of its near-duplicates
    fits_nowhere: bool = False
    copies: tuple[Copy, ...] = ()  # at most one for each medium


class PredictedCluster(msgspec.Struct, frozen=True, kw_only=True):
    """Where a new object belongs. An input that could not be used has no cluster."""

    id: str
    cluster: int | None = None
    name: str | None = None
    confidence: float = 0
    typicality: float = 0
    fits_nowhere: bool = True
    disagreement: float | None = None
    memberships: dict[int, float] = {}  # by cluster, without those that round to 0
    source: str
    skipped: tuple[str, ...] = ()  # each of its inputs that was left out, and why


def write_readable(store: Store, key: str, value: object) -> None:
    store.write(key, msgspec.json.format(msgspec.json.encode(value)) + b"\n")
