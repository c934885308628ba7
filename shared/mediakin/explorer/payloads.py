"""What the explorer's script is given. An object is known by its row in the result."""

import msgspec

from mediakin.medium import Medium
from mediakin.objects import Skipped
from mediakin.result.losses import Loss
from mediakin.result.records import MediumSummary
from mediakin.tables.column import Kind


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
    text_goes_on: bool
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


class ColumnHeading(msgspec.Struct, frozen=True):
    name: str
    kind: Kind
    is_list: bool = False  # whether a value has several entries, one on each line
    ordered: bool = False
    is_own: bool = False  # mediakin's, and not the user's


class ColumnPayload(msgspec.Struct, frozen=True):
    # A float for each object, NaN if it has none: a number, a position in `texts`, or a date's
    # milliseconds since 1970 on the clock of the column's zone.
    values: bytes
    texts: list[str] = []
    edges: list[float] = []  # where each bin of numbers or dates starts
    periods: list[str] = []  # the names of the bins of dates


class Snapshot(msgspec.Struct, frozen=True):
    """All that a report can show, with no server to ask for more."""

    overview: Overview
    map: bytes
    objects: list[ObjectPayload]
    neighbours: list[list[int]]  # for each of `objects`
    members: dict[int, list[int]]  # rows by cluster, exemplars first
    previews: dict[int, list[int]]  # the few of those that the cluster's card draws on
    other_members: dict[int, list[int]]  # rows by cluster of another level
    columns: list[tuple[ColumnHeading, ColumnPayload]]  # for the objects on the map
    lists: dict[str, list[int]]
    skipped: list[Skipped]
