"""What the explorer's script is given. An object is known by its row in the result."""

import msgspec

from mediakin.medium import Medium
from mediakin.objects import Skipped
from mediakin.result.losses import Loss
from mediakin.result.records import MediumSummary


class ItemPayload(msgspec.Struct, frozen=True):
    """A picture, recording or video."""

    medium: Medium
    source: str
    thumbnail: str  # a URL, or empty
    clip: str  # likewise


class CopyPayload(msgspec.Struct, frozen=True):
    medium: Medium
    row: int  # of the original
    id: str  # likewise, and perhaps shortened
    similarity: float


class ObjectPayload(msgspec.Struct, frozen=True):
    row: int
    id: str
    source: str
    title: str
    text: str  # its opening
    cluster: int
    typicality: float
    memberships: list[tuple[int, float]]  # cluster and share, the largest few, largest first
    votes: dict[Medium, int]
    disagreement: float | None
    original: int  # the first row among its near-duplicates
    copies: list[CopyPayload]
    times_copied: dict[Medium, int]
    groups: dict[str, tuple[int, int]]  # by list of copies, its group and that group's size
    fits_nowhere: bool
    is_added: bool  # by the last addition
    items: list[ItemPayload]
    item_counts: dict[Medium, int]
    fields: list[tuple[str, str]]


class ClusterPayload(msgspec.Struct, frozen=True):
    id: int
    name: str
    size: int
    terms: tuple[str, ...]
    media: dict[Medium, int]  # how many of its objects have each
    neighbours: list[int]  # the clusters that are most often its objects' second choice
    strength: float | None
    is_weak: bool
    traits: tuple[str, ...] = ()  # what sets it apart, in the columns that a report may show


class Region(msgspec.Struct, frozen=True):
    """A cluster of any level, and its middle on the map."""

    id: int
    name: str
    size: int
    parent: int | None
    x: float
    y: float


class Overview(msgspec.Struct, frozen=True):
    title: str
    objects: int
    clusters: list[ClusterPayload]
    media: dict[Medium, MediumSummary]
    levels: list[list[Region]]  # from coarse to fine
    level: int  # the one that `clusters` shows
    spacing: float  # between objects on the map
    k_given: bool
    totals: dict[str, int]  # of the striking objects in each list, and of "skipped"
    loss: Loss | None
    notes: tuple[str, ...]
    addition: dict[str, int] | None  # how many the last one "added" and "replaced"
    version: str


class Snapshot(msgspec.Struct, frozen=True):
    """All that a report can show, with no server to ask for more."""

    overview: Overview
    map: bytes
    objects: list[ObjectPayload]
    neighbours: list[list[int]]  # for each of `objects`
    members: dict[int, list[int]]  # rows by cluster, exemplars first
    previews: dict[int, list[int]]  # the few of those that the cluster's card draws on
    lists: dict[str, list[int]]
    skipped: list[Skipped]
